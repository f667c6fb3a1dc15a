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
# The median and the 88th percentile of |a - b|, for two standard normal values.
_MEDIAN_DIFFERENCE, _HIGH_DIFFERENCE = 0.954, 2.2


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
    that, so the largest one that is not set aside for steps counts too. Needs four runs.
    """
    differences = np.sort(np.abs(np.diff(logs)))
    set_aside = max(2, round(0.12 * len(differences)))
    high = differences[-set_aside - 1] / _HIGH_DIFFERENCE
    return float(max(np.median(differences) / _MEDIAN_DIFFERENCE, high))


def without_outliers(logs: Floats) -> Floats:
    """A median of three keeps a step's edge in place. Twice, for outliers with one run between."""
    for _ in range(2):
        logs = np.pad(median_filter(logs, size=3)[1:-1], 1, mode="edge")
    return logs
