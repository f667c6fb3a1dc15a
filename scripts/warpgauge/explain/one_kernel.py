"""Finds why one kernel's own time changed: in its code, its launch and its counters."""

from collections.abc import Iterator
from dataclasses import replace

from warpgauge.code.model import Direction, Kind
from warpgauge.explain.counters import EXECUTED, counter_causes
from warpgauge.explain.kernels import has_same_code
from warpgauge.explain.residency import blocks_wait, leaves_card_idle, threads_of
from warpgauge.model.cause import Cause, Likelihood
from warpgauge.model.inventory import STALLS, Operation
from warpgauge.text import format_extent

_MOST_CODE_DIFFERENCES = 2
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
        Likelihood.LOST_OVERLAP: (Kind.UNROLLING, Kind.LOADS_IN_FLIGHT),
        Likelihood.LIKELY_CODE: (Kind.ATOMICS, Kind.CALLS, Kind.BARRIERS),
    }.items()
    for kind in kinds
}
# Counted in the code these say little, and counted as they ran, much.
_EXECUTED_LIKELIHOODS = _CODE_LIKELIHOODS | {
    kind.value: Likelihood.LIKELY_CODE for kind in (Kind.MEMORY, Kind.INSTRUCTIONS)
}
# These matter through the occupancy, which the real launch gives better than the code does.
_RESOURCES = {kind.value for kind in (Kind.OCCUPANCY, Kind.REGISTERS, Kind.SHARED, Kind.STACK)}
# A file's first __constant__ costs each launch up to 0.24 µs on an H100. The rest is for noise.
_MOST_FOR_A_CONSTANT_US = 0.5


def is_telling(cause: Cause) -> bool:
    """Whether it says why a kernel's own time changed."""
    return Likelihood.UNKNOWN < cause.likelihood < Likelihood.OTHER_CODE


def kernel_causes(old: Operation, new: Operation, change_us: float, capacity: int) -> list[Cause]:
    """Likeliest first. `change_us` is the whole work's, for each of this kernel's launches."""
    return _Search(old, new, change_us, capacity).causes()


class _Search:
    def __init__(self, old: Operation, new: Operation, change_us: float, capacity: int) -> None:
        assert old.kernel
        assert new.kernel
        self._old, self._new, self._kernels = old, new, (old.kernel, new.kernel)
        self._change_us, self._capacity = change_us, capacity
        self._slower = change_us >= 0
        self._sign = 1 if self._slower else -1
        is_compared = old.kernel.fingerprint == new.kernel.compared_with
        self._differences = (new.differences or new.kernel.differences) if is_compared else ()
        self._is_executed = is_compared and bool(new.differences)

    def causes(self) -> list[Cause]:
        stalls = [
            Cause(each.text, likelihood=Likelihood.STALLS, where=each.where)
            for each in self._differences
            if each.kind == STALLS and self._slower
        ]
        before = {
            m: n for m, n in self._old.counters.items() if m != EXECUTED or not self._is_executed
        }
        counters = counter_causes(before, self._new.counters, self._slower)
        causes = [
            *self._first_constant(),
            *self._code(),
            *self._launch(),
            # A counter knows no line. Its cost shows where the warps now wait.
            *(replace(each, where=stalls[0].where) if stalls else each for each in counters),
        ]
        if any(map(is_telling, causes)):
            causes = [each for each in causes if each.likelihood is not Likelihood.OTHER_CODE]
        causes = sorted(causes + stalls, key=lambda each: each.likelihood)
        return [replace(each, where=each.where or self._kernels[1].where or "") for each in causes]

    def _first_constant(self) -> Iterator[Cause]:
        fast, slow = (each.first_constant for each in self._kernels[:: self._sign])
        if fast == "" and slow and abs(self._change_us) <= _MOST_FOR_A_CONSTANT_US:
            change = "has its first" if self._slower else "lost its last"
            what = f"the kernel's file {change} __constant__ ({slow}), which slows each launch"
            yield Cause(what, likelihood=Likelihood.CLEAR_CODE)

    def _code(self) -> Iterator[Cause]:
        old, new = self._kernels
        found = list(self._wanted_differences())
        if not (found or has_same_code(old, new)):
            has_more_stack = self._sign * (new.local_bytes - old.local_bytes) > 0
            if has_more_stack and not self._is_executed:
                sizes = str(old.local_bytes), str(new.local_bytes)
                found = [Cause("spills and local bytes", *sizes, Likelihood.CLEAR_CODE)]
            elif old.fingerprint and new.fingerprint:
                found = [Cause("the machine code changed", likelihood=Likelihood.OTHER_CODE)]
        yield from sorted(found, key=lambda each: each.likelihood)[:_MOST_CODE_DIFFERENCES]

    def _wanted_differences(self) -> Iterator[Cause]:
        wanted = (Direction.WORSE if self._slower else Direction.BETTER).value
        likelihoods = _EXECUTED_LIKELIHOODS if self._is_executed else _CODE_LIKELIHOODS
        for each in self._differences:
            is_wanted = each.direction in (wanted, Direction.NEUTRAL.value)
            if is_wanted and each.kind not in (*_RESOURCES, STALLS):
                is_clear = each.is_substantial and each.direction == wanted
                known = likelihoods.get(each.kind) if is_clear else None
                yield Cause(each.text, likelihood=known or Likelihood.OTHER_CODE, where=each.where)

    def _launch(self) -> Iterator[Cause]:
        old, new = self._old, self._new
        if (old.shape, old.occupancy) == (new.shape, new.occupancy):
            return
        fast, slow = (old, new)[:: self._sign]
        is_starved = leaves_card_idle(slow, fast, self._capacity)
        if is_starved:
            before, after = (f"{threads_of(each):,}" for each in (old, new))
            yield Cause("threads in the launch", before, after, Likelihood.FEWER_THREADS)
        for what in ("block", "grid", "cluster"):
            before, after = (format_extent(getattr(each, what) or [1]) for each in (old, new))
            follows = (what == "grid" or self._is_executed) and not has_same_code(*self._kernels)
            likelihood = Likelihood.SIDE_EFFECT if follows else Likelihood.LAUNCH
            if before != after:
                yield Cause(
                    what, before, after, Likelihood.FEWER_THREADS if is_starved else likelihood
                )
        if not blocks_wait(slow.grid, slow.block, slow.occupancy, self._capacity):
            return
        if old.occupancy and new.occupancy and self._sign * (old.occupancy - new.occupancy) > 0:
            shares = f"{old.occupancy:.0%}", f"{new.occupancy:.0%}"
            yield Cause("occupancy", *shares, Likelihood.OCCUPANCY)
            limit = slow.occupancy_limit
            before_use, after_use = _use_of(limit, old), _use_of(limit, new)
            if before_use != after_use:
                what = "registers" if limit == "registers" else "shared bytes"
                yield Cause(what, f"{before_use:,}", f"{after_use:,}", Likelihood.OCCUPANCY)


def _use_of(limit: str | None, launch: Operation) -> int:
    assert launch.kernel
    shared_bytes = launch.kernel.static_shared_bytes + (launch.dynamic_shared_bytes or 0)
    return {"registers": launch.kernel.registers, "shared_memory": shared_bytes}.get(limit or "", 0)
