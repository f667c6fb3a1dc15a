"""The gate's error rates on the committed H100 processes, by resampling. It needs no GPU.

PYTHONPATH=scripts:tests/python python3 benchmarks/performance/gate_rates.py [TRIALS]

The statistics were tuned on these processes; `warpgauge scorecard` records fresh ones.
"""

import sys

from recorded import recorded_pool
from warpgauge.scorecard.replay import replay
from warpgauge.scorecard.targets import RATE_TARGETS


def main(trials=2000):
    pool = recorded_pool()
    targets = [each for each in RATE_TARGETS if each.scenario.extra_percent in pool.groups]
    for scenario in dict.fromkeys(target.scenario for target in targets):
        results = replay(pool, scenario, trials, seed=0)
        for target in targets:
            if counted := target.count(results):
                print(f"{target.title}: {counted['rate']:.2%} of {counted['of']:,}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
