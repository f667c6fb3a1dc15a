"""The verdict file. Its fields are public: docs/reference/files.md lists them."""

from typing import Any

import msgspec
from msgspec import Struct

from warpgauge.judge.findings import (
    Comparison,
    Evidence,
    Finding,
    FindingKind,
    Judgement,
    Verdict,
)
from warpgauge.model.metric import MEAN_TIME
from warpgauge.show.summary import headline


class Cause(Struct, omit_defaults=True):
    what: str
    baseline: str
    candidate: str
    where: str = ""


class Stalls(Struct):
    baseline_us: float
    candidate_us: float
    change: float | None


class Metric(Struct):
    metric: str
    unit: str
    verdict: Verdict
    baseline: float
    candidate: float
    change: float | None
    low: float | None
    high: float | None
    threshold: float


class Entry(Struct, kw_only=True):
    gpu: str | None
    verdict: Verdict
    reason: str
    baseline_us: float | None = None
    candidate_us: float | None = None
    difference_us: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float | None = None
    detectable: float | None = None
    processes: tuple[int, int] | None = None
    outliers: int | None = None
    evidence: Evidence | None = None
    overruled_by: Metric | None = None
    stalls: Stalls | None = None
    costs: list[Metric] = []
    gated: bool
    message: str
    causes: list[Cause]


class ConfigurationEntry(Entry):
    name: str
    warnings: list[str]


class CurveEntry(Entry):
    kind: FindingKind
    workload: str
    reference: str
    subject: str


class VerdictFile(Struct):
    exit_code: int
    summary: str
    problems: list[str]
    notes: list[str]
    absent_gpus: list[str]
    verdicts: list[ConfigurationEntry]
    curves: list[CurveEntry]


def verdict_document(comparison: Comparison) -> dict[str, Any]:
    file = VerdictFile(
        int(comparison.exit_code),
        headline(comparison),
        list(comparison.problems),
        list(comparison.notes),
        list(comparison.absent_gpus),
        [
            ConfigurationEntry(each.name, list(each.warnings), **_entry(each))
            for each in comparison.verdicts
        ],
        [
            CurveEntry(
                each.kind, each.workload, each.reference.name, each.subject.name, **_entry(each)
            )
            for each in comparison.curves
        ],
    )
    plain: dict[str, Any] = msgspec.to_builtins(file)
    return plain


def _entry(item: Finding) -> dict[str, Any]:
    return (_judged(item.judgement) if item.judgement else {}) | {
        "gpu": item.gpu,
        "verdict": item.verdict,
        "reason": item.reason.name.lower(),
        "gated": item.gated,
        "message": item.message,
        "causes": [Cause(e.what, e.baseline, e.candidate, e.where) for e in item.causes],
    }


def _judged(of: Judgement) -> dict[str, Any]:
    other = of.overruled_by
    mean = other if other and other.metric is MEAN_TIME else None
    return {
        "baseline_us": of.baseline,
        "candidate_us": of.candidate,
        "difference_us": of.difference,
        "change": of.change,
        "low": of.low,
        "high": of.high,
        "threshold": of.threshold,
        "detectable": of.detectable,
        "processes": of.processes,
        "outliers": of.outliers,
        "evidence": of.evidence,
        "overruled_by": other and _metric(other),
        "stalls": mean and Stalls(mean.baseline, mean.candidate, mean.change),
        "costs": list(map(_metric, of.costs)),
    }


def _metric(of: Judgement) -> Metric:
    names = of.metric.name, of.metric.unit.name, of.verdict
    return Metric(*names, of.baseline, of.candidate, of.change, of.low, of.high, of.threshold)
