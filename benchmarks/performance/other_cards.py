"""Compares recordings of the suite with a baseline from another card of the same model.

Each is judged as it is, and then with one configuration's recorded times multiplied at a time.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from warpgauge.formats.loading import load_results
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Verdict
from warpgauge.model.metric import COSTS
from warpgauge.model.run import Group
from warpgauge.show.summary import headline

# The factor, and the time in µs from which a configuration is slowed by it.
SLOWDOWNS = ((1.1, 2), (1.5, 0))


def is_flagged(baseline: Group, candidate: Group, name: str, factor: float) -> bool:
    own = candidate.configurations[name]
    slower = [
        replace(m, values={k: v if k in COSTS else factor * v for k, v in m.values.items()})
        for m in own.measurements
    ]
    changed = candidate.configurations | {name: replace(own, measurements=slower)}
    verdicts = compare([baseline], [replace(candidate, configurations=changed)]).verdicts
    return any(each.name == name and each.verdict is Verdict.REGRESSION for each in verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("recordings", type=Path, nargs="+")
    arguments = parser.parse_args()
    (baseline,) = load_results(arguments.baseline)
    for path in arguments.recordings:
        (candidate,) = load_results(path)
        print(f"{path}: {headline(compare([baseline], [candidate]))}")
        for factor, from_us in SLOWDOWNS:
            names = [
                name
                for name, each in baseline.configurations.items()
                if each.measured and each.time_us >= from_us and name in candidate.configurations
            ]
            missed = [name for name in names if not is_flagged(baseline, candidate, name, factor)]
            print(f"  {factor - 1:+.0%} is flagged in {len(names) - len(missed)} of {len(names)}")
            print("".join(f"    missed: {name}\n" for name in missed), end="")


if __name__ == "__main__":
    main()
