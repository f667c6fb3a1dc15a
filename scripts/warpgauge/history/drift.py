"""Measures how far the times moved between steps, and whether they moved slowly or at once."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import trim_mean

from warpgauge.history.noise import (
    SIGNIFICANCE,
    Floats,
    is_large_enough,
    scatter,
    without_outliers,
)

_FEWEST_RUNS = 8
_FEWEST_END_RUNS = 3
# The share cut off at each side of a mean. A median would flip with a kernel that has two speeds.
_TRIMMED = 0.2
# A step may leave at most this share of what a line leaves unexplained.
_STEP_ADVANTAGE = 0.85


def drift(stretches: Sequence[Floats], sigma: float) -> float | None:
    """The change in log time from each stretch's first tenth to its last, summed; None if noise.

    The stretches lie between steps, so an error in a step's size cannot turn into a drift.
    """
    shift = variance = 0.0
    for stretch in stretches:
        if len(stretch) >= _FEWEST_RUNS:
            runs = max(_FEWEST_END_RUNS, len(stretch) // 10)
            smooth = without_outliers(stretch)
            shift += trim_mean(smooth[-runs:], _TRIMMED) - trim_mean(smooth[:runs], _TRIMMED)
            variance += 2 * max(sigma, scatter(stretch)) ** 2 / runs
    significant = abs(shift) >= SIGNIFICANCE * np.sqrt(variance)
    return shift if significant and is_large_enough(shift) else None


def steps_behind_drift(logs: Floats, sigma: float) -> list[int]:
    """Where the ends differ, and two levels fit the runs better than a line, the change is a step.

    Such a step is too small beside the noise for the runs near it to prove it.
    """
    if drift([logs], sigma) is None:
        return []
    centred = without_outliers(logs)
    centred -= centred.mean()
    runs, left = len(logs), np.arange(1, len(logs))
    # The sums of squares that a step before each run explains, and that a line does.
    by_step = np.cumsum(centred)[:-1] ** 2 * runs / (left * (runs - left))
    line = np.arange(runs) - (runs - 1) / 2
    by_line = (centred @ line) ** 2 / (line @ line)
    edge = 1 + int(np.argmax(by_step))
    left_by_step, left_by_line = centred @ centred - by_step[edge - 1], centred @ centred - by_line
    if left_by_step >= _STEP_ADVANTAGE * left_by_line:
        return []
    later = [edge + each for each in steps_behind_drift(logs[edge:], sigma)]
    return [*steps_behind_drift(logs[:edge], sigma), edge, *later]
