"""Gives another tool's results what warpgauge's have in the file: unique names and a process."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.run import Run
from warpgauge.text import counted, some_of


def remark(run: Run, text: str, items: Sequence[str]) -> None:
    """Notes that `text` holds for these items of the file, if there are any."""
    if items:
        run.notes.append(f"{run.path}: {text}: {some_of(items)}.")


def with_suffix(configuration: Configuration, suffix: str) -> Configuration:
    """Another benchmark too, so that it joins no curve of its namesake."""
    return replace(
        configuration, name=configuration.name + suffix, benchmark=configuration.benchmark + suffix
    )


def add_configurations(run: Run, configurations: Sequence[Configuration]) -> None:
    """Keeps every one: the second of a name becomes `name #2`."""
    written = {each.name for each in configurations}
    seen: Counter[str] = Counter()
    renamed = []
    for each in configurations:
        if each.name in run.configurations:
            seen[each.name] += 1
            while f"{each.name} #{seen[each.name] + 1}" in written:
                seen[each.name] += 1
            each = with_suffix(each, f" #{seen[each.name] + 1}")
            renamed.append(each.name)
        run.configurations[each.name] = each
    remark(run, "benchmarks that share a name are numbered in order", renamed)


def mark_as_one_process(run: Run) -> None:
    """Names the process after what it measured, so that a copy of its file adds no evidence."""
    times = [(name, each.times_us) for name, each in run.configurations.items()]
    process_id = hashlib.sha256(ascii((run.context.get("date"), times)).encode()).hexdigest()
    for configuration in run.configurations.values():
        for measurement in configuration.measurements:
            measurement.process_id = process_id


def note_skips(run: Run) -> None:
    if skipped := [each for each in run.configurations.values() if each.status is Status.SKIPPED]:
        run.notes.append(
            f"{run.path}: the program skipped {counted(len(skipped), 'configuration')}. The first: "
            f"{skipped[0].name} ({skipped[0].message:.100})."
        )
