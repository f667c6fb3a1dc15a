"""Finds the versions of one kernel, whether they are values of an axis or separate benchmarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

from warpgauge.model.axes import AxisValue
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import Sweep, are_numbers
from warpgauge.show.report.wording import describe

_VERSION_AXIS = re.compile(
    r"(.*_)?(ver|version|variant|impl|implementation|algo|algorithm|method|strategy)"
    r"|kernel_?(num|id)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Versions:
    """Ways to do one workload on one GPU, each a sweep of its own."""

    workload: Sweep  # the whole of it where it is one sweep, else that of the fastest version
    sweeps: dict[str, Sweep]  # by label, in declared order

    @cached_property
    def axis(self) -> str | None:
        """The axis that most versions are swept along, if any is swept."""
        swept = [each.axes[0] for each in self.sweeps.values() if each.has_curve]
        return Counter(swept).most_common(1)[0][0] if swept else None

    @property
    def ranked(self) -> list[tuple[str, Point]]:
        """Each version's fastest point, the winner first."""
        fastest = [(label, sweep.fastest) for label, sweep in self.sweeps.items()]
        return sorted(fastest, key=lambda each: each[1].time_us)


def is_version_axis(axis: str, stated: Sequence[str], *, tuning: bool) -> bool:
    """As a workload axis, `kernel` is more likely the size of a convolution."""
    is_named_so = _VERSION_AXIS.fullmatch(axis) or (tuning and axis.lower() == "kernel")
    return axis in stated or bool(is_named_so)


def versions_within(sweep: Sweep, stated: Sequence[str]) -> Versions | None:
    """Splits a sweep by a tuning axis of versions, or by the combinations that it lists."""
    axes = _telling_axes(sweep, stated)
    if not axes:
        return None
    members: dict[str, list[Point]] = defaultdict(list)
    for point in sweep.points:
        members[describe({axis: point.configuration.axes[axis] for axis in axes})].append(point)
    rest = [axis for axis in sweep.axes if axis not in axes]
    parts = {
        label: replace(sweep, axes=rest, points=points, unmeasured=[])
        for label, points in members.items()
    }
    return Versions(sweep, parts) if len(parts) > 1 else None


def _telling_axes(sweep: Sweep, stated: Sequence[str]) -> list[str]:
    if not sweep.tuned or len(sweep.axes) < 2:
        return []
    others = sweep.axes[1:]
    candidates = [axis for axis in others if axis in stated]
    candidates += [axis for axis in others if is_version_axis(axis, stated, tuning=True)]
    candidates += [axis for axis in others if not are_numbers(sweep.values(axis))]
    if candidates:
        return candidates[:1]
    return others if sweep.is_listed(others) and sweep.has_curve else []


@dataclass(frozen=True)
class _Membership:
    """Sweeps are versions of each other when all but their labels are equal."""

    family: str
    workload: frozenset[tuple[str, AxisValue]]
    label: str = field(default="", compare=False)


def versions_across(sweeps: Sequence[Sweep], stated: Sequence[str]) -> list[Versions]:
    """Joins the sweeps of one GPU that are declared to do one job. Each joins one family.

    Like names and equal work prove nothing: rms_norm_mul does more than rms_norm in the same bytes.
    """
    found = []
    for rule in (_by_pattern, _by_workload_axis):
        families: dict[_Membership, dict[str, Sweep]] = defaultdict(dict)
        for sweep in sweeps:
            if member := rule(sweep, stated):
                families[member][member.label] = sweep
        families = {member: family for member, family in families.items() if len(family) > 1}
        found += [_join(member, family) for member, family in families.items()]
        taken = {sweep for family in families.values() for sweep in family.values()}
        sweeps = [sweep for sweep in sweeps if sweep not in taken]
    return found


def _by_pattern(sweep: Sweep, stated: Sequence[str]) -> _Membership | None:
    pattern = next((each for each in stated if fnmatchcase(sweep.benchmark, each)), None)
    if not pattern:
        return None
    return _Membership(pattern, frozenset(sweep.fixed.items()), label=sweep.benchmark)


def _by_workload_axis(sweep: Sweep, stated: Sequence[str]) -> _Membership | None:
    """Other tools' files have no tuning axes to keep versions in."""
    axis = next((each for each in sweep.fixed if is_version_axis(each, stated, tuning=False)), None)
    if not axis:
        return None
    rest = frozenset(item for item in sweep.fixed.items() if item[0] != axis)
    return _Membership(sweep.benchmark, rest, label=describe({axis: sweep.fixed[axis]}))


def _join(member: _Membership, family: dict[str, Sweep]) -> Versions:
    winner = min(family.values(), key=lambda sweep: sweep.fastest.time_us)
    own = {point for sweep in family.values() for point in sweep.points}
    libraries = [each for sweep in family.values() for each in sweep.references if each not in own]
    workload = replace(
        winner,
        benchmark=member.family,
        fixed={axis: v for axis, v in winner.fixed.items() if (axis, v) in member.workload},
        references=list(dict.fromkeys(libraries)),
    )
    return Versions(workload, family)
