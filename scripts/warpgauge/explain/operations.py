"""Finds the cause of a change in what two builds launched."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from warpgauge.explain.kernels import Launches, has_same_code, pair_kernels
from warpgauge.explain.one_kernel import is_telling, kernel_causes
from warpgauge.model.cause import Cause, Likelihood
from warpgauge.model.inventory import Operation
from warpgauge.text import counted, format_time, some_of

_SAME_CODE = "the code and the launch are the same, and the clock does not explain it"
# A part of the work is named if it accounts for this share of the change.
_NOTABLE_SHARE = 0.25
# A traced time comes from a few launches, and is good to about this much.
_TRACE_NOISE, _TRACE_NOISE_US = 0.03, 0.5
# What an operation costs beside its own time on the GPU.
_OVERHEAD_US = 1.5
# A command may launch hundreds.
_MOST_KERNELS = 6


def operation_causes(
    before: Sequence[Operation],
    after: Sequence[Operation],
    difference_us: float,
    waited_us: float,
    capacity: int,
) -> list[Cause]:
    """What would move the time the way it went. An unknown cause still needs the clock checked.

    `waited_us` of the change are known to be idle time. `capacity` is the card's, in threads.
    """
    return _Search(before, after, difference_us, waited_us, capacity).causes()


class _Search:
    """Shares the change out among the parts of the work. Times count the way that it went."""

    def __init__(
        self,
        before: Sequence[Operation],
        after: Sequence[Operation],
        difference_us: float,
        waited_us: float,
        capacity: int,
    ) -> None:
        self._before, self._after, self._capacity = before, after, capacity
        self._difference_us, self._slower = difference_us, difference_us >= 0
        self._sign = 1 if self._slower else -1
        self._notable_us = _NOTABLE_SHARE * abs(difference_us)
        self._kernels = pair_kernels(before, after)
        self._has_parts = any(len({e.kernel for e in side}) > 1 for side in (before, after))
        self._grown = [pair for pair in self._kernels.common if self._grew(*pair)]
        traced_us = self._sign * (_total_us(after) - _total_us(before))
        self._untraced_us = max(abs(difference_us) - traced_us, waited_us)
        # Where no kernel is seen to have grown, any that did not shrink may hold the rest.
        self._unseen_us = 0.0 if self._grown else self._untraced_us - waited_us

    def causes(self) -> list[Cause]:
        causes = [*self._replaced(), *self._other_launches(), *self._other_transfers_and_waits()]
        suspects = self._grown
        if not suspects and not any(each.likelihood is Likelihood.ADDED_WORK for each in causes):
            suspects = [pair for pair in self._kernels.common if not self._shrank(*pair)]
        shares_us = [max(self._growth_us(*pair), 0) + self._unseen_us for pair in suspects]
        for (old, new), share_us in zip(suspects, shares_us, strict=True):
            causes += [replace(each, explains_us=share_us) for each in self._of_kernel(old, new)]
        if not any(map(is_telling, causes)) and self._is_unchanged(suspects):
            what = f"the cause is unknown: {_SAME_CODE}"
            causes.append(Cause(what, likelihood=Likelihood.UNKNOWN, explains_us=min(shares_us)))
        return causes or [Cause("the cause is unknown", likelihood=Likelihood.UNKNOWN)]

    def _is_unchanged(self, suspects: Sequence[tuple[Launches, Launches]]) -> bool:
        return (
            [e.shape for e in self._before] == [e.shape for e in self._after]
            and bool(suspects and not self._kernels.added)
            and all(has_same_code(old.kernel, new.kernel) for old, new in suspects)
        )

    def _growth_us(self, old: Launches, new: Launches) -> float:
        """Apart from what more or fewer launches account for."""
        return self._sign * (new.time_us / max(new.count, 1) * old.count - old.time_us)

    def _grew(self, old: Launches, new: Launches) -> bool:
        return self._growth_us(old, new) > max(_noise_us(old.time_us), self._notable_us)

    def _shrank(self, old: Launches, new: Launches) -> bool:
        """A lone kernel went the way of the whole, whatever a few traced launches read."""
        return self._has_parts and self._growth_us(old, new) < -_noise_us(old.time_us)

    def _other_work(self, what: str, cost_us: float) -> Cause:
        likelihood = Likelihood.ADDED_WORK if cost_us >= self._notable_us else Likelihood.OTHER_CODE
        return Cause(what, likelihood=likelihood, explains_us=cost_us)

    def _more_work(self, noun: str, extra: int, extra_us: float, of: str = "") -> Iterator[Cause]:
        """`extra` is the candidate's count less the baseline's."""
        if self._sign * extra <= 0:
            return
        what = f"{'added' if self._slower else 'removed'} {counted(abs(extra), noun)}{of}"
        cost_us = self._sign * extra_us
        # A wait for the host has no time of its own on the GPU, and can cost any.
        beside_us = _OVERHEAD_US * abs(extra) if extra_us else self._untraced_us
        what += f" ({format_time(cost_us)})" * (cost_us > 0)
        yield self._other_work(what, cost_us + beside_us)

    def _replaced(self) -> Iterator[Cause]:
        added, removed = self._kernels.added, self._kernels.removed
        if not (added and removed):
            return
        cost_us = self._sign * (_total_us(added) - _total_us(removed))
        if cost_us < -_noise_us(_total_us(removed)) and self._kernels.common:
            return
        new, old = map(_longest_named, (added, removed))
        swap = self._other_work(f"runs {new} instead of {old}", cost_us + self._unseen_us)
        swap = replace(swap, where=max(added, key=lambda each: each.time_us).kernel.where or "")
        pair = self._kernels.replacement
        first, *others = (self._why(*pair) if pair else []) or [swap]
        if first.likelihood < Likelihood.OTHER_CODE and first is not swap:
            first = replace(first, what=f"{swap.what}: {first.what}", likelihood=swap.likelihood)
            yield from (replace(each, explains_us=swap.explains_us) for each in (first, *others))
        else:
            yield swap

    def _other_launches(self) -> Iterator[Cause]:
        added, removed = self._kernels.added, self._kernels.removed
        if added and removed:
            added, removed = [], []
        changes = [(each, each.count) for each in added] + [(each, -each.count) for each in removed]
        changes += [(new, new.count - old.count) for old, new in self._kernels.common]
        costs = [(extra * e.time_us / max(e.count, 1), extra, e.kernel) for e, extra in changes]
        costs.sort(key=lambda each: -self._sign * each[0])
        for extra_us, extra, kernel in costs[:_MOST_KERNELS]:
            for each in self._more_work("launch", extra, extra_us, f" of {kernel.short_name}"):
                yield replace(each, where=kernel.where or "")

    def _other_transfers_and_waits(self) -> Iterator[Cause]:
        others = [[e for e in side if not e.kernel] for side in (self._before, self._after)]
        for kind in dict.fromkeys(each.kind for side in others for each in side):
            old, new = (
                next((e for e in side if e.kind == kind), Operation(kind, 0)) for side in others
            )
            extra_us = new.time_us - old.time_us
            yield from self._more_work(kind, new.count - old.count, extra_us)
            if old.count == new.count and self._sign * ((new.bytes or 0) - (old.bytes or 0)) > 0:
                cost_us = self._sign * extra_us if extra_us else self._untraced_us
                cause = self._other_work(f"bytes to {kind}", cost_us)
                yield replace(
                    cause, baseline=f"{old.bytes or 0:,}", candidate=f"{new.bytes or 0:,}"
                )

    def _why(self, old: Launches, new: Launches) -> list[Cause]:
        launches = sum(each.count for each in self._after if each.kernel)
        change_us = self._difference_us / max(launches, 1)
        return kernel_causes(old.longest, new.longest, change_us, self._capacity)

    def _of_kernel(self, old: Launches, new: Launches) -> list[Cause]:
        causes = self._why(old, new)
        names, where = (old.kernel.short_name, new.kernel.short_name), new.kernel.where or ""
        if names[0] != names[1] and not has_same_code(old.kernel, new.kernel):
            causes.append(Cause("kernel", *names, Likelihood.SIDE_EFFECT, where=where))
        if not self._has_parts:
            return causes
        if self._grew(old, new):
            times = format_time(old.time_us), format_time(new.time_us)
            causes.append(Cause("time", *times, Likelihood.SLOWER_KERNEL, where=where))
        return [replace(each, what=f"{names[1]}: {each.what}") for each in causes]


def _total_us(parts: Sequence[Operation | Launches]) -> float:
    return sum(each.time_us for each in parts)


def _noise_us(time_us: float) -> float:
    return _TRACE_NOISE * time_us + _TRACE_NOISE_US


def _longest_named(kernels: Sequence[Launches]) -> str:
    ordered = sorted(kernels, key=lambda each: -each.time_us)
    return some_of([each.kernel.short_name for each in ordered], _MOST_KERNELS)
