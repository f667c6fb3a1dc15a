"""Where results were measured, as rows for the page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from warpgauge.model.run import Group
from warpgauge.show.report.wording import listed

_LABELS = {
    "gpu_name": "GPU",
    "gpu_uuid": "card",
    "date": "date",
    "git_commit": "commit",
    "driver_version": "driver",
    "cuda_driver_version": "driver's CUDA version",
    "toolkit_version": "toolkit",
    "compiler": "compiler",
    "cache": "cache mode",
}


@dataclass(frozen=True)
class Environment:
    gpu: str
    has_baseline: bool
    rows: list[tuple[str, str, str]]  # label, these results, the baseline


def describe_environment(group: Group, baseline: Group | None) -> Environment:
    own, other = _facts(group), _facts(baseline) if baseline else {}
    rows = [(label, own.get(label, ""), other.get(label, "")) for label in own | other]
    return Environment(group.label, baseline is not None, rows)


def _facts(group: Group) -> dict[str, str]:
    """Every field of the runs' contexts. Pooled files may differ, so each lists all its values."""
    values: dict[str, dict[str, None]] = {label: {} for label in _LABELS.values()}
    for run in group.runs:
        for key, value in [*_flatten(run.context), ("file", run.path.name)]:
            values.setdefault(_LABELS.get(key, key.replace("_", " ")), {})[value] = None
    return {label: listed(list(found)) for label, found in values.items() if found}


def _flatten(context: Mapping[str, Any]) -> Iterable[tuple[str, str]]:
    for key, value in context.items():
        inner = value if isinstance(value, dict) else {"": value}
        for inner_key, item in inner.items():
            if isinstance(item, str | int | float) and item != "":
                is_large = isinstance(item, int | float) and 1e5 <= item < 1e30
                yield f"{key} {inner_key}".strip(), f"{item:,.0f}" if is_large else str(item)
