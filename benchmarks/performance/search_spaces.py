"""Replays the tuner's search, and Kernel Tuner's strategies, on spaces that were measured in full.

    python3 benchmarks/performance/search_spaces.py BENCHMARK_HUB
    python3 benchmarks/performance/search_spaces.py BENCHMARK_HUB warpgauge pso --seeds 20

BENCHMARK_HUB is a checkout of github.com/AutoTuningAssociation/benchmark_hub. `warpgauge` needs
the built target search_replay. Any other name is a strategy of Kernel Tuner 1.5, which runs with
its default options in Kernel Tuner's simulation mode.

Every strategy may try the same number of distinct configurations. One that fails counts, and one
that the restrictions rule out does not. A run's score is the optimum's time over the best found.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import tempfile
import warnings
from itertools import product
from pathlib import Path
from statistics import fmean, variance

import numpy as np

BUILD = Path(os.environ.get("WARPGAUGE_BUILD_DIR", Path(__file__).parents[2] / "build"))
NEAR = 1 / 1.02

_NEWER_GPUS = ("A100", "A4000", "A6000", "MI250X", "W6600", "W7800")
_OLDER_GPUS = ("RTX_2080_Ti", "RTX_3060_laptop", "RTX_3090", "RTX_Titan")
_OLDER = "currently_unused/cachefiles/KernelTuner data"
SPACES = [
    *(f"cachefiles/convolution_milo/{gpu}" for gpu in _NEWER_GPUS),
    *(f"cachefiles/dedispersion_milo/{gpu}" for gpu in _NEWER_GPUS),
    *(
        f"{_OLDER}/{kernel}/{gpu}"
        for kernel in ("convolution", "gemm", "pnpoly")
        for gpu in _OLDER_GPUS
    ),
]
# The search's settings are chosen on the first half alone. Never choose them on the second.
HALVES = {"development": SPACES[0::2], "held-out": SPACES[1::2]}


def read_space(path):
    """A Kernel Tuner cache file, without what no strategy reads."""
    with gzip.open(path) as stream:
        space = json.load(stream)
    kept = [*space["tune_params"], "time"]
    space["cache"] = {
        key: {name: entry[name] for name in kept} for key, entry in space["cache"].items()
    }
    return space


def warpgauge_times(cache_file, evaluations, seeds):
    command = [BUILD / "tests/search_replay", cache_file, str(evaluations), str(seeds)]
    return list(map(float, subprocess.check_output(command).split()))


def kernel_tuner_times(cache_file, space, strategies, evaluations, seeds):
    """Strategy -> the best time that each seed found."""
    from kernel_tuner import interface, tune_kernel, util

    best_times = {strategy: [] for strategy in strategies}

    class EveryRun:
        """A user's strategy to Kernel Tuner, so that all runs share one costly set-up."""

        def tune(self, searchspace, runner, options):
            for strategy, seed in product(strategies, range(seeds)):
                random.seed(seed)
                np.random.seed(seed)
                tried = runner.visited_results
                tried.clear()
                # Some strategies write to their options.
                options.strategy_options = interface.Options(max_fevals=evaluations)
                options["budget"] = util.TuningBudget(None, evaluations)
                interface.strategy_map[strategy].tune(searchspace, runner, options)
                best_times[strategy].append(best_time(space["cache"][key] for key in tried))

    def allowed(configuration):
        return ",".join(str(configuration[name]) for name in space["tune_params"]) in space["cache"]

    tune_kernel(
        space["kernel_name"],
        f"__global__ void {space['kernel_name']}() {{}}",
        space["problem_size"],
        [],
        space["tune_params"],
        restrictions=allowed,
        strategy=EveryRun(),
        strategy_options={"max_fevals": evaluations},
        cache=cache_file,
        simulation_mode=True,
        quiet=True,
    )
    return best_times


def best_time(entries):
    """A failure has text for its time."""
    times = (entry["time"] for entry in entries)
    return min((time for time in times if not isinstance(time, str)), default=float("inf"))


def scores_on(path, strategies, evaluations, seeds):
    """Strategy -> one score for each seed."""
    space = read_space(path)
    optimum = best_time(space["cache"].values())
    times = {}
    with tempfile.TemporaryDirectory() as directory:
        cache_file = Path(directory) / "space.json"
        cache_file.write_text(json.dumps(space))
        if "warpgauge" in strategies:
            times["warpgauge"] = warpgauge_times(cache_file, evaluations, seeds)
        if theirs := [strategy for strategy in strategies if strategy != "warpgauge"]:
            times |= kernel_tuner_times(cache_file, space, theirs, evaluations, seeds)
    return {strategy: [optimum / time for time in times[strategy]] for strategy in strategies}


def summary(scores_by_space):
    """The standard error is that of the seeds, on these very spaces."""
    everything = [score for scores in scores_by_space for score in scores]
    error = (fmean(map(variance, scores_by_space)) / len(everything)) ** 0.5
    near = fmean(score >= NEAR for score in everything)
    return f"{100 * fmean(everything):5.1f} ± {100 * error:.1f}%, {near:4.0%} within 2%"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("hub", metavar="BENCHMARK_HUB", type=Path)
    parser.add_argument("strategies", nargs="*", default=["warpgauge"])
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--evaluations", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=100)
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    results = []
    for name in HALVES[args.half]:
        path = args.hub / f"{name}.json.gz"
        results.append(scores_on(path, args.strategies, args.evaluations, args.seeds))
        for strategy, scores in results[-1].items():
            label = f"{path.parent.name}/{Path(name).name}"
            print(f"{label:30}{strategy:24}{summary([scores])}", flush=True)
    for strategy in args.strategies:
        print(f"{'all':30}{strategy:24}{summary([each[strategy] for each in results])}")


if __name__ == "__main__":
    main()
