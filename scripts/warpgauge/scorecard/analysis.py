"""Scores whatever the other steps left in a directory. It needs no GPU."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.scorecard.live import load_live_gates, load_race_runs
from warpgauge.scorecard.pool import load_pool
from warpgauge.scorecard.rates import RATES, Record, score
from warpgauge.scorecard.replay import replay
from warpgauge.scorecard.scenarios import Trial


def analyze(directory: Path, trials: int, seed: int) -> Record:
    pool = load_pool(directory)
    live, races = load_live_gates(directory), load_race_runs(directory)
    if not (pool or live or races):
        raise WarpgaugeError(f"{directory}: nothing to analyze; run record or live first")
    resampled: list[Trial] = []
    if pool:
        scenarios = list(dict.fromkeys(rate.scenario for rate in RATES))
        with ProcessPoolExecutor(len(scenarios)) as executor:
            for done in executor.map(partial(replay, pool, trials=trials, seed=seed), scenarios):
                resampled += done
    return {"trials": trials, "seed": seed} | score(pool, resampled, live, races)
