"""Finds and reads the result files that a path stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.other_formats import HEAD_BYTES, NotResultsError, describe_format
from warpgauge.formats.reading import read_runs
from warpgauge.model.run import Run
from warpgauge.text import counted, some_of

_RESULT_ENDINGS = (".json", ".json.gz")
# Files that may hold results in a form that is not read.
_UNREAD_ENDINGS = (".csv", ".txt", ".log", ".out", ".md", ".zip", ".tar")


def result_files(path: Path) -> list[Path]:
    """The file itself, or a folder's `.json` and `.json.gz` files at any depth, unless hidden."""
    return _files_ending(path, _RESULT_ENDINGS) if path.is_dir() else [path]


def iterate_runs(path: Path, notes: list[str]) -> Iterator[Run]:
    """Reads `result_files` one at a time. At the end, `notes` says what else a folder held."""
    unrelated = []
    for file in result_files(path):
        try:
            yield from read_runs(file)
        except NotResultsError:
            if file == path:
                raise
            unrelated.append(str(file))
    if unrelated:
        files = counted(len(unrelated), "JSON file")
        notes.append(f"Skipped {files} without results: {some_of(unrelated)}.")
    if path.is_dir():
        notes += _unread_notes(path)


def collect_runs(path: Path) -> list[Run]:
    """The runs of one side, at least one. The first one's notes say what was left out."""
    notes: list[str] = []
    runs = list(iterate_runs(path, notes))
    if not runs:
        found = "holds no result files (*.json)" if path.is_dir() else "is not a result file"
        raise WarpgaugeError(". ".join([f"{path}: {found}", " ".join(notes)]).removesuffix(". "))
    if path.is_dir():
        runs = _without_set_aside(_without_copies(runs, notes), path, notes)
    runs[0].notes += notes
    return runs


def _files_ending(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """Those nearest the top come first."""

    def refuse(error: OSError) -> None:
        raise WarpgaugeError(f"{error.filename}: cannot read: {error.strerror}") from error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [
            Path(parent, name)
            for name in names
            if name.lower().endswith(endings) and not name.startswith(".")
        ]
    return sorted(found, key=lambda file: (len(file.parts), file))


def _unread_notes(folder: Path) -> list[str]:
    by_format: dict[str, list[str]] = {}
    for file in _files_ending(folder, _UNREAD_ENDINGS):
        if file.is_file() and os.access(file, os.R_OK):
            with file.open("rb") as stream:
                if known := describe_format(stream.read(HEAD_BYTES)):
                    by_format.setdefault(known, []).append(str(file))
    return [f"Skipped {some_of(files)}. That is {known}." for known, files in by_format.items()]


def _without_copies(runs: list[Run], notes: list[str]) -> list[Run]:
    if len(runs) == 1:
        return runs
    originals: dict[object, Run] = {}
    copies = []
    for run in runs:
        outcomes = frozenset(
            (name, each.status, *(measurement.process_id for measurement in each.measurements))
            for name, each in run.configurations.items()
        )
        original = originals.setdefault((repr(run.context), outcomes), run)
        if original is not run:
            copies.append(f"{run.path} repeats {original.path}")
    if copies:
        notes.append(f"A copy of a file counts once: {some_of(list(dict.fromkeys(copies)))}.")
    return list(originals.values())


def _without_set_aside(runs: list[Run], folder: Path, notes: list[str]) -> list[Run]:
    """Leaves out what `results/old/` holds of the benchmarks in `results/` itself.

    Pooled, times of other code would hide a change. Only an equal `binary_hash` rules that out.
    """
    on_top = [run for run in runs if run.path.parent == folder]

    def is_set_aside(run: Run) -> bool:
        return run.path.parent != folder and any(
            (top.gpu_name, top.program) == (run.gpu_name, run.program)
            and not (run.build and run.build == top.build)
            and not top.configurations.keys().isdisjoint(run.configurations)
            for top in on_top
        )

    set_aside = dict.fromkeys(run.path for run in runs if is_set_aside(run))
    if set_aside:
        notes.append(
            f"Skipped {some_of(list(map(str, set_aside)))}: the files directly in {folder} have "
            "the same benchmarks, so these may be of other code. To pool them, put them side by "
            "side."
        )
    return [run for run in runs if run.path not in set_aside]
