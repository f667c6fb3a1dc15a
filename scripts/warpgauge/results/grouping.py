"""Finds result files, and pools those of one GPU model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.memory import collector_paused
from warpgauge.results.model import Configuration, Group, Run, Status
from warpgauge.results.reading import read_runs


def load_results(path: Path) -> list[Group]:
    """One group per GPU model in a file, or in the `.json` files directly inside a directory."""
    with collector_paused():
        runs = [run for file in result_files(path) for run in read_runs(file)]
    if not runs:
        found = "holds no result files (*.json)" if path.is_dir() else "is not a result file"
        raise WarpgaugeError(f"{path}: {found}")
    return pool_runs(runs)


def result_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.glob("[!.]*.[jJ][sS][oO][nN]") if not each.is_dir())


def pool_runs(runs: Iterable[Run]) -> list[Group]:
    """Groups by GPU name, counting each process once. Refuses to pool unlike runs."""
    by_gpu: dict[str | None, list[Run]] = defaultdict(list)
    for run in runs:
        by_gpu[run.gpu_name].append(run)
    return [_pool(gpu_name, members) for gpu_name, members in by_gpu.items()]


def _pool(gpu_name: str | None, runs: list[Run]) -> Group:
    first = runs[0]
    if len(runs) == 1:
        return Group(gpu_name, runs, first.configurations)
    pooled: dict[str, Configuration] = {}
    for run in runs:
        for key, what in (("timing_method", "timing methods"), ("binary_hash", "builds")):
            if run.context.get(key) != first.context.get(key):
                raise WarpgaugeError(
                    f"{first.path} and {run.path} come from different {what} ({key} "
                    f"{first.context.get(key, 'absent')} and {run.context.get(key, 'absent')}), "
                    "so they cannot be pooled"
                )
        for name, configuration in run.configurations.items():
            earlier = pooled.get(name)
            pooled[name] = _merge(earlier, configuration, run) if earlier else configuration
    return Group(gpu_name, runs, pooled)


def _merge(earlier: Configuration, later: Configuration, run: Run) -> Configuration:
    modes = {each.cache for each in earlier.measurements[:1] + later.measurements[:1]}
    if {"cold", "hot"} <= modes:
        raise WarpgaugeError(
            f"{run.path}: {later.name} has another cache mode than in the files beside it; "
            "cold and hot results cannot be pooled"
        )
    before, after = (each.measurements + each.other_timer_measurements for each in (earlier, later))
    known = {each.process_id for each in before}
    # A failure outranks a measurement, which outranks a skip.
    rank = (Status.SKIPPED, Status.MEASURED, Status.FAILED).index
    merged = replace(later if rank(later.status) > rank(earlier.status) else earlier)
    merged.take_measurements(before + [each for each in after if each.process_id not in known])
    return merged
