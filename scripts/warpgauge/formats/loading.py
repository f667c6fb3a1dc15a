"""Loads the results that a path stands for, as one group for each GPU model."""

from pathlib import Path

from warpgauge.formats.folders import collect_runs
from warpgauge.formats.pooling import pool_runs
from warpgauge.formats.programs import separate_programs
from warpgauge.memory import collector_paused
from warpgauge.model.run import Group


def load_results(path: Path) -> list[Group]:
    with collector_paused():
        (runs,) = separate_programs(collect_runs(path))
        return pool_runs(runs)


def load_sides(baseline: Path, candidate: Path) -> tuple[list[Group], list[Group]]:
    """Both at once, so that one benchmark has one name in both."""
    with collector_paused():
        before, after = separate_programs(collect_runs(baseline), collect_runs(candidate))
        return pool_runs(before), pool_runs(after)
