"""A scorecard pool from data/h100_processes.csv.

The file holds cold-cache rounds measured on an H100 80GB HBM3: 48 processes of unchanged code, and
16 each of 1% and 2% more work. For the kernel `spin`, `block` is its nominal length in µs.
"""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import synthetic
from warpgauge.formats.pooling import pool_runs
from warpgauge.formats.reading import parse_runs
from warpgauge.scorecard.pool import Costs, Pool

SIDES = {0: "same", 1: "plus1", 2: "plus2"}


def recorded_pool():
    rounds = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    with (Path(__file__).parent / "data" / "h100_processes.csv").open() as stream:
        for row in csv.DictReader(stream):
            net_us = float(row["gross_us"]) - float(row["control_us"])
            rounds[row["side"]][row["kernel"], int(row["block"])][row["process"]].append(net_us)
    groups = {}
    for extra, side in SIDES.items():
        rows = []
        for (kernel, size), processes in rounds[side].items():
            workload, tuning = ({"us": size}, {}) if kernel == "spin" else ({}, {"block": size})
            rows += synthetic.rows(list(map(fmean, processes.values())), kernel, workload, tuning)
        (groups[extra],) = pool_runs(parse_runs(synthetic.document(rows), Path(side)))
    # The file holds no wall times. These are assumed: 0.25 s to start, 0.45 s for the sweep.
    seconds = {"vector_add": 0.33, "reduce_sum": 0.33, "saxpy": 0.29, "spin": 0.28}
    return Pool(groups, Costs(whole_s=0.48, start_s=0.25, benchmark_s=seconds))
