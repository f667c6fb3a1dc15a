"""A search's result as JSON. Its fields are public: docs/reference/files.md lists them."""

from typing import TypedDict

from warpgauge.bisection.lines import Version
from warpgauge.bisection.result import Result, Span, Step


class VersionEntry(TypedDict, total=False):
    """A commit with its subject, or a command with its place in the list."""

    commit: str
    subject: str
    command: str
    place: int


class Skipped(VersionEntry):
    reason: str


class Change(TypedDict):
    name: str
    change: float


class SpanEntry(Change):
    before: VersionEntry
    candidates: list[VersionEntry]


class StepEntry(SpanEntry):
    causes: list[str]
    merged_by: VersionEntry | None


class BisectFile(TypedDict):
    outcome: str
    commit: str | None
    command: str | None
    good: VersionEntry
    bad: VersionEntry
    steps: list[StepEntry]
    gradual: list[SpanEntry]
    unexplained: list[Change]
    skipped: list[Skipped]


def result_document(result: Result) -> BisectFile:
    culprit = _version(result.culprit) if result.culprit else VersionEntry()
    return {
        "outcome": result.outcome.name.lower(),
        "commit": culprit.get("commit"),
        "command": culprit.get("command"),
        "good": _version(result.good),
        "bad": _version(result.bad),
        "steps": list(map(_step, result.steps)),
        "gradual": list(map(_span, result.spans)),
        "unexplained": [{"name": s, "change": c} for s, c in result.unexplained.items()],
        "skipped": [{**_version(each), "reason": why} for each, why in result.skipped.items()],
    }


def _step(step: Step) -> StepEntry:
    merged_by = _version(step.merged_by) if step.merged_by else None
    return {**_span(step), "causes": step.causes, "merged_by": merged_by}


def _span(span: Span) -> SpanEntry:
    return {
        "name": span.subject,
        "change": span.change,
        "before": _version(span.before),
        "candidates": list(map(_version, span.candidates)),
    }


def _version(version: Version) -> VersionEntry:
    if isinstance(version.id, str):
        return {"commit": version.id, "subject": version.title}
    return {"command": version.title, "place": version.id}
