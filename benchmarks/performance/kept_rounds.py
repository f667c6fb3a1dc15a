"""Takes the rounds out of a gate's kept files, so that other gates can be drawn from them."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from warpgauge.formats.loading import load_results
from warpgauge.model.measurement import Measurement
from warpgauge.model.run import Group

# By run name.
Process = dict[str, Measurement]


def load_sides(out_dir: Path) -> list[Group]:
    return [load_results(out_dir / side)[0] for side in ("baseline", "candidate")]


def whole_rounds(sides: list[Group]) -> list[tuple[Process, ...]]:
    """Those that measured every configuration."""
    return list(zip(*map(_processes_of, sides), strict=False))


class Replayed:
    """One side of a gate, whose processes were drawn beforehand."""

    def __init__(self, recorded: Group, processes: list[Process]) -> None:
        empty = {
            name: replace(each, measurements=[]) for name, each in recorded.configurations.items()
        }
        self._group, self._processes = replace(recorded, configurations=empty), processes

    def measure(self, names: Set[str] | None, round_number: int) -> None:
        for name, each in self._processes[round_number - 1].items():
            if names is None or name in names:
                own = replace(each, round=("resampled", round_number))
                self._group.configurations[name].measurements.append(own)

    def results(self) -> Group:
        return self._group


def _processes_of(side: Group) -> list[Process]:
    by_round: dict[object, Process] = defaultdict(dict)
    for name, configuration in side.configurations.items():
        for each in configuration.measurements:
            by_round[each.round][name] = each
    return [each for each in by_round.values() if len(each) == len(side.configurations)]
