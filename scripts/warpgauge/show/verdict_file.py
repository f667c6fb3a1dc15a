"""The verdict file. Its fields are public: docs/reference/files.md lists them."""

from typing import Any

import msgspec

from warpgauge.judge.findings import Comparison, Finding
from warpgauge.model.metric import MEAN_TIME
from warpgauge.show.summary import headline


class _Cause(msgspec.Struct):
    what: str
    baseline: str
    candidate: str


class _Reading(msgspec.Struct):
    baseline_us: float | None = None
    candidate_us: float | None = None
    change: float | None = None


class _Interval(_Reading):
    low: float | None = None
    high: float | None = None
    threshold: float | None = None


class _Times(_Interval):
    difference_us: float | None = None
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
    return {
        "gpu": item.gpu,
        "verdict": item.verdict.value,
        "reason": item.reason.name.lower(),
        **_fields(judgement or _Times(), _Times),
        "evidence": judgement.evidence.value if judgement else None,
        "overruled_by": other and {"metric": other.metric.name, **_fields(other, _Interval)},
        "stalls": _fields(other, _Reading) if other and other.metric is MEAN_TIME else None,
        "gated": item.gated,
        "message": item.message,
        "causes": [
            _fields(cause, _Cause) | ({"where": cause.where} if cause.where else {})
            for cause in item.causes
        ],
    }


def _fields(source: object, kind: type[msgspec.Struct]) -> dict[str, Any]:
    return msgspec.structs.asdict(msgspec.convert(source, kind, from_attributes=True))
