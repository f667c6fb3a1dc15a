"""The verdict file. Its fields are public: docs/reference/files.md lists them."""

from typing import Any

import msgspec

from warpgauge.judge.findings import Comparison, Finding, Judgement
from warpgauge.model.metric import MEAN_TIME
from warpgauge.show.summary import headline


class _Cause(msgspec.Struct, omit_defaults=True):
    what: str
    baseline: str
    candidate: str
    where: str = ""


class _Stalls(msgspec.Struct):
    baseline: float = msgspec.field(name="baseline_us")
    candidate: float = msgspec.field(name="candidate_us")
    change: float | None


class _Metric(msgspec.Struct):
    metric: str
    unit: str
    verdict: str
    baseline: float
    candidate: float
    change: float | None
    low: float | None
    high: float | None
    threshold: float


class _Times(msgspec.Struct):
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


def verdict_document(comparison: Comparison) -> dict[str, Any]:
    return {
        "exit_code": int(comparison.exit_code),
        "summary": headline(comparison),
        "problems": comparison.problems,
        "notes": comparison.notes,
        "absent_gpus": comparison.absent_gpus,
        "verdicts": [
            {"name": each.name} | _entry(each) | {"warnings": each.warnings}
            for each in comparison.verdicts
        ],
        "curves": [
            {
                "kind": each.kind.value,
                "workload": each.workload,
                "reference": each.reference.name,
                "subject": each.subject.name,
            }
            | _entry(each)
            for each in comparison.curves
        ],
    }


def _entry(item: Finding) -> dict[str, Any]:
    judgement = item.judgement
    other = judgement.overruled_by if judgement else None
    mean = other if other and other.metric is MEAN_TIME else None
    entry = {
        "gpu": item.gpu,
        "verdict": item.verdict.value,
        "reason": item.reason.name.lower(),
        **msgspec.structs.asdict(_times(judgement) if judgement else _Times()),
        "evidence": judgement.evidence.value if judgement else None,
        "overruled_by": other and _metric(other),
        "stalls": mean and _Stalls(mean.baseline, mean.candidate, mean.change),
        "costs": [_metric(each) for each in judgement.costs] if judgement else [],
        "gated": item.gated,
        "message": item.message,
        "causes": [_Cause(e.what, e.baseline, e.candidate, e.where) for e in item.causes],
    }
    plain: dict[str, Any] = msgspec.to_builtins(entry)
    return plain


def _times(of: Judgement) -> _Times:
    interval = of.change, of.low, of.high, of.threshold
    effort = of.detectable, of.processes, of.outliers
    return _Times(of.baseline, of.candidate, of.difference, *interval, *effort)


def _metric(of: Judgement) -> _Metric:
    names = of.metric.name, of.metric.unit.name, of.verdict.value
    return _Metric(*names, of.baseline, of.candidate, of.change, of.low, of.high, of.threshold)
