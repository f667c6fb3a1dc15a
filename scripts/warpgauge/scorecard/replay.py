"""Resamples the recorded pool through the gate's own decisions, on a simulated clock."""

import math
import random
from collections.abc import Set
from dataclasses import replace

from warpgauge.gate.rounds import run_rounds
from warpgauge.judge.findings import Options, Verdict
from warpgauge.judge.schedule import Schedule
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.measurement import Measurement
from warpgauge.model.run import Group, Run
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
    return replace(measurement, values={k: factor * v for k, v in measurement.values.items()})


class _ReplayedGate:
    def __init__(
        self, pool: Pool, suite: str, baseline: list[Process], candidate: list[Process]
    ) -> None:
        self._pool, self._suite = pool, suite
        self._names = [
            each.name for each in pool.configurations if suite_of(each.benchmark) == suite
        ]
        self._baseline, self._candidate = baseline, candidate
        self._spent_s = 0.0

    def run(self, scenario: Scenario, subject: Subject | None) -> Trial:
        percent = scenario.threshold_percent
        comparison = run_rounds(
            lambda wanted: self._measure(self._baseline, wanted),
            lambda wanted: self._measure(self._candidate, wanted),
            Options(Thresholds(None if percent is None else percent / 100)),
            Schedule("replay"),
            budget_s=None,
            elapsed_s=self._elapsed_s,
            find_untouched=lambda: self._find_untouched(subject),
        ).comparison
        regressed = [
            each.name for each in comparison.verdicts if each.verdict is Verdict.REGRESSION
        ]
        trial = Trial(scenario, self._suite, int(comparison.exit_code), self._spent_s, regressed)
        if subject:
            trial.subject, trial.slowdown = subject.configuration.name, subject.slowdown
        return trial

    def _find_untouched(self, subject: Subject | None) -> set[str]:
        """Assumes the worst: a harmless edit seems to touch every kernel, and a slowdown none."""
        self._spent_s += 2 * self._pool.costs.start_s
        return set(self._names) if subject else set()

    def _elapsed_s(self) -> float:
        # When a side has used up its processes, the gate must stop as if out of time.
        return self._spent_s if self._baseline and self._candidate else math.inf

    def _measure(self, processes: list[Process], wanted: Set[str] | None) -> list[Run]:
        process = processes.pop()
        group = self._pool.groups[0]
        configurations = {
            name: replace(group.configurations[name], measurements=[process[name]])
            for name in self._names
            if name in process and (wanted is None or name in wanted)
        }
        self._spent_s += self._pool.costs.of({each.benchmark for each in configurations.values()})
        return [replace(group.runs[0], configurations=configurations)]
