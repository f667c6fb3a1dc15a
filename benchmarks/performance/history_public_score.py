"""Scores `warpgauge history` on real histories, such as kokkos/kokkos-benchmark-results.

    PYTHONPATH=scripts python3 benchmarks/performance/history_public_score.py FOLDER...

Each folder is one history of result files. Its series are cut into pieces of 100 to 600 runs.
Nobody has recorded where these series truly changed, so the rules below make the labels.
To score another version of warpgauge, put its `scripts` on PYTHONPATH.
"""

import argparse
import hashlib
import math
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warpgauge.history.findings import analyse
from warpgauge.history.timeline import load_timelines

FEWEST_RUNS, MOST_RUNS = 100, 600
SIDE, PLAIN_RATIO = 12, 1.1


def half_of(name):
    """A benchmark is in one half with all its sizes and types, in every folder."""
    family = re.match(r"[^/<]*", name).group()
    return ("tuning", "held-out")[hashlib.sha256(family.encode()).digest()[0] % 2]


def pieces(timeline, half):
    for series in timeline.series.values():
        runs = len(series.samples)
        if runs >= FEWEST_RUNS and half in ("all", half_of(series.name)):
            for piece in np.array_split(np.arange(runs), math.ceil(runs / MOST_RUNS)):
                yield replace(series, samples=series.samples[piece[0] : piece[-1] + 1])


def plain_steps(logs):
    """(first, last, sign) for each place with 12 runs a side, no overlap, and medians 10% apart.

    Where a run lies between the two levels, neighbouring places qualify, and count as one.
    """
    windows = sliding_window_view(logs, SIDE)
    before, after = windows[:-SIDE], windows[SIDE:]
    apart = (after.min(1) > before.max(1)) | (after.max(1) < before.min(1))
    shift = np.median(after, axis=1) - np.median(before, axis=1)
    found = []
    for place in np.flatnonzero(apart & (abs(shift) >= math.log(PLAIN_RATIO))):
        index, sign = int(place) + SIDE, np.sign(shift[place])
        first = found.pop()[0] if found and found[-1][1] == index - 1 else index
        found.append((first, index, sign))
    return found


def is_supported(change, before, after):
    """Whether the medians of the two sides show at least half of a reported change."""
    return (np.median(after) - np.median(before)) / math.log1p(change) >= 0.5


def reported(timeline, series):
    """The steps as (index, change), and the drifts' changes."""
    trend = analyse(replace(timeline, series={series.name: series}))
    index_of = {sample.source: index for index, sample in enumerate(series.samples)}
    steps = [(index_of[step.after], step.change) for step in trend.steps]
    return steps, [drift.change for drift in trend.drifts]


def score(timeline, series, generator):
    logs = np.log([sample.time_us for sample in series.samples])
    steps, drifts = reported(timeline, series)
    plain, tenth = plain_steps(logs), len(logs) // 10
    order = generator.permutation(len(logs))
    shuffled = reported(timeline, replace(series, samples=[series.samples[i] for i in order]))
    return {
        "series": 1,
        "runs": len(logs),
        "plain steps": len(plain),
        "plain steps found, within one run": sum(
            any(first - 1 <= at <= last + 1 and change * sign > 0 for at, change in steps)
            for first, last, sign in plain
        ),
        "steps reported": len(steps),
        "false: steps that 12 runs a side do not support": sum(
            not is_supported(change, logs[max(at - SIDE, 0) : at], logs[at : at + SIDE])
            for at, change in steps
        ),
        "drifts reported": len(drifts),
        "false: drifts that the first and last tenth do not support": sum(
            not is_supported(change, logs[:tenth], logs[-tenth:]) for change in drifts
        ),
        "false: reports once the runs are shuffled": sum(map(len, shuffled)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--half", choices=["tuning", "held-out", "all"], default="held-out")
    args = parser.parse_args()
    totals, generator = Counter(), np.random.default_rng(0)
    for folder in args.folders:
        for timeline in load_timelines(folder):
            for series in pieces(timeline, args.half):
                totals.update(score(timeline, series, generator))
    for what, count in totals.items():
        print(f"{what:<60}{count:>9,}")


if __name__ == "__main__":
    main()
