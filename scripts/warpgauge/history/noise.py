"""Measures the noise in a series of log times, and takes out what machines and outliers add."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

Floats = NDArray[np.float64]

# Changes below this fraction are not reported.
SMALLEST_CHANGE = 0.01
# In standard errors. Far above the usual 2, since every run of every configuration is a candidate.
SIGNIFICANCE = 5.0

_FEWEST_SWITCHES = 3
# A machine replaces the others if less than this share of its runs fell while they were in use.
_LEAST_OVERLAP = 0.5
# The share of runs that may be outliers without counting as noise.
_RARE_SHARE = 0.06
# For standard normal values: the median of |a - b|, and the outlier size that this share exceeds.
_MEDIAN_DIFFERENCE, _HIGH_OUTLIER = 0.954, 1.86


def is_large_enough(log_change: float) -> bool:
    return bool(abs(np.expm1(log_change)) >= SMALLEST_CHANGE)


def without_machine_offsets(logs: Floats, machines: Sequence[Hashable]) -> Floats:
    """Levels machines that take turns, as in a pool of runners, by their difference at each switch.

    A machine that replaces the others is left alone, so that the change shows as a step.
    """
    levelled = logs.copy()
    done = np.zeros(len(logs), dtype=bool)
    for machine, _ in Counter(machines).most_common():
        own = np.array([other == machine for other in machines])
        rises = np.diff(levelled)
        offsets = np.concatenate([rises[done[:-1] & own[1:]], -rises[own[:-1] & done[1:]]])
        if len(offsets) >= _FEWEST_SWITCHES:
            first, last = np.flatnonzero(done)[[0, -1]]
            if own[first:last].sum() >= _LEAST_OVERLAP * own.sum():
                levelled[own] -= np.median(offsets)
        done |= own
    return levelled


def scatter(logs: Floats) -> float:
    """One run's noise, from the differences between neighbours, of which steps spoil only a few.

    Some kernels flip between two speeds from process to process. The median difference misses
    that, so the larger of the moves that last only one run count too. Needs four runs.
    """
    lone = np.sort(outlier_sizes(logs))
    high = lone[-max(1, round(_RARE_SHARE * len(lone))) - 1] / _HIGH_OUTLIER
    return float(max(np.median(np.abs(np.diff(logs))) / _MEDIAN_DIFFERENCE, high))


def outlier_sizes(logs: Floats) -> Floats:
    """How far each run lies from its two neighbours' level. A step's own runs lie near it."""
    levels: Floats = median_filter(logs, size=3, mode="mirror")
    return np.abs(logs - levels)


def without_outliers(logs: Floats) -> Floats:
    """A median of three keeps a step's edge in place. Twice, for outliers with one run between."""
    for _ in range(2):
        logs = np.pad(median_filter(logs, size=3)[1:-1], 1, mode="edge")
    return logs
