"""Tells from two traces which configurations a change has touched."""

from collections.abc import Sequence
from functools import partial

from warpgauge.drivers.driver import at_once
from warpgauge.gate.phases import Phases
from warpgauge.gate.recording import Recording
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.inventory import is_same_work
from warpgauge.model.run import Group
from warpgauge.text import counted, some_of

_MOST_NAMED = 5


class Changes:
    """Traces both binaries, the first time that it is asked."""

    def __init__(self, before: Recording, after: Recording, phases: Phases) -> None:
        self._sides, self._phases = (before, after), phases
        self.notes: list[str] = []

    def untouched(self) -> set[str]:
        """The run names whose code and launches are known to be the same on both sides."""
        if not all(side.driver.can_trace for side in self._sides):
            return set()
        if not any(side.traced for side in self._sides):
            with self._phases.within("tracing"):
                at_once({side.driver: partial(side.trace, None) for side in self._sides})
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
            side.driver.leave_out(names)
        self.notes.append(_skip_note([each.name for each in skipped], len(names), bool(untouched)))


def _is_same(before: Configuration, after: Configuration) -> bool:
    if before.status is not after.status or before.shipped != after.shipped:
        return False
    if before.status is Status.SKIPPED:
        return before.message == after.message
    is_same_cache = before.method.cache == after.method.cache
    return is_same_cache and is_same_work(before.operations, after.operations)


def _skip_note(workloads: Sequence[str], configurations: int, any_untouched: bool) -> str:
    if not workloads:
        reason = "" if any_untouched else ": no kernel is known to be unchanged"
        return f"--changed-only skipped nothing{reason}."
    named = some_of(workloads, _MOST_NAMED)
    return (
        f"--changed-only skipped {counted(configurations, 'configuration')} whose code and "
        f"launches are the same, in {counted(len(workloads), 'workload')}: {named}. Their "
        "arguments, data and output checks were not compared."
    )
