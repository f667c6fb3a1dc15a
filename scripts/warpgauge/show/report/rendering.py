"""Draws many plots on all cores, and writes them as PNG files."""

import base64
import gc
import os
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from warpgauge.errors import WarpgaugeError
from warpgauge.outputs import PLOT, claim
from warpgauge.show.report.png import render
from warpgauge.text import counted

_PLOTS_PER_WORKER = 4  # Fewer do not repay starting a process.
_MOST_WORKERS = 8
_LONGEST_STEM = 150

# In a worker.
_inherited: list[Callable[[], Figure]] = []


@dataclass(eq=False)
class Plot:
    """A plot to draw. `write_plots` fills in the rest."""

    name: str  # any text; the file's name is made from it
    description: str
    draw: Callable[[], Figure]
    file_name: str = ""
    png: bytes = b""

    @property
    def data_uri(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


def write_plots(plots: Sequence[Plot], directory: Path) -> None:
    names = [f"{slug}.png" for slug in unique_slugs([plot.name for plot in plots])]
    claim((directory / name, PLOT) for name in names)
    drawn = _with_progress(_render_all([plot.draw for plot in plots]), len(plots))
    for png, plot, name in zip(drawn, plots, names, strict=True):
        plot.file_name, plot.png = name, png
        PLOT.write(directory / plot.file_name, png)


def unique_slugs(texts: Sequence[str]) -> list[str]:
    """Distinct names that are safe as file names and as anchors."""
    slugs: dict[str, None] = {}
    for text in texts:
        stem = re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:_LONGEST_STEM] or "plot"
        slug, count = stem, 1
        while slug in slugs:
            count += 1
            slug = f"{stem}-{count}"
        slugs[slug] = None
    return list(slugs)


def _render_all(draws: Sequence[Callable[[], Figure]]) -> Iterator[bytes]:
    workers = min(len(os.sched_getaffinity(0)), len(draws) // _PLOTS_PER_WORKER, _MOST_WORKERS)
    if workers < 2:
        yield from map(render, draws)
        return
    # Each plot refers to all the results, so the workers inherit them and are sent only numbers.
    pool = ProcessPoolExecutor(workers, get_context("fork"), _prepare_worker, (draws,))
    try:
        yield from pool.map(_render_inherited, range(len(draws)))
    except BrokenExecutor:
        raise WarpgaugeError("a drawing process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _render_inherited(number: int) -> bytes:
    return render(_inherited[number])


def _prepare_worker(draws: Sequence[Callable[[], Figure]]) -> None:
    _inherited.extend(draws)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report.
    # Else every collection walks, and so copies, all the results inherited from the parent.
    gc.freeze()
    gc.set_threshold(50_000)


def _with_progress(pngs: Iterator[bytes], total: int) -> Iterator[bytes]:
    """A bar on a terminal; in a log, a line for every twenty plots."""
    console = Console(stderr=True, highlight=False)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    # No refresh thread: the workers are forked meanwhile.
    with Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task("Drawing", total=total)
        for done, png in enumerate(pngs, 1):
            progress.update(task, completed=done, refresh=True)
            if not console.is_terminal and done % 20 == 0:
                console.print(f"Drew {done} of {counted(total, 'plot')}")
            yield png
