"""Finds steps and slow drift in one configuration's times.

Everything works on logarithms of times, so that a change is a ratio.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import ruptures
from numpy.typing import NDArray
from scipy.ndimage import median_filter

Floats = NDArray[np.float64]

SMALLEST_CHANGE = 0.01
# One odd run is an outlier; it takes a second to make a new level.
RUNS_PER_LEVEL = 2
# Runs on each side of a step that size it. More would mistake a bend in a drift for a step.
STEP_WINDOW = 20
# In standard errors. Far above the usual 2, since every run of every configuration is a candidate.
SIGNIFICANCE = 5.0
# Keeps the penalty positive when stored times are rounded or equal.
LEAST_NOISE = 1e-4
FEWEST_RUNS_FOR_DRIFT = 8
FEWEST_CARD_SWITCHES = 3
# The median and the 88th percentile of |a - b|, for two standard normal values.
MEDIAN_DIFFERENCE, HIGH_DIFFERENCE = 0.954, 2.2


@dataclass(frozen=True)
class Step:
    index: int  # of the first run at the new level
    change: float  # 0.03 is 3% slower


@dataclass(frozen=True)
class Changes:
    steps: list[Step]
    drift: float | None  # first runs to last runs, steps aside; None when there is none


def find_changes(times: Sequence[float], cards: Sequence[str | None], noise: float = 0) -> Changes:
    """The steps and drift in positive `times`, oldest first, measured on `cards`.

    `noise` is the relative standard error of one run where known. It guards short histories, whose
    own scatter says little.
    """
    if len(times) < 2 * RUNS_PER_LEVEL:
        return Changes([], None)
    logs = _without_card_offsets(np.log(times), cards)
    sigma = max(_scatter(logs), noise, LEAST_NOISE)
    smooth = _without_outliers(logs)
    steps = _steps(smooth, sigma)
    for step in steps:
        smooth[step.index :] -= np.log1p(step.change)
    return Changes(steps, _drift(smooth, sigma))


def _without_card_offsets(logs: Floats, cards: Sequence[str | None]) -> Floats:
    """Levels cards that take turns, as in a pool of runners, by their difference at each switch.

    A card that replaces another is left alone: one switch cannot tell the card from the code.
    """
    levelled = logs.copy()
    done = np.zeros(len(logs), dtype=bool)
    for card, _ in Counter(cards).most_common():
        own = np.array([other == card for other in cards])
        rises = np.diff(levelled)
        offsets = np.concatenate([rises[done[:-1] & own[1:]], -rises[own[:-1] & done[1:]]])
        if len(offsets) >= FEWEST_CARD_SWITCHES:
            levelled[own] -= np.median(offsets)
        done |= own
    return levelled


def _scatter(logs: Floats) -> float:
    """One run's noise, from the differences between neighbours, of which steps spoil only a few.

    Some kernels flip between two speeds from process to process. The median difference misses
    that, so the largest one that is not set aside for steps counts too.
    """
    differences = np.sort(np.abs(np.diff(logs)))
    set_aside = max(2, round(0.12 * len(differences)))
    high = differences[-set_aside - 1] / HIGH_DIFFERENCE
    return float(max(np.median(differences) / MEDIAN_DIFFERENCE, high))


def _without_outliers(logs: Floats) -> Floats:
    """A median of three keeps a step's edge in place. Twice, for outliers with one run between."""
    for _ in range(2):
        logs = np.pad(median_filter(logs, size=3)[1:-1], 1, mode="edge")
    return logs


def _steps(logs: Floats, sigma: float) -> list[Step]:
    """PELT proposes boundaries; those that drift or noise explains are dropped, weakest first."""
    search = ruptures.KernelCPD(kernel="linear", min_size=RUNS_PER_LEVEL)
    ends = search.fit_predict((logs - logs.mean()) / sigma, pen=SIGNIFICANCE**2)
    edges = [0, *map(int, ends)]
    jumps = [_jump(logs, sigma, *edges[i : i + 3]) for i in range(len(edges) - 2)]
    while jumps:
        weakest = min(range(len(jumps)), key=lambda i: jumps[i].strength)
        if jumps[weakest].strength >= 1:
            break
        del edges[weakest + 1], jumps[weakest]
        for i in range(max(weakest - 1, 0), min(weakest + 1, len(jumps))):
            jumps[i] = _jump(logs, sigma, *edges[i : i + 3])
    return [Step(edge, jump.change) for edge, jump in zip(edges[1:-1], jumps, strict=True)]


@dataclass(frozen=True)
class _Jump:
    change: float
    strength: float  # 1 or more when it is both large enough and significant


def _jump(logs: Floats, sigma: float, start: int, edge: int, end: int) -> _Jump:
    """The discontinuity at `edge`, fitted together with a slope so that a ramp has none."""
    runs = np.arange(max(start, edge - STEP_WINDOW), min(end, edge + STEP_WINDOW))
    after = runs >= edge
    solver = np.linalg.pinv(np.column_stack([np.ones(len(runs)), runs - edge, after]))
    _, slope, jump = solver @ logs[runs]
    _, slope_error, jump_error = sigma * np.linalg.norm(solver, axis=1)
    significance = abs(jump) / jump_error
    if abs(slope) < 2 * slope_error:  # without a slope, the two levels give a more precise size
        jump = logs[runs[after]].mean() - logs[runs[~after]].mean()
    change = float(np.expm1(jump))
    return _Jump(change, min(abs(change) / SMALLEST_CHANGE, significance / SIGNIFICANCE))


def _drift(logs: Floats, sigma: float) -> float | None:
    if len(logs) < FEWEST_RUNS_FOR_DRIFT:
        return None
    runs = max(3, len(logs) // 10)
    shift = logs[-runs:].mean() - logs[:runs].mean()
    drift = float(np.expm1(shift))
    significant = abs(shift) >= SIGNIFICANCE * sigma * np.sqrt(2 / runs)
    return drift if significant and abs(drift) >= SMALLEST_CHANGE else None
