"""The verdict file. Its fields are public: docs/compare.md lists them."""

from typing import Any

from warpgauge.judge.findings import Comparison, Finding, Judgement
from warpgauge.show.summary import headline

_JUDGEMENT_FIELDS = (
    "change",
    "low",
    "high",
    "baseline_us",
    "candidate_us",
    "difference_us",
    "threshold",
    "detectable",
    "processes",
    "outliers",
)
_CAUSE_FIELDS = ("what", "baseline", "candidate")


def verdict_document(comparison: Comparison) -> dict[str, Any]:
    return {
        "exit_code": int(comparison.exit_code),
        "summary": headline(comparison),
        "problems": comparison.problems,
        "notes": comparison.notes,
        "absent_gpus": comparison.absent_gpus,
        "verdicts": [{"name": each.name} | _entry(each) for each in comparison.verdicts],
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
    return {
        "gpu": item.gpu,
        "verdict": item.verdict.value,
        **{name: getattr(judgement, name) if judgement else None for name in _JUDGEMENT_FIELDS},
        "evidence": judgement.evidence.value if judgement else None,
        "stalls": _stalls(judgement.means) if judgement and judgement.means else None,
        "gated": item.gated,
        "message": item.message,
        "causes": [{name: getattr(cause, name) for name in _CAUSE_FIELDS} for cause in item.causes],
    }


def _stalls(means: Judgement) -> dict[str, Any]:
    return {name: getattr(means, name) for name in ("baseline_us", "candidate_us", "change")}
