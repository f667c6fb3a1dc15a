"""Finds the cause of a change in what two builds launched."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from warpgauge.code.model import Direction, Kind
from warpgauge.explain.counters import counter_causes, kinds_that_did_not_run
from warpgauge.explain.kernels import Launches, has_same_code, pair_kernels
from warpgauge.model.cause import Cause, Likelihood
from warpgauge.model.inventory import Kernel, Operation
from warpgauge.text import counted, format_extent, format_time, some_of

SAME_CODE = Cause(
    "the code and the launch are the same and the clock does not explain it, "
    "so the cause is in the data or the arguments",
    likelihood=Likelihood.SAME_CODE,
)
# A part of the work is named if it accounts for this share of the change.
_NOTABLE_SHARE = 0.25
# A traced time comes from a few launches, and is good to about this much.
_TRACE_NOISE, _TRACE_NOISE_US = 0.03, 0.5
# What an operation costs beside its own time on the GPU.
_OVERHEAD_US = 1.5
_MOST_CODE_DIFFERENCES = 2
# A command may launch hundreds.
_MOST_KERNELS = 6
_CODE_LIKELIHOODS = {
    kind.value: likelihood
    for likelihood, kinds in {
        Likelihood.CLEAR_CODE: (
            Kind.SPILLS,
            Kind.TENSOR_CORES,
            Kind.LOCAL_MEMORY,
            Kind.FP64,
            Kind.WIDTHS,
        ),
        Likelihood.LIKELY_CODE: (Kind.ATOMICS, Kind.CALLS, Kind.BARRIERS),
    }.items()
    for kind in kinds
}
# These matter through the occupancy, which the real launch gives better than the code does.
_RESOURCES = {kind.value for kind in (Kind.OCCUPANCY, Kind.REGISTERS, Kind.SHARED, Kind.STACK)}


def operation_causes(
    before: Sequence[Operation], after: Sequence[Operation], difference_us: float
) -> list[Cause]:
    """What would move the time the way it went. SAME_CODE still needs the clock checked."""
    return _Search(before, after, difference_us).causes()


class _Search:
    def __init__(
        self, before: Sequence[Operation], after: Sequence[Operation], difference_us: float
    ) -> None:
        self._before, self._after = before, after
        self._slower = difference_us >= 0
        self._sign = 1 if self._slower else -1
        self._notable_us = _NOTABLE_SHARE * abs(difference_us)
        self._kernels = pair_kernels(before, after)

    def causes(self) -> list[Cause]:
        causes = [*self._other_launches(), *self._other_transfers_and_waits()]
        common = self._kernels.common
        suspects = [pair for pair in common if self._grew(*pair)]
        if not suspects and not any(each.likelihood is Likelihood.ADDED_WORK for each in causes):
            suspects = common
        has_parts = any(len({e.kernel for e in side}) > 1 for side in (self._before, self._after))
        for old, new in sorted(suspects, key=lambda pair: -self._growth_us(*pair)):
            prefix = f"{new.kernel.short_name}: " * has_parts
            if has_parts and self._grew(old, new):
                times = format_time(old.time_us), format_time(new.time_us)
                causes.append(Cause(f"{prefix}time", *times, Likelihood.SLOWER_KERNEL))
            causes += [replace(c, what=prefix + c.what) for c in self._within(old, new)]
        is_same_work = [e.shape for e in self._before] == [e.shape for e in self._after]
        if (
            is_same_work
            and not self._kernels.added
            and suspects
            and all(has_same_code(old.kernel, new.kernel) for old, new in suspects)
        ):
            causes.append(SAME_CODE)
        return causes

    def _growth_us(self, old: Launches, new: Launches) -> float:
        """Apart from what more or fewer launches account for."""
        return self._sign * (new.time_us / max(new.count, 1) * old.count - old.time_us)

    def _grew(self, old: Launches, new: Launches) -> bool:
        noise_us = _TRACE_NOISE * old.time_us + _TRACE_NOISE_US
        return self._growth_us(old, new) > max(noise_us, self._notable_us)

    def _more_work(self, noun: str, extra: int, extra_us: float, of: str = "") -> Iterator[Cause]:
        """`extra` is the candidate's count less the baseline's."""
        if self._sign * extra <= 0:
            return
        what = f"{'added' if self._slower else 'removed'} {counted(abs(extra), noun)}{of}"
        cost_us = self._sign * extra_us
        # A wait for the host has no time of its own on the GPU, and can cost any.
        is_notable = not extra_us or cost_us + _OVERHEAD_US * abs(extra) >= self._notable_us
        yield Cause(
            what + f" ({format_time(cost_us)})" * (cost_us > 0),
            likelihood=Likelihood.ADDED_WORK if is_notable else Likelihood.OTHER_CODE,
        )

    def _other_launches(self) -> Iterator[Cause]:
        added, removed = self._kernels.added, self._kernels.removed
        if added and removed:
            new, old = map(_longest_named, (added, removed))
            yield Cause(f"runs {new} instead of {old}", likelihood=Likelihood.ADDED_WORK)
            added, removed = [], []
        changes = [(each, each.count) for each in added] + [(each, -each.count) for each in removed]
        changes += [(new, new.count - old.count) for old, new in self._kernels.common]
        costs = [(extra * e.time_us / max(e.count, 1), extra, e.kernel) for e, extra in changes]
        costs.sort(key=lambda each: -self._sign * each[0])
        for extra_us, extra, kernel in costs[:_MOST_KERNELS]:
            yield from self._more_work("launch", extra, extra_us, f" of {kernel.short_name}")

    def _other_transfers_and_waits(self) -> Iterator[Cause]:
        others = [[e for e in side if not e.kernel] for side in (self._before, self._after)]
        for kind in dict.fromkeys(each.kind for side in others for each in side):
            old, new = (
                next((e for e in side if e.kind == kind), Operation(kind, 0)) for side in others
            )
            yield from self._more_work(kind, new.count - old.count, new.time_us - old.time_us)
            if old.count == new.count and self._sign * ((new.bytes or 0) - (old.bytes or 0)) > 0:
                sizes = f"{old.bytes or 0:,}", f"{new.bytes or 0:,}"
                yield Cause(f"bytes to {kind}", *sizes, Likelihood.ADDED_WORK)

    def _within(self, old: Launches, new: Launches) -> Iterator[Cause]:
        idle = kinds_that_did_not_run(*(each.longest.counters for each in (old, new)))
        yield from self._code(old.kernel, new.kernel, idle)
        yield from self._launch(old.longest, new.longest)
        yield from counter_causes(old.longest.counters, new.longest.counters, self._slower)

    def _code(self, old: Kernel, new: Kernel, idle: Set[str]) -> Iterator[Cause]:
        if has_same_code(old, new):
            return
        if old.name != new.name and old.short_name != new.short_name:
            yield Cause("kernel", old.short_name, new.short_name, Likelihood.LAUNCH)
        found = list(self._differences(new, idle)) if old.fingerprint == new.compared_with else []
        has_more_stack = self._sign * (new.local_bytes - old.local_bytes) > 0
        if not found and has_more_stack and Kind.SPILLS.value not in idle:
            sizes = str(old.local_bytes), str(new.local_bytes)
            found = [Cause("spills and local bytes", *sizes, Likelihood.CLEAR_CODE)]
        if not found and old.fingerprint and new.fingerprint:
            found = [Cause("the machine code changed", likelihood=Likelihood.OTHER_CODE)]
        yield from found[:_MOST_CODE_DIFFERENCES]

    def _differences(self, kernel: Kernel, idle: Set[str]) -> Iterator[Cause]:
        wanted = Direction.WORSE if self._slower else Direction.BETTER
        for each in kernel.differences:
            if each.kind not in _RESOURCES | idle and each.direction in (
                wanted.value,
                Direction.NEUTRAL.value,
            ):
                is_clear = each.is_substantial and each.direction == wanted.value
                likelihood = _CODE_LIKELIHOODS.get(each.kind) if is_clear else None
                text = f"{each.text} at {each.where}" if each.where else each.text
                yield Cause(text, likelihood=likelihood or Likelihood.OTHER_CODE)

    def _launch(self, old: Operation, new: Operation) -> Iterator[Cause]:
        for what in ("block", "grid", "cluster"):
            before, after = (format_extent(getattr(each, what) or [1]) for each in (old, new))
            if before != after:
                yield Cause(what, before, after, Likelihood.LAUNCH)
        if old.occupancy and new.occupancy and self._sign * (old.occupancy - new.occupancy) > 0:
            shares = f"{old.occupancy:.0%}", f"{new.occupancy:.0%}"
            yield Cause("occupancy", *shares, Likelihood.OCCUPANCY)
            limit = (new if self._slower else old).occupancy_limit
            before_use, after_use = _use_of(limit, old), _use_of(limit, new)
            if before_use != after_use:
                what = "registers" if limit == "registers" else "shared bytes"
                yield Cause(what, f"{before_use:,}", f"{after_use:,}", Likelihood.OCCUPANCY)


def _longest_named(kernels: Sequence[Launches]) -> str:
    ordered = sorted(kernels, key=lambda each: -each.time_us)
    return some_of([each.kernel.short_name for each in ordered], _MOST_KERNELS)


def _use_of(limit: str | None, launch: Operation) -> int:
    assert launch.kernel
    shared_bytes = launch.kernel.static_shared_bytes + (launch.dynamic_shared_bytes or 0)
    return {"registers": launch.kernel.registers, "shared_memory": shared_bytes}.get(limit or "", 0)
