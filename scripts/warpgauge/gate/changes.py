"""Tells from two traces which configurations a change has touched."""

from collections.abc import Sequence

from warpgauge.gate.recording import Recording, on_both
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Group
from warpgauge.text import counted

_MOST_NAMED = 5


class Changes:
    """Traces both binaries, the first time that it is asked."""

    def __init__(self, before: Recording, after: Recording) -> None:
        self._sides = before, after
        self.notes: list[str] = []

    def untouched(self) -> set[str]:
        """The run names whose code and launches are known to be the same on both sides."""
        if not all(side.can_trace for side in self._sides):
            return set()
        if not any(side.traced for side in self._sides):
            on_both(lambda side: side.trace(None), self._sides)
        before, after = (side.traced for side in self._sides)
        return {
            name for name in before.keys() & after.keys() if _is_same(before[name], after[name])
        }

    def skip_untouched_workloads(self) -> None:
        """Whole workloads stay or go, so that their best configurations can still be compared."""
        untouched = self.untouched()
        workloads = [Group(None, [], side.traced).workloads() for side in self._sides]
        touched = {
            each.name
            for side in workloads
            for each in side
            if any(c.name not in untouched for c in each.configurations)
        }
        skipped = [each for each in workloads[1] if each.name not in touched]
        if skipped and not touched.intersection(
            *({each.name for each in side} for side in workloads)
        ):
            # Without a pair to compare there would be no verdict.
            skipped.remove(min(skipped, key=lambda each: sum(c.time_us for c in each.measured)))
        names = {c.run_name for each in skipped for c in each.configurations}
        for side in self._sides:
            side.leave_out(names)
        self.notes.append(_skip_note([each.name for each in skipped], len(names), bool(untouched)))


def _is_same(before: Configuration, after: Configuration) -> bool:
    if before.status is not after.status or before.shipped != after.shipped:
        return False
    if before.operations is None or after.operations is None:
        return before.message == after.message and before.details.get("skipped") is True
    if not any(each.kernel or each.bytes for each in before.operations):
        return False  # Whatever takes the time, the trace did not see it.
    if before.details.get("cache") != after.details.get("cache"):
        return False
    old, new = (
        [(each.shape, each.kernel and (each.kernel.fingerprint or object())) for each in side]
        for side in (before.operations, after.operations)
    )
    return old == new


def _skip_note(workloads: Sequence[str], configurations: int, any_untouched: bool) -> str:
    if not workloads:
        reason = "" if any_untouched else ": no kernel is known to be unchanged"
        return f"--changed-only skipped nothing{reason}."
    named = ", ".join([*workloads[:_MOST_NAMED], *["…"] * (len(workloads) > _MOST_NAMED)])
    return (
        f"--changed-only skipped {counted(configurations, 'configuration')} whose code and "
        f"launches are the same, in {counted(len(workloads), 'workload')}: {named}. Their "
        "arguments, data and output checks were not compared."
    )
