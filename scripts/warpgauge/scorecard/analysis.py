"""Scores whatever the other steps left in a directory. It needs no GPU."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.scorecard.live import load_live_gates, load_race_runs
from warpgauge.scorecard.pool import load_pool
from warpgauge.scorecard.replay import replay
from warpgauge.scorecard.scale import load_scale
from warpgauge.scorecard.scenarios import Trial
from warpgauge.scorecard.targets import RATE_TARGETS, Record, score


def analyze(directory: Path, trials: int, seed: int) -> Record:
    pool = load_pool(directory)
    live, races, scale = (
        load_live_gates(directory),
        load_race_runs(directory),
        load_scale(directory),
    )
    if not (pool or live or races or scale):
        raise WarpgaugeError(f"{directory}: nothing to analyze; run record, live or scale first")
    resampled: list[Trial] = []
    if pool:
        scenarios = list(dict.fromkeys(target.scenario for target in RATE_TARGETS))
        with ProcessPoolExecutor(len(scenarios)) as executor:
            for done in executor.map(partial(replay, pool, trials=trials, seed=seed), scenarios):
                resampled += done
    return {"trials": trials, "seed": seed} | score(pool, resampled, live, races, scale)
