"""Keeps both sides of a gate on one timer for each configuration."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from warpgauge.drivers.binary import Binary
from warpgauge.drivers.flags import exact_filters
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.model.run import Run
from warpgauge.text import counted

Row = Mapping[str, Any]


class Timers:
    """What both binaries are told of timers. Once either uses events for a name, both must."""

    def __init__(self, baseline: Binary, candidate: Binary) -> None:
        """Takes the user's --timer, or else the graph timer if both binaries have it."""
        self._timer: str | None = _parse(candidate.flags.common)[0].timer
        if self._timer is None and baseline.offers("--timer") and candidate.offers("--timer"):
            self._timer = "graph"
        # Run name -> why it fell back, or "" where it was told to.
        self._on_events: dict[str, str] = {}

    def added_to(self, flags: list[str]) -> list[str]:
        """The flags for the next process of either side."""
        given, others = _parse(flags)
        if self._timer != "graph":
            return others  # Events are the default, and an older binary knows no flag for them.
        patterns = given.events_for + _one_pattern(self._on_events)
        events_for = ["--events-for", "|".join(patterns)] if patterns else []
        return [*others, "--timer", "graph", *events_for]

    def observe(self, run: Run) -> None:
        if self._timer != "graph":
            return
        for name, each in run.configurations.items():
            if each.measured and each.details.get("timer") == "events":
                self._on_events.setdefault(name, each.timer_fallback or "")
            elif each.method.timer == "graph" and name in self._on_events:
                raise WarpgaugeError(f"{run.path} ignored --events-for {name}", ExitCode.BROKEN)

    def is_superseded(self, row: Row) -> bool:
        """Whether the row is a graph time of a configuration that has since moved to events."""
        return (
            row.get("timer") == "graph"
            and not row.get("error_occurred")
            and row.get("run_name") in self._on_events
        )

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
    parser.add_argument("--timer", choices=("events", "graph"))
    parser.add_argument("--events-for", action="append", default=[])
    return parser.parse_known_args(flags)


def _one_pattern(names: Iterable[str]) -> list[str]:
    """Too many names for one pattern give way to their whole benchmarks, and those to all."""
    patterns = exact_filters(names)
    if len(patterns) > 1:
        benchmarks = exact_filters(dict.fromkeys(name.partition("/")[0] for name in names))
        patterns = [each.removesuffix("$") + "/" for each in benchmarks]
    return patterns if len(patterns) <= 1 else ["."]
