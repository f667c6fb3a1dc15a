"""How often the verdicts are wrong, on simulated processes. It needs no GPU.

PYTHONPATH=scripts python3 benchmarks/performance/verdict_rates.py [TRIALS [SEED [PATTERN]]]

No time here was measured. Each trial runs the real `compare`, or the real gate's rounds on a
simulated clock, over a suite whose noise has the stated size and shape.
"""

import math
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Options, Verdict
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import Measurement, Method
from warpgauge.model.run import Group, Run

# Assumed wall times of a process: starting CUDA, and measuring the whole suite.
START_S, SUITE_S = 0.35, 0.25
SAMPLES = 128

SHAPES = {
    "normal": lambda random: random.gauss(0, 1),
    "heavy tails": lambda random: random.gauss(0, 1) / math.sqrt(random.gammavariate(1.5, 2 / 3)),
    "skewed": lambda random: random.expovariate(1) - 1,
    "slow outliers": lambda random: random.gauss(0, 1) + 30 * (random.random() < 0.05),
}


@dataclass(frozen=True)
class Case:
    # Processes of the baseline and the candidate, or None for a gate, which picks its own.
    processes: tuple[int, int] | None
    threshold: float
    # The range of the configurations' standard deviations between processes.
    noise: tuple[float, float] = (0.001, 0.004)
    candidate_noise_factor: float = 1
    shape: str = "normal"
    # Of the first configuration alone, as is the share of launches that take five times as long.
    slowdown: float = 0
    stalling: float = 0
    # The share of the candidate's processes that have the slowdown.
    slowed_share: float = 1
    # How much slower the first configuration is in half of the processes of both sides.
    second_state: float = 0
    configurations: int = 25

    def __str__(self):
        words = [
            "gate" if self.processes is None else "{} against {}".format(*self.processes),
            f"{self.configurations} configurations",
            f"threshold {self.threshold:.1%}",
            "noise {:.1%} to {:.1%}".format(*self.noise),
            self.shape,
        ]
        if self.candidate_noise_factor != 1:
            words.append(f"candidate {self.candidate_noise_factor:g} times as noisy")
        if self.second_state:
            words.append(f"one has two states {self.second_state:.0%} apart")
        if self.stalling:
            return ", ".join([f"{self.stalling:.0%} of launches stall, flagged", *words])
        where = f" in {self.slowed_share:.0%} of processes" * (self.slowed_share < 1)
        outcome = f"{self.slowdown:+.0%}{where} flagged" if self.slowdown else "unchanged fails"
        return ", ".join([outcome, *words])


NOISY = (0.005, 0.02)
CASES = [
    *(Case(None, threshold) for threshold in (0.005, 0.01)),
    *(Case(None, 0.005, NOISY, shape=shape) for shape in SHAPES),
    Case(None, 0.005, candidate_noise_factor=4),
    *(
        Case(processes, 0.005, candidate_noise_factor=factor)
        for processes in ((2, 2), (3, 3), (5, 5), (14, 4), (4, 14), (14, 2))
        for factor in (1, 4, 10)
    ),
    *(
        Case(processes, 0.005, NOISY, shape=shape)
        for processes in ((2, 2), (3, 3), (5, 5), (14, 4), (4, 14), (14, 2))
        for shape in SHAPES
    ),
    # All at once: the side with few processes is the noisy one, and its noise is not normal.
    *(
        Case(processes, 0.005, NOISY, factor, shape)
        for processes, factor in (((14, 4), 4), ((4, 14), 0.25))
        for shape in SHAPES
    ),
    *(Case(n, 0.005, NOISY, 4, configurations=1) for n in ((3, 3), (5, 5), (14, 4))),
    *(Case(n, 0.005, second_state=gap) for n in (None, (3, 3), (5, 5)) for gap in (0.02, 0.06)),
    Case(None, 0.01, slowdown=0.02),
    Case(None, 0.005, slowdown=0.01),
    Case(None, 0.005, (0.001, 0.0025), slowdown=0.01),
    Case(None, 0.01, shape="slow outliers", slowdown=0.02),
    Case(None, 0.01, stalling=0.2),
    Case(None, 0.01, slowdown=2, slowed_share=0.5),
    Case(None, 0.01, slowdown=2, slowed_share=0.25),
    Case(None, 0.01, (0.05, 0.05), slowdown=0.1),
    *(Case((n, n), 0.01, slowdown=0.02) for n in (3, 5, 8)),
    *(Case((n, n), 0.005, slowdown=0.01) for n in (3, 5, 8)),
]


class Side:
    def __init__(self, case, generator, noises, is_candidate):
        self.case, self.random, self.noises = case, generator, noises
        self.is_candidate = is_candidate
        self.spent_s = 0.0
        self.run = run = Run(path=Path("simulated"), context={}, native=True, gpu_name="Simulated")
        run.configurations = {name: Configuration(name, name, {}, {}, run) for name in noises}

    def measure(self, names, round_number):
        names = sorted(names or self.noises)
        self.spent_s += START_S + SUITE_S * len(names) / len(self.noises)
        in_round = round_number and ("simulated", round_number)
        for name in names:
            process = Measurement("", self._values(name), Method(), "GPU-simulated", in_round)
            self.run.configurations[name].measurements.append(process)

    def results(self):
        return Group.of(self.run)

    def _values(self, name):
        case, generator = self.case, self.random
        is_changed = self.is_candidate and name == "kernel_0"
        noise = self.noises[name] * (case.candidate_noise_factor if self.is_candidate else 1)
        time_us = 10 * math.exp(noise * SHAPES[case.shape](generator))
        if is_changed and generator.random() < case.slowed_share:
            time_us *= 1 + case.slowdown
        if case.second_state and name == "kernel_0":
            time_us *= 1 + case.second_state * generator.getrandbits(1)
        # One process in fifty meets more stalls from other work than its mean leaves out.
        stalls = generator.expovariate(0.1) if generator.random() < 0.02 else 0
        if is_changed and case.stalling:
            stalls += sum(generator.random() < case.stalling for _ in range(SAMPLES)) - SAMPLES / 32
        mean_us = time_us * generator.gauss(1, 0.01) * (1 + 4 * stalls / SAMPLES)
        return {"time": time_us, "mean_time": mean_us}


def is_flagged(case, generator):
    noises = {f"kernel_{i}": generator.uniform(*case.noise) for i in range(case.configurations)}
    sides = [Side(case, generator, noises, is_candidate) for is_candidate in (False, True)]
    options = Options(Thresholds(case.threshold))
    if case.processes:
        for side, count in zip(sides, case.processes, strict=True):
            for _ in range(count):
                side.measure(None, None)
        comparison = compare(*([side.results()] for side in sides), options)
    else:
        outcome = run_rounds(*sides, options, Policy(), lambda: sum(s.spent_s for s in sides))
        comparison = outcome.comparison
    flagged = {each.name for each in comparison.verdicts if each.verdict is Verdict.REGRESSION}
    return "kernel_0" in flagged if case.slowdown or case.stalling else bool(flagged)


def rate(case, trials, seed=0):
    generator = random.Random(f"{seed}/{case}")
    return sum(is_flagged(case, generator) for _ in range(trials)) / trials


def main(trials="2000", seed="0", pattern=""):
    for case in CASES:
        if re.search(pattern, str(case)):
            print(f"{rate(case, int(trials), seed):7.2%}  {case}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
