"""Keeps both sides of a gate on one timer for each configuration."""

import argparse
from collections.abc import Iterable, Sequence

from warpgauge.drivers.flags import exact_filters
from warpgauge.model.measurement import EVENTS, GRAPH, TRACE
from warpgauge.model.run import Run
from warpgauge.text import counted


class Timers:
    """What both binaries are told of timers. Once either uses events for a name, both must."""

    def __init__(self, flags: Sequence[str], all_have_graph: bool) -> None:
        """Takes the --timer in the user's `flags`, or else the finest that the binaries have."""
        chosen = _chosen_timer(flags)
        self._is_graph = chosen == GRAPH if chosen else all_have_graph
        # Run name -> why it fell back, or "" where it was told to.
        self._on_events: dict[str, str] = {}

    def flags(self) -> list[str]:
        """For the next process of either side. They follow the user's."""
        if not self._is_graph:
            return []
        patterns = _one_pattern(self._on_events)
        return ["--timer", GRAPH, *["--events-for"] * len(patterns), *patterns]

    def observe(self, run: Run) -> None:
        for name, each in run.configurations.items():
            if self._is_graph and each.measured and each.details.get("timer") in (EVENTS, TRACE):
                self._on_events.setdefault(name, each.timer_fallback or "")

    def notes(self) -> list[str]:
        reasons = [(name, reason) for name, reason in self._on_events.items() if reason]
        if not reasons:
            return []
        name, reason = reasons[0]
        return [
            f"Both sides timed {counted(len(reasons), 'configuration')} with CUDA events, which "
            f"are noisier than the graph timer. For {name.removesuffix('/manual_time')}: {reason}"
        ]


def _chosen_timer(flags: Sequence[str]) -> str | None:
    parser = argparse.ArgumentParser("warpgauge gate", add_help=False, allow_abbrev=False)
    parser.add_argument("--timer", choices=(EVENTS, GRAPH))
    chosen: str | None = parser.parse_known_args(flags)[0].timer
    return chosen


def _one_pattern(names: Iterable[str]) -> list[str]:
    """Too many names for one pattern give way to their whole benchmarks, and those to all."""
    patterns = exact_filters(names)
    if len(patterns) > 1:
        benchmarks = exact_filters(dict.fromkeys(name.partition("/")[0] for name in names))
        patterns = [each.removesuffix("$") + "/" for each in benchmarks]
    return patterns if len(patterns) <= 1 else ["."]
