"""Scores the history's step finder on 100-run histories with an H100's recorded noise.

    PYTHONPATH=scripts:tests/python python3 benchmarks/performance/history_score.py [--seed N]

Each run draws its processes from the 48 recorded processes of unchanged code. Steps, drift and the
differences between cards are then put in by multiplication.
"""

import argparse
from collections import Counter

import numpy as np

from recorded import recorded_pool
from warpgauge.history.changes import find_changes

RUNS, STEP, DRIFT, LONG_US = 100, 0.03, 0.05, 30
SMALL_STEP, SHORT_LEVELS = 0.015, 20
CARD_RATIOS = np.array([1, 1.009, 0.995])


def _raised(first, change):
    return np.where(np.arange(RUNS) >= first, 1 + change, 1)


def score(processes, trials, seed=0):
    """Outcome -> (histories with it, histories tried)."""
    generator = np.random.default_rng(seed)
    hits, tried = Counter(), Counter()

    def tally(outcome, happened):
        hits[outcome] += bool(happened)
        tried[outcome] += 1

    for configuration in recorded_pool().groups[0].configurations.values():
        for _ in range(trials):
            drawn = generator.choice(configuration.times_us, (RUNS, processes))
            times = drawn.mean(axis=1)
            errors = drawn.std(axis=1, ddof=1) / times / processes**0.5 if processes > 1 else 0
            noise = float(np.median(errors))
            first = generator.integers(2, RUNS - 1)
            step = _raised(first, STEP)
            pool = generator.integers(len(CARD_RATIOS), size=RUNS)
            for where, cards in (("one card", np.zeros(RUNS, int)), ("three cards", pool)):
                level, names = times * CARD_RATIOS[cards], list(map(str, cards))
                found = find_changes(level, names, noise)
                tally(f"{where}, unchanged: anything reported", found.steps or found.drift)
                if configuration.time_us < LONG_US:
                    continue
                steps = find_changes(level * step, names, noise).steps
                located = len(steps) == 1 and abs(steps[0].index - first) <= 1
                tally(f"{where}, 3% step: located within one run", located)
                found = find_changes(level * np.linspace(1, 1 + DRIFT, RUNS), names, noise)
                tally(f"{where}, 5% drift: drift and no step", found.drift and not found.steps)
            if configuration.time_us < LONG_US:
                continue
            one_card = [None] * RUNS
            large = generator.integers(15, RUNS - 15)
            level = times * _raised(large - 2, SMALL_STEP) * _raised(large, 0.04)
            steps = find_changes(level, one_card, noise).steps
            blamed = steps and max(steps, key=lambda each: each.change).index == large
            tally("4% step two runs after a 1.5% one: located exactly", blamed)
            lengths = 2 + generator.multinomial(
                RUNS - 2 * SHORT_LEVELS, [1 / SHORT_LEVELS] * SHORT_LEVELS
            )
            level = times * np.repeat(1 + STEP * generator.integers(3, size=SHORT_LEVELS), lengths)
            tally("short levels: no drift", not find_changes(level, one_card, noise).drift)
    return {outcome: (hits[outcome], tried[outcome]) for outcome in sorted(tried)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=100, help="histories for each configuration")
    args = parser.parse_args()
    for processes in (5, 1):
        print(f"Processes per run: {processes}")
        for outcome, (count, total) in score(processes, args.trials, args.seed).items():
            print(f"  {outcome:<55}{count:>5} of {total}")
