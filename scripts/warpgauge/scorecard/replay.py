"""Resamples the recorded pool through the gate's own decisions, on a simulated clock."""

import math
import random
from collections.abc import Set
from dataclasses import replace

from warpgauge.compare import Options, Thresholds
from warpgauge.compare.schedule import Schedule
from warpgauge.gate.rounds import run_rounds
from warpgauge.results import Measurement, Run
from warpgauge.scorecard.pool import Pool
from warpgauge.scorecard.scenarios import (
    LONG_KERNEL_US,
    REFERENCE_BENCHMARKS,
    Scenario,
    Trial,
    lasts_at_least,
)

# One process: run name -> its measurement.
Process = dict[str, Measurement]


def replay(pool: Pool, scenario: Scenario, trials: int, seed: int) -> list[Trial]:
    generator = random.Random(f"{seed}/{scenario}")
    unchanged, slowed = _processes(pool, 0), _processes(pool, scenario.extra_percent)
    selection = [
        each
        for each in pool.groups[0].configurations.values()
        if each.measured and (scenario.extra_percent or each.benchmark in REFERENCE_BENCHMARKS)
    ]
    names = [each.name for each in selection]
    long_names = [each.name for each in selection if lasts_at_least(each.time_us, LONG_KERNEL_US)]
    results = []
    for index in range(trials):
        # Without replacement, and from separate halves: the sides never share a process.
        drawn = generator.sample(unchanged, len(unchanged))
        baseline, candidate = drawn[::2], drawn[1::2]
        subjects = names
        if scenario.alone and long_names:
            subjects = [long_names[index % len(long_names)]]
            candidate = [
                process | {name: other[name] for name in subjects if name in other}
                for process, other in zip(
                    candidate, generator.sample(slowed, len(slowed)), strict=False
                )
            ]
        elif scenario.extra_percent:
            baseline, candidate = drawn, generator.sample(slowed, len(slowed))
        results.append(_ReplayedGate(pool, names, baseline, candidate).run(scenario, subjects))
    return results


def _processes(pool: Pool, extra_percent: int) -> list[Process]:
    processes: dict[str, Process] = {each: {} for each in pool.process_ids(extra_percent)}
    for configuration in pool.groups[extra_percent].configurations.values():
        for measurement in configuration.measurements:
            processes[measurement.process_id][configuration.name] = measurement
    return list(processes.values())


class _ReplayedGate:
    def __init__(
        self, pool: Pool, names: list[str], baseline: list[Process], candidate: list[Process]
    ) -> None:
        self._pool, self._names = pool, names
        self._baseline, self._candidate = baseline, candidate
        self._spent_s = 0.0

    def run(self, scenario: Scenario, subjects: list[str]) -> Trial:
        percent = scenario.threshold_percent
        comparison = run_rounds(
            lambda wanted: self._measure(self._baseline, wanted),
            lambda wanted: self._measure(self._candidate, wanted),
            Options(Thresholds(None if percent is None else percent / 100)),
            Schedule("replay"),
            budget_s=None,
            elapsed_s=self._elapsed_s,
        ).comparison
        recorded = self._pool.groups[0].configurations
        verdicts = [
            (each.name, recorded[each.name].time_us, each.verdict.value)
            for each in comparison.verdicts
            if each.name in subjects
        ]
        return Trial(scenario, int(comparison.exit_code), self._spent_s, verdicts)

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
        return [Run(group.runs[0].path, group.context, configurations)]
