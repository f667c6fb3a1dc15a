"""Starts a baseline and a candidate that are built on warpgauge, and makes them agree."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from warpgauge.drivers import resident
from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import detect
from warpgauge.drivers.driver import Again, Drivers, at_once
from warpgauge.drivers.flags import BinaryFlags, filter_for
from warpgauge.drivers.harness import Harness
from warpgauge.drivers.sharding import baseline_share
from warpgauge.drivers.shared_code import note_shared_libraries
from warpgauge.drivers.timers import Timers
from warpgauge.drivers.tuning import tuned_in
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration


@contextmanager
def harness_pairs(
    baseline: Command, candidate: Command, lanes: Sequence[BinaryFlags], timeout_s: float
) -> Iterator[list[Drivers]]:
    """A pair for each lane's flags, on one timer and one shard. Each hides the other's settings."""
    settings = baseline.settings | candidate.settings
    with tempfile.TemporaryDirectory(prefix="warpgauge-", ignore_cleanup_errors=True) as tuning:
        sides = [_for_scripts(c, tuning).also_hiding(settings) for c in (baseline, candidate)]
        old, new = (partial(Harness, c, timeout_s=timeout_s, detected=detect(c)) for c in sides)
        pairs = [(old(flags), new(flags)) for flags in lanes]
        everyone = [each for pair in pairs for each in pair]
        try:
            at_once({each: each.prepare for each in everyone})
            at_once({pair[0]: partial(_agree, *pair) for pair in pairs})
            yield [Drivers(*p, partial(_annotate, *p), partial(_again, *p)) for p in pairs]
        finally:
            at_once({each: each.program.close for each in everyone})


def _for_scripts(command: Command, tuning_folder: str) -> Command:
    """See compiling.py in bindings/warpgauge_bindings."""
    defaults = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
    unset = {name: value for name, value in defaults.items() if name not in os.environ}
    return tuned_in(tuning_folder, command).with_environment(**unset)


def _agree(old: Harness, new: Harness) -> None:
    flags = new.flags
    old.timers = new.timers = Timers(flags.common, "--timer" in old.offered & new.offered)
    if not flags.shard:
        return
    shard = set(new.list_names(flags.selecting(None)[0]))
    before, after = (each.list_names(list(flags.filter)) for each in (old, new))
    # A shard may have nothing to compare, but not all of them.
    if set(before).isdisjoint(after):
        raise WarpgaugeError(
            f"{old.command.name} and {new.command.name} have no benchmark in common, "
            "so nothing was compared",
            ExitCode.BROKEN,
        )
    old.share = baseline_share(before, after, shard)


def _annotate(old: Harness, new: Harness, comparison: Comparison) -> None:
    settings = new.command.settings
    comparison.notes += new.timers.notes()
    note_shared_libraries(comparison, old.executable, new.executable, settings)
    if old.program.resident and new.program.resident:
        resident.annotate(comparison, old.program.resident, new.program.resident, settings)


def _again(old: Harness, new: Harness, chosen: Sequence[Configuration]) -> Again:
    return Again(old.command, new.command, [*new.flags.common, filter_for(chosen)])
