"""Loads both sides of a comparison, at once when they are large: parsing is most of the work."""

from pathlib import Path

from warpgauge.compare import student
from warpgauge.errors import WarpgaugeError
from warpgauge.results import Group, load_results
from warpgauge.results.grouping import result_files

# Below this, starting a second process costs more than it saves.
PARALLEL_FROM_BYTES = 8 * 2**20


def load_sides(baseline: Path, candidate: Path) -> tuple[list[Group], list[Group]]:
    size = sum(file.stat().st_size for file in result_files(baseline) if file.is_file())
    if size < PARALLEL_FROM_BYTES:
        return load_results(baseline), load_results(candidate)

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("fork")) as executor:
        pending = executor.submit(load_results, baseline)
        loaded = load_results(candidate)
        student.load()  # While the other process sends its result.
        try:
            return pending.result(), loaded
        except BrokenExecutor as error:
            raise WarpgaugeError(f"{baseline}: the reader was killed; out of memory?") from error
