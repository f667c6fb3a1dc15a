"""Resamples the recorded pool through the gate's own decisions, on a simulated clock."""

import random
from collections.abc import Set
from dataclasses import replace

from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.findings import Options
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.measurement import Measurement
from warpgauge.model.metric import COSTS
from warpgauge.model.run import Group
from warpgauge.scorecard.pool import Pool, Subject, process_ids
from warpgauge.scorecard.scenarios import Change, Scenario, Trial, suite_of

# One process: run name -> its measurement.
Process = dict[str, Measurement]


def replay(pool: Pool, scenario: Scenario, trials: int, seed: int) -> list[Trial]:
    """The suites take turns, or else the kernels that the scenario changes."""
    generator = random.Random(f"{seed}/{scenario}")
    builds = list(map(_processes, pool.unchanged))
    suites = sorted({suite_of(each.benchmark) for each in pool.configurations})
    subjects = [] if scenario.change is Change.NOTHING else pool.subjects(scenario)
    if scenario.change is not Change.NOTHING and not subjects:
        return []
    results = []
    for index in range(trials):
        baseline, candidate = _draw_sides(builds, generator)
        subject = subjects[index % len(subjects)] if subjects else None
        if subject:
            candidate = _changed(candidate, subject, generator)
        suite = (
            suite_of(subject.configuration.benchmark) if subject else suites[index % len(suites)]
        )
        results.append(_ReplayedGate(pool, suite, baseline, candidate).run(scenario, subject))
    return results


def _processes(group: Group) -> list[Process]:
    processes: dict[str, Process] = {each: {} for each in process_ids(group)}
    for configuration in group.configurations.values():
        for measurement in configuration.measurements:
            processes[measurement.process_id][configuration.name] = measurement
    return list(processes.values())


def _draw_sides(
    builds: list[list[Process]], generator: random.Random
) -> tuple[list[Process], list[Process]]:
    """Two different builds, or the halves of the only one: the sides never share a process."""
    drawn = [
        generator.sample(each, len(each)) for each in generator.sample(builds, min(len(builds), 2))
    ]
    return (drawn[0], drawn[1]) if len(drawn) == 2 else (drawn[0][::2], drawn[0][1::2])


def _changed(processes: list[Process], subject: Subject, generator: random.Random) -> list[Process]:
    name = subject.configuration.name
    if subject.group:
        recorded = subject.group.configurations[name].measurements
        changed = generator.sample(recorded, len(recorded))
    else:
        changed = [_scaled(process[name], 1 + (subject.slowdown or 0)) for process in processes]
    return [process | {name: own} for process, own in zip(processes, changed, strict=False)]


def _scaled(measurement: Measurement, factor: float) -> Measurement:
    times = {k: factor * v for k, v in measurement.values.items() if k not in COSTS}
    return replace(measurement, values=measurement.values | times)


class _ReplayedGate:
    def __init__(self, pool: Pool, suite: str, *sides: list[Process]) -> None:
        self._pool, self._suite = pool, suite
        self._names = {c.name for c in pool.configurations if suite_of(c.benchmark) == suite}
        self._sides = [_ReplayedSide(pool, self._names, each) for each in sides]
        # When a side has used up its processes, the gate must stop as if out of time.
        self._policy = Policy(most_rounds=min(map(len, sides)))

    def run(self, scenario: Scenario, subject: Subject | None) -> Trial:
        percent = scenario.threshold_percent
        options = Options(Thresholds(None if percent is None else percent / 100))
        baseline, candidate = self._sides
        # The worst case for a large suite: a harmless edit touches every kernel, a slowdown none.
        untouched = self._names if subject else set()
        comparison = run_rounds(
            baseline, candidate, options, self._policy, self._elapsed_s, lambda: untouched
        ).comparison
        verdicts = {each.name: each.verdict.value for each in comparison.verdicts}
        trial = Trial.of(scenario, self._suite, comparison.exit_code, self._elapsed_s(), verdicts)
        if subject:
            trial.subject, trial.slowdown = subject.configuration.name, subject.slowdown
        return trial

    def _elapsed_s(self) -> float:
        return sum(side.spent_s for side in self._sides)


class _ReplayedSide:
    def __init__(self, pool: Pool, names: Set[str], processes: list[Process]) -> None:
        self._costs, self._processes = pool.costs, processes
        recorded = pool.groups[0]
        configurations = {
            name: replace(each, measurements=[])
            for name, each in recorded.configurations.items()
            if name in names
        }
        self._group = replace(recorded, configurations=configurations)
        self.spent_s = 0.0

    def measure(self, names: Set[str] | None, round_number: int) -> None:
        process, configurations = self._processes.pop(), self._group.configurations
        measured = [configurations[name] for name in names or configurations if name in process]
        for each in measured:
            each.measurements.append(replace(process[each.name], round=("replay", round_number)))
        self.spent_s += self._costs.of({each.benchmark for each in measured})

    def results(self) -> Group:
        return self._group
