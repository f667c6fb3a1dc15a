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

from warpgauge.gate.rounds import run_rounds
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Options, Verdict
from warpgauge.judge.schedule import Schedule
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
        outcome = f"{self.slowdown:+.0%} flagged" if self.slowdown else "unchanged fails"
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
    *(Case((n, n), 0.01, slowdown=0.02) for n in (3, 5, 8)),
    *(Case((n, n), 0.005, slowdown=0.01) for n in (3, 5, 8)),
]


class Suite:
    def __init__(self, case, generator):
        self.case, self.random = case, generator
        self.noises = {
            f"kernel_{index}": generator.uniform(*case.noise)
            for index in range(case.configurations)
        }
        self.elapsed_s = 0.0

    def run(self, is_candidate, wanted=None, processes=1):
        names = [name for name in self.noises if wanted is None or name in wanted]
        self.elapsed_s += START_S + SUITE_S * len(names) / len(self.noises)
        context = {"warpgauge_schema": 1, "gpu_uuid": "GPU-simulated"}
        run = Run(path=Path("simulated"), context=context, native=True, gpu_name="Simulated")
        run.configurations = {name: Configuration(name, name, {}, {}, run) for name in names}
        for name, each in run.configurations.items():
            each.measurements = [self._process(name, is_candidate) for _ in range(processes)]
        return run

    def _process(self, name, is_candidate):
        case, generator = self.case, self.random
        is_changed = is_candidate and name == "kernel_0"
        noise = self.noises[name] * (case.candidate_noise_factor if is_candidate else 1)
        time_us = 10 * math.exp(noise * SHAPES[case.shape](generator))
        time_us *= 1 + case.slowdown * is_changed
        if case.second_state and name == "kernel_0":
            time_us *= 1 + case.second_state * generator.getrandbits(1)
        # One process in fifty meets more stalls from other work than its mean leaves out.
        stalls = generator.expovariate(0.1) if generator.random() < 0.02 else 0
        if is_changed and case.stalling:
            stalls += sum(generator.random() < case.stalling for _ in range(SAMPLES)) - SAMPLES / 32
        mean_us = time_us * generator.gauss(1, 0.01) * (1 + 4 * stalls / SAMPLES)
        return Measurement(
            str(generator.random()), {"time": time_us, "mean_time": mean_us}, Method()
        )


def is_flagged(case, generator):
    suite, options = Suite(case, generator), Options(Thresholds(case.threshold))
    if case.processes:
        runs = [suite.run(side, None, count) for side, count in enumerate(case.processes)]
        comparison = compare(*([Group(r.gpu_name, [r], r.configurations)] for r in runs), options)
    else:
        sides = [lambda wanted, side=side: [suite.run(side, wanted)] for side in (False, True)]
        schedule = Schedule("simulated")
        comparison = run_rounds(*sides, options, schedule, None, lambda: suite.elapsed_s).comparison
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
