"""A history's changes as JSON. The fields are public: docs/reference/files.md lists them."""

from typing import TypedDict

from warpgauge.history.costs import CostStep
from warpgauge.history.findings import Finding, Trend


class Place(TypedDict):
    name: str
    gpu: str | None
    file: str
    commit: str | None
    previous_commit: str | None


class TimeChange(Place):
    change: float
    environment: list[str]
    bisect: str | None


class CostChange(Place):
    metric: str
    unit: str
    before: float
    after: float


class ChangeFile(TypedDict):
    changes: list[TimeChange]
    drifts: list[TimeChange]
    costs: list[CostChange]


def change_file(trends: list[Trend]) -> ChangeFile:
    """Oldest step first."""
    return {
        "changes": [_of_time(trend, step) for trend in trends for step in reversed(trend.steps)],
        "drifts": [_of_time(trend, drift) for trend in trends for drift in trend.drifts],
        "costs": [_of_cost(trend, step) for trend in trends for step in reversed(trend.costs)],
    }


def _place(trend: Trend, found: Finding | CostStep) -> Place:
    return {
        "name": found.series.name,
        "gpu": trend.timeline.gpu_name,
        "file": str(found.after.path),
        "commit": found.after.commit,
        "previous_commit": found.before.commit,
    }


def _of_time(trend: Trend, finding: Finding) -> TimeChange:
    return {
        **_place(trend, finding),
        "change": finding.change,
        "environment": list(finding.after.differences(finding.before)),
        "bisect": finding.bisect_command,
    }


def _of_cost(trend: Trend, step: CostStep) -> CostChange:
    return {
        **_place(trend, step),
        "metric": step.metric.name,
        "unit": step.metric.unit.name,
        "before": step.values[0],
        "after": step.values[1],
    }
