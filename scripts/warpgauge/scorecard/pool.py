"""A recorded pool of processes, and the slowdowns that it measured."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Annotated, TypeVar

from msgspec import Meta

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.formats.loading import load_results
from warpgauge.formats.reading import read_document
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Group
from warpgauge.scorecard import scenarios
from warpgauge.scorecard.scenarios import Change, Scenario

# Of each program: enough for a gate of six rounds.
MIN_PROCESSES = 6
# A slowdown counts as the one that was asked for from this share of it, and up to this one.
_SLOWDOWN_RANGE = (0.95, 2.0)

_Seconds = Annotated[float, Meta(gt=0)]
_Record = TypeVar("_Record")


@dataclass
class Costs:
    """Wall seconds of one process: for everything, for next to nothing, and for each benchmark."""

    whole_s: _Seconds
    start_s: _Seconds
    benchmark_s: dict[str, _Seconds]

    def of(self, benchmarks: set[str]) -> float:
        """Charges a whole benchmark for any part of it, so a replay gets no more rounds than
        a live gate would."""
        work_s = sum(max(self.benchmark_s[each] - self.start_s, 0) for each in benchmarks)
        return min(self.start_s + work_s, self.whole_s)


@dataclass
class Subject:
    """A kernel to change, and where its changed times are."""

    configuration: Configuration
    program: str | None = None
    group: Group | None = None
    slowdown: float | None = None


@dataclass
class Pool:
    # By percent of extra work.
    groups: dict[int, Group]
    costs: Costs
    edits: list[Group] = field(default_factory=list)
    faulty: Group | None = None

    @property
    def unchanged(self) -> list[Group]:
        return [self.groups[0], *self.edits]

    @property
    def configurations(self) -> list[Configuration]:
        return [each for each in self.groups[0].configurations.values() if each.measured]

    def build_times_us(self, name: str) -> list[float]:
        """One for each build of unchanged code."""
        return [group.configurations[name].time_us for group in self.unchanged]

    def subjects(self, scenario: Scenario) -> list[Subject]:
        if scenario.change is Change.STALL:
            stalling = self.faulty.configurations.values() if self.faulty else ()
            return [Subject(each, scenarios.FAULTY, self.faulty) for each in stalling]
        long_enough = [each for each in self.configurations if each.time_us >= scenario.from_us]
        if scenario.change is Change.SCALED_TIMES:
            return [Subject(each, slowdown=scenario.slowdown_percent / 100) for each in long_enough]
        slowed = (self._slowed(each, scenario.slowdown_percent / 100) for each in long_enough)
        return list(filter(None, slowed))

    def _slowed(self, configuration: Configuration, wanted: float) -> Subject | None:
        """By the least extra work that measured as enough: N% more work is often less time."""
        usual_us = fmean(self.build_times_us(configuration.name))
        low, high = (share * wanted for share in _SLOWDOWN_RANGE)
        for percent, group in sorted(self.groups.items())[1:]:
            slowdown = group.configurations[configuration.name].time_us / usual_us - 1
            if low <= slowdown <= high:
                return Subject(configuration, scenarios.extra_program(percent), group, slowdown)
        return None


def process_ids(group: Group) -> list[str]:
    configurations = group.configurations.values()
    return list(dict.fromkeys(m.process_id for c in configurations for m in c.measurements))


def load_pool(directory: Path) -> Pool | None:
    """None if nothing was recorded there."""
    if not (directory / "costs.json").exists():
        return None

    def load(program: str) -> Group | None:
        path = directory / f"{program}.json"
        if not path.exists() and program != scenarios.extra_program(0):
            return None
        group = load_results(path)[0]
        if len(process_ids(group)) < MIN_PROCESSES:
            raise WarpgaugeError(f"{path}: fewer than {MIN_PROCESSES} processes")
        return group

    groups = {n: group for n in scenarios.EXTRA_WORK if (group := load(scenarios.extra_program(n)))}
    edits = list(filter(None, map(load, scenarios.HARMLESS_EDITS)))
    costs = _load_costs(directory / "costs.json", groups[0])
    return Pool(groups, costs, edits, load(scenarios.FAULTY))


def _load_costs(path: Path, group: Group) -> Costs:
    costs = read_record(path, Costs)
    for each in group.configurations.values():
        if each.measured and each.benchmark not in costs.benchmark_s:
            raise WarpgaugeError(f"{path}: has no time for {each.benchmark}")
    return costs


def read_record(path: Path, kind: type[_Record]) -> _Record:
    """One of the scorecard's own files."""
    try:
        return fields.declared(read_document(path), kind)
    except fields.FormatError as error:
        raise WarpgaugeError(f"{path}: {error}") from error
