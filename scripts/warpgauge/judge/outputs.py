"""Holds the candidate's outputs against the baseline's, where neither has a reference."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from warpgauge.judge.accepted import AcceptedCost
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.configuration import Configuration
from warpgauge.model.digest import Digest
from warpgauge.model.metric import OUTPUTS
from warpgauge.text import format_share

# How far rounding may move an output, as a share of its norm. Bytes are often rounded reals.
_ROUNDING = {
    "float64": 1e-7,
    "float32": 2e-4,
    "float16": 5e-3,
    "bfloat16": 3e-2,
    "float8_e4m3": 0.15,
    "float8_e5m2": 0.3,
    "int8": 1e-2,
    "uint8": 1e-2,
}
# The digest's own sums are rounded too, so other integers are not held to less.
_DIGEST_ERROR = 1e-12
# A single element may be this many times further off than the norm.
_ELEMENT_SLACK = 10
# The candidate may be this many times as far off as the baseline's processes are from each other.
_OWN_VARIATION_SLACK = 10
# With fewer, work that varies by itself could not be told from work that changed.
_FEWEST_PROCESSES = 2
_MOST_PROCESSES = 12
# An accepted output may lie this far from its `to`.
_ACCEPTED_WITHIN = 0.01

Outputs = tuple[Digest, ...]


class OutputFinding(NamedTuple):
    compared: bool = False
    changed: bool = False
    message: str = ""
    accepted: AcceptedCost | None = None


def compare_outputs(
    before: Configuration, after: Configuration, thresholds: Thresholds
) -> OutputFinding:
    own = thresholds.tolerance_of(OUTPUTS, after)
    if (own and own.is_off) or not ((old := _by_inputs(before)) and (new := _by_inputs(after))):
        return OutputFinding()
    if not (common := [key for key in old if key in new]):
        return OutputFinding(message="its inputs differ from the baseline's, or its outputs' sizes")
    key = max(common, key=lambda each: len(old[each]))
    if len(old[key]) < _FEWEST_PROCESSES:
        return OutputFinding()
    allowed = own.relative if own else None
    accepted = None
    sides = (zip(*side[key][:_MOST_PROCESSES], strict=True) for side in (old, new))
    for olds, news in zip(*sides, strict=True):
        if not (message := _change(olds, news, allowed)):
            continue
        if not (accepted := _accepting(olds[0], news[0], thresholds.costs_of(after))):
            return OutputFinding(True, True, message)
    return OutputFinding(True, accepted=accepted)


def _by_inputs(configuration: Configuration) -> dict[object, list[Outputs]]:
    """The processes' outputs. Only those under one key can be compared."""
    found: dict[object, list[Outputs]] = defaultdict(list)
    for each in configuration.measurements:
        if each.outputs:
            forms = ((d.type, d.count, len(d.sketch), len(d.last_values)) for d in each.outputs)
            found[each.inputs_hash, tuple(forms)].append(each.outputs)
    return found


def _change(olds: Sequence[Digest], news: Sequence[Digest], allowed: float | None) -> str:
    """Of one output, in each process of the two sides. Empty if it is the same."""
    old, new = olds[0], news[0]
    sizes = " → ".join(OUTPUTS.unit.format(each.root_mean_square) for each in (old, new))
    subject = f"buffer {new.name} (root mean square {sizes})"
    holes = [each.not_finite for each in olds]
    usual_holes = range(2 * min(holes) - max(holes), 2 * max(holes) - min(holes) + 1)
    if (found := median_high(each.not_finite for each in news)) not in usual_holes:
        return (
            f"{subject} has {found:,} of {new.count:,} elements that are unwritten or not finite, "
            f"and the baseline's has {old.not_finite:,}"
        )
    if allowed is None:
        allowed = _ROUNDING.get(old.type, 0)
    allowed += _DIGEST_ERROR + _OWN_VARIATION_SLACK * max(_distance(old, each) for each in olds)
    distance = median_high(min(_distance(a, b) for a in olds) for b in news)
    if distance <= allowed:
        return ""
    whole = _distance_of_whole(old, new)
    off = "in its last elements" if whole <= allowed else f"by {_percentage(whole)} of its norm"
    off = "from the baseline's zeros" if whole == math.inf else off
    return f"{subject} differs {off} on equal inputs, and {_percentage(allowed)} is allowed"


def _percentage(share: float) -> str:
    return format_share(share) if share > 2 * _DIGEST_ERROR else "0%"


def _distance(old: Digest, new: Digest) -> float:
    # The order of atomics may decide where each value goes.
    if old.values_hash == new.values_hash:
        return 0
    # A last block that is skipped is too little of a large output to show in the whole.
    at_end = max(
        _share(abs(a - b), max(abs(a), old.root_mean_square))
        for a, b in zip(old.last_values, new.last_values, strict=True)
    )
    return max(_distance_of_whole(old, new), at_end / _ELEMENT_SLACK)


def _distance_of_whole(old: Digest, new: Digest) -> float:
    """Estimates the norm of the difference, as a share of the first one's."""
    difference = max(
        math.dist(old.sketch, new.sketch) / math.sqrt(len(old.sketch)),
        abs(old.root_mean_square - new.root_mean_square),
        abs(old.mean - new.mean),
    )
    return _share(difference, old.root_mean_square)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.inf if part else 0


def _accepting(old: Digest, new: Digest, costs: Sequence[AcceptedCost]) -> AcceptedCost | None:
    for each in costs:
        ends_there = math.isclose(new.root_mean_square, each.after, rel_tol=_ACCEPTED_WITHIN)
        if each.metric is OUTPUTS and each.starts_from(old.root_mean_square) and ends_there:
            return each
    return None
