"""Scores `warpgauge bisect` on simulated histories. It needs no GPU, and builds nothing.

    PYTHONPATH=scripts:tests/python python3 benchmarks/performance/bisect_score.py [--seed N]

The real search asks for real gates' rounds, whose processes are drawn from the 48 that were
recorded on an H100 for each configuration. Steps and further noise are put in by multiplication.
A search is right if it names just the true steps, each as narrowly as the commits that build allow.
"""

import argparse
import math
import random
from dataclasses import dataclass, replace
from statistics import fmean

from recorded import recorded_pool
from warpgauge.bisection.readings import readings_of
from warpgauge.bisection.search import Gap, search
from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.findings import Options

COMMITS, BROKEN_SHARE = 200, 0.1
# Assumed: a process that measures one configuration.
PROCESS_S = 0.3
# Below it, 3% is less than the gate's absolute tolerance.
SHORTEST_US = 2


@dataclass(frozen=True)
class Case:
    title: str
    steps: tuple[float, ...] = (0.03,)
    # Standard deviations: added to each process, and lasting for each build.
    process_noise: float = 0
    build_noise: float = 0
    # The share of gates in which one side is 3% slower throughout.
    disturbed: float = 0
    broken_in_a_row: int = 1


CASES = [
    Case("a 3% step"),
    Case("and builds that differ by 0.25%", build_noise=0.0025),
    Case("and 2% of noise between processes", process_noise=0.02),
    Case("and one gate in twenty that is wrong by 3%", disturbed=0.05),
    Case("and broken commits in runs of ten", broken_in_a_row=10),
    Case("two 3% steps", steps=(0.03, 0.03)),
]


class Side:
    def __init__(self, history, factor):
        self.history, self.factor = history, factor
        self.own = replace(history.configuration, measurements=[])

    def measure(self, names, round_number):
        history = self.history
        drawn = history.random.choice(history.configuration.measurements)
        factor = self.factor * math.exp(history.random.gauss(0, history.case.process_noise))
        values = {metric: factor * value for metric, value in drawn.values.items()}
        self.own.measurements.append(replace(drawn, values=values, round=("gate", round_number)))

    def results(self):
        return replace(self.history.group, configurations={self.own.name: self.own})


class History:
    """Commit 0 is the good one."""

    def __init__(self, case, group, configuration, generator):
        self.case, self.group, self.configuration = case, group, configuration
        self.random, self.built, self.gates = generator, {0}, 0
        run = case.broken_in_a_row
        starts = generator.sample(
            range(1, COMMITS - run + 1, run), int(COMMITS * BROKEN_SHARE / run)
        )
        self.broken = {start + each for start in starts for each in range(run)}
        self.culprits = generator.sample(range(1, COMMITS + 1), len(case.steps))
        self.factors = [
            math.exp(generator.gauss(0, case.build_noise))
            * math.prod(
                1 + s for s, at in zip(case.steps, self.culprits, strict=True) if at <= commit
            )
            for commit in range(COMMITS + 1)
        ]

    def level(self, version):
        return self.confirm(0, version)

    def confirm(self, before, after):
        self.built.add(after)
        if after in self.broken:
            return None
        self.gates += 1
        sides = [Side(self, self.factors[each]) for each in (before, after)]
        if self.random.random() < self.case.disturbed:
            self.random.choice(sides).factor *= 1.03

        def elapsed_s():
            return PROCESS_S * sum(len(side.own.measurements) for side in sides)

        comparison = run_rounds(*sides, Options(), Policy(), elapsed_s).comparison
        return next(iter(readings_of(comparison).values()))

    def find(self):
        """As the command does, it gates the ends twice, and gives up unless they differ."""
        first, total = self.level(COMMITS), self.level(COMMITS)
        if not (first.is_proven and min(first.change, total.change) >= total.threshold):
            return []
        return search(COMMITS + 1, total, self).steps

    def truth(self):
        builds = sorted(set(range(COMMITS + 1)) - self.broken)
        return sorted(
            {
                Gap(max(c for c in builds if c < at), min(c for c in builds if c >= at))
                for at in self.culprits
            }
        )


def score(case, trials, seed):
    generator, group = random.Random(f"{seed}/{case}"), recorded_pool().groups[0]
    usable = [each for each in group.configurations.values() if each.time_us >= SHORTEST_US]
    right = single = wrong = 0
    histories = [History(case, group, usable[i % len(usable)], generator) for i in range(trials)]
    for history in histories:
        steps, truth = history.find(), history.truth()
        right += steps == truth
        single += steps == truth and all(gap.after - gap.before == 1 for gap in steps)
        wrong += not set(steps) <= set(truth)
    builds, gates = fmean(len(e.built) for e in histories), fmean(e.gates for e in histories)
    print(
        f"{case.title:<45}right in {right} of {trials} ({single} as single commits), "
        f"a false step in {wrong}; {builds:.1f} builds and {gates:.1f} gates on average",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=1000, help="searches for each case")
    parser.add_argument("--case", type=int, choices=range(len(CASES)), help="default: all")
    args = parser.parse_args()
    for each in CASES if args.case is None else [CASES[args.case]]:
        score(each, args.trials, args.seed)
