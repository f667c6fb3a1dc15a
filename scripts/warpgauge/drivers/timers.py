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
        chosen = _parse(flags)[0].timer
        self._is_graph = chosen == GRAPH if chosen else all_have_graph
        # Run name -> why it fell back, or "" where it was told to.
        self._on_events: dict[str, str] = {}

    def added_to(self, flags: list[str]) -> list[str]:
        """The flags for the next process of either side."""
        if not self._is_graph:
            return flags
        given, others = _parse(flags)
        patterns = given.events_for + _one_pattern(self._on_events)
        events_for = ["--events-for", "|".join(patterns)] if patterns else []
        return [*others, "--timer", GRAPH, *events_for]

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


def _parse(flags: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser("warpgauge gate", add_help=False, allow_abbrev=False)
    parser.add_argument("--timer", choices=(EVENTS, GRAPH))
    parser.add_argument("--events-for", action="append", default=[])
    return parser.parse_known_args(flags)


def _one_pattern(names: Iterable[str]) -> list[str]:
    """Too many names for one pattern give way to their whole benchmarks, and those to all."""
    patterns = exact_filters(names)
    if len(patterns) > 1:
        benchmarks = exact_filters(dict.fromkeys(name.partition("/")[0] for name in names))
        patterns = [each.removesuffix("$") + "/" for each in benchmarks]
    return patterns if len(patterns) <= 1 else ["."]
