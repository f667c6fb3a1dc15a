"""Loads both sides of a comparison, at once when they are large: parsing is most of the work."""

from pathlib import Path

from warpgauge.compare import student
from warpgauge.compare.causes import KERNEL_FIELDS
from warpgauge.errors import WarpgaugeError
from warpgauge.results import Group, load_results
from warpgauge.results.grouping import result_files

# Below this, starting a second process costs more than it saves.
PARALLEL_FROM_BYTES = 8 * 2**20
# All that a comparison reads of a row. Sending whole rows back takes a tenth of its time.
_JUDGED_FIELDS = ("benchmark", "shipped", "heuristic_only", *KERNEL_FIELDS)


def load_sides(baseline: Path, candidate: Path) -> tuple[list[Group], list[Group]]:
    size = sum(file.stat().st_size for file in result_files(baseline) if file.is_file())
    if size < PARALLEL_FROM_BYTES:
        return load_results(baseline), load_results(candidate)

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("fork")) as executor:
        pending = executor.submit(_load_for_judging, baseline)
        loaded = load_results(candidate)
        student.load()  # While the other process sends its result.
        try:
            return pending.result(), loaded
        except BrokenExecutor as error:
            raise WarpgaugeError(f"{baseline}: the reader was killed; out of memory?") from error


def _load_for_judging(path: Path) -> list[Group]:
    groups = load_results(path)
    for group in groups:
        for each in group.configurations.values():
            each.details = {key: each.details[key] for key in _JUDGED_FIELDS if key in each.details}
        for run in group.runs:
            # Only a run's names are read once it is pooled.
            run.configurations = {name: group.configurations[name] for name in run.configurations}
    return groups
