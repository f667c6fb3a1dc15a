"""Resamples the kept files of harmless gates on one program, such as NVBench's. It needs no GPU.

A gate takes whole rounds, none twice. It is judged as it is, and with the recorded times of one
configuration multiplied.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from kept_rounds import Process, Replayed, load_sides, whole_rounds
from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.findings import Comparison, Options, Verdict
from warpgauge.model.metric import COSTS

FACTOR, FROM_US = 1.03, 10


def slowed(process: Process, name: str) -> Process:
    values = {k: v if k in COSTS else FACTOR * v for k, v in process[name].values.items()}
    return process | {name: replace(process[name], values=values)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dirs", type=Path, nargs="+", metavar="OUT_DIR")
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    gates = list(map(load_sides, arguments.out_dirs))
    pool = [each for sides in gates for each in whole_rounds(sides)]
    baseline, candidate = gates[0]
    names = [name for name, each in baseline.configurations.items() if each.time_us >= FROM_US]
    draw = random.Random(arguments.seed)

    def gate(slower: str | None) -> Comparison:
        before, after = zip(*draw.sample(pool, len(pool)), strict=True)
        changed = [slowed(each, slower) if slower else each for each in after]
        sides = Replayed(baseline, list(before)), Replayed(candidate, changed)
        return run_rounds(*sides, Options(), Policy(most_rounds=len(pool)), lambda: 0).comparison

    def is_flagged(name: str) -> bool:
        return any(v.name == name and v.verdict is Verdict.REGRESSION for v in gate(name).verdicts)

    trials = range(arguments.trials)
    print(f"{arguments.trials} gates each, from {len(pool)} rounds of {len(gates)} live ones")
    print(f"harmless gates that fail: {sum(gate(None).exit_code != 0 for _ in trials)}")
    flagged = sum(is_flagged(names[each % len(names)]) for each in trials)
    print(f"{FACTOR - 1:+.0%} in one of {len(names)} configurations is flagged: {flagged}")


if __name__ == "__main__":
    main()
