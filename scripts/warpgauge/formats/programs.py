"""Keeps apart the benchmarks that different programs register under one name.

Each of CUB's benchmark programs calls its benchmark `base`. Pooled, they would dilute each other.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PureWindowsPath

from warpgauge.model.run import Run
from warpgauge.text import some_of

Side = Sequence[Run]


def separate_programs(*sides: Side) -> list[list[Run]]:
    """Puts the program's name before each benchmark that several programs of a side have.

    Every side gets the same names, even one that holds only one of those programs.
    """
    labels = _labels(sides)
    shared = {benchmark for each in zip(sides, labels, strict=True) for benchmark in _shared(*each)}
    return [
        [_qualified(run, label, shared) for run, label in zip(*each, strict=True)]
        for each in zip(sides, labels, strict=True)
    ]


def _labels(sides: Sequence[Side]) -> list[list[str | None]]:
    """Each run's program: its file name, with its folder where the sides agree on that.

    `scan/bench` and `sort/bench` may be two programs, or one that was built in two places. They are
    taken for two when the other side has them too, as it would not have two temporary folders.
    """
    labels = [_file_names(side) for side in sides]
    if len(sides) < 2:
        return labels
    for program in set(labels[0]) - {None}:
        paths = [_distinguishing_paths(side, program) for side in sides]
        in_all = set.intersection(*(set(each.values()) for each in paths))
        if len(in_all) > 1:
            for side_labels, by_index in zip(labels, paths, strict=True):
                for index, path in by_index.items():
                    side_labels[index] = path
    return labels


def _file_names(side: Side) -> list[str | None]:
    """One warpgauge build is one program, whatever its copies are called."""
    by_build: dict[str | None, str | None] = {}
    return [
        by_build.setdefault(run.build, run.program) if run.native else run.program for run in side
    ]


def _distinguishing_paths(side: Side, program: str | None) -> dict[int, str]:
    """For each run of that name, by index: its path without the folders that all of them share."""
    folders = {
        index: PureWindowsPath(run.context["executable"]).parent.parts
        for index, run in enumerate(side)
        if run.program == program and not run.native
    }
    levels = zip(*folders.values(), strict=False)
    common = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {index: "/".join([*parts[common:], str(program)]) for index, parts in folders.items()}


def _shared(side: Side, labels: list[str | None]) -> set[str]:
    if len(set(labels) - {None}) < 2:
        return set()
    programs: dict[tuple[str | None, str, str], set[str]] = defaultdict(set)
    for run, label in zip(side, labels, strict=True):
        if label:
            for name, each in run.configurations.items():
                programs[run.gpu_name, each.benchmark, name].add(label)
    return {benchmark for (_, benchmark, _), found in programs.items() if len(found) > 1}


def _qualified(run: Run, label: str | None, shared: set[str]) -> Run:
    if not shared or not any(each.benchmark in shared for each in run.configurations.values()):
        return run
    prefix = f"{label or run.path.stem.removesuffix('.json')}/"
    configurations = [
        replace(each, name=prefix + each.name, benchmark=prefix + each.benchmark)
        if each.benchmark in shared
        else each
        for each in run.configurations.values()
    ]
    note = (
        f"Several programs have a benchmark called {some_of(sorted(shared))}. Each is judged "
        "apart, under a name that begins with its program's."
    )
    return replace(
        run, configurations={each.name: each for each in configurations}, notes=[*run.notes, note]
    )
