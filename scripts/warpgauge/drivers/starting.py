"""Pays a command's start-up once for several runs, where that changes nothing.

The runs start together, and each waits for its turn when it first needs the GPU. Nothing starts
while another run is measured.
"""

import math
import os
import re
import resource
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from warpgauge.drivers.program import TimedOutError
from warpgauge.drivers.tracer import TracedRun
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.trace import Trace

SWITCH_VARIABLE = "WARPGAUGE_START_AHEAD"
# With the first run, which is alone, these make the five that a verdict takes.
_MOST_TOGETHER = 4
_WORTHWHILE_START_UP_S = 0.5
# Of the memory that is available, for each side of a gate.
_MEMORY_SHARE = 0.25
_SLACK_S = 5
# In the number of launches, of a program that repeats its work for a set time.
_USUAL_VARIATION = 0.1


class Starter:
    """Close it, to end the runs that still wait."""

    def __init__(self, start: Callable[[ExitStack], TracedRun]) -> None:
        self._start = start
        self._waiting: list[tuple[ExitStack, TracedRun]] = []
        self._may_go_ahead = os.environ.get(SWITCH_VARIABLE) != "0"
        self._is_stopped = False
        # Of the latest run that was started alone.
        self._start_up_s = 0.0
        self._launches = self._bytes = 0
        # Why runs start one at a time after all.
        self.hindrance = ""

    def next_trace(self) -> Trace:
        if (
            not self._waiting
            and (count := self._how_many()) > 1
            and not self._start_together(count)
        ):
            self._give_up("they do not all get as far as the GPU")
        return (self._waiting and self._trace_started_ahead()) or self._trace_alone()

    def stop(self) -> None:
        self._is_stopped = True
        for _, run in list(self._waiting):
            run.program.stop()

    def close(self) -> None:
        with ExitStack() as everything:
            while self._waiting:
                everything.push(self._waiting.pop()[0])

    def _how_many(self) -> int:
        if not (self._may_go_ahead and self._launches) or self._start_up_s < _WORTHWHILE_START_UP_S:
            return 1
        fitting = int(_MEMORY_SHARE * _available_bytes() / max(self._bytes, 1))
        return min(_MOST_TOGETHER, len(os.sched_getaffinity(0)), fitting)

    def _start_together(self, count: int) -> bool:
        for _ in range(count):
            self._add_run()
        longest_s = count * self._start_up_s + _SLACK_S
        return all(run.waits_within(longest_s) for _, run in self._waiting)

    def _add_run(self) -> TracedRun:
        if self._is_stopped:
            raise KeyboardInterrupt
        with ExitStack() as stack:
            run = self._start(stack)
            self._waiting.append((stack.pop_all(), run))
        return run

    def _finish_first(self) -> Trace:
        stack, run = self._waiting[0]
        try:
            return run.finish()
        finally:
            del self._waiting[0]
            stack.close()

    def _trace_alone(self) -> Trace:
        run = self._add_run()
        trace = self._finish_first()
        self._start_up_s, self._launches = run.start_up_s, trace.whole.launches
        largest_bytes = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self._bytes = run.processes * largest_bytes
        return trace

    def _trace_started_ahead(self) -> Trace | None:
        """None if the runs get in each other's way, as through a file or a port."""
        try:
            trace = self._finish_first()
        except TimedOutError:
            raise
        except WarpgaugeError:
            # A program that fails now and then has failed.
            self.close()
            if self._works_together():
                raise
            self._give_up("one of them fails")
            return None
        if math.isclose(trace.whole.launches, self._launches, rel_tol=_USUAL_VARIATION):
            return trace
        self._give_up("they launch another number of kernels than the first did")
        return None

    def _works_together(self) -> bool:
        with suppress(WarpgaugeError):
            return self._start_together(2) and all(self._finish_first() for _ in range(2))
        return False

    def _give_up(self, hindrance: str) -> None:
        self.close()
        self._may_go_ahead, self.hindrance = False, hindrance


def _available_bytes() -> int:
    """On the machine, and within a container's limit."""
    found = re.search(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
    amounts = [1024 * int(found[1]) if found else 0]
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            amounts.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(amounts)
