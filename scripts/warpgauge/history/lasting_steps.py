"""Finds steps that many runs on each side confirm, by the order of the runs' times alone.

A rank test assumes nothing about the noise, so outliers and noisy spells neither make a step nor
hide one. It needs about a dozen runs a side; `sudden_steps` finds what has fewer.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import mannwhitneyu

from warpgauge.history.noise import Floats, is_large_enough

# Runs on each side. The short window separates close steps; the long one sees through more noise.
_WINDOWS = (12, 32)
# The chance that unchanged code passes the test at one place. Twelve runs that are all slower
# than the twelve before them have a chance of 0.7 in a million.
_CHANCE = 2e-6
# No split with fewer standard errors passes, so the exact test is spared.
_LEAST_SCORE = 3.5
# The share of a change that the runs nearest to it must show, and that a slope may explain.
_LEAST_NEAR_SHARE, _MOST_SLOPE_SHARE = 0.6, 0.15
_NEAR_RUNS = _WINDOWS[0]
_SLOPE_RUNS = 48
# How far an outlier lies from the middle of a step, in multiples of the step's size.
_OUTLIER_STEPS = 3


def lasting_steps(logs: Floats) -> list[int]:
    """The first run of each new level, in order."""
    edges: list[int] = []
    jumps = np.abs(np.diff(logs, prepend=logs[0]))
    for window in _WINDOWS:
        scores = np.abs(_rank_scores(logs, window))
        places = np.flatnonzero(scores >= _LEAST_SCORE)
        for place in sorted(map(int, places), key=lambda at: (-scores[at], -jumps[at])):
            # A window does not reach over a step that is already known.
            start = max([0, *(edge for edge in edges if edge <= place)])
            end = min([len(logs), *(edge for edge in edges if edge > place)])
            if _is_step(logs[start:end], place - start, window):
                edges.append(start + _best_split(logs[start:end], place - start, window))
    return sorted(edges)


def _rank_scores(logs: Floats, window: int) -> Floats:
    """For a step at each run, the Mann-Whitney statistic in standard errors."""
    padded = np.pad(logs, window, constant_values=np.nan)
    windows = sliding_window_view(padded, window)
    before, after = windows[: len(logs), :, None], windows[window:-1, None, :]
    balance = (after > before).sum(axis=(1, 2)) - (after < before).sum(axis=(1, 2))
    runs = np.arange(len(logs))
    left, right = np.minimum(runs, window), np.minimum(len(logs) - runs, window)
    scores: Floats = balance / np.sqrt(np.maximum(left * right * (left + right + 1) / 3, 1))
    return scores


def _is_step(logs: Floats, edge: int, window: int) -> bool:
    before, after = _sides(logs, edge, window)
    if min(len(before), len(after)) < 2:
        return False
    shift = np.median(after) - np.median(before)
    if not is_large_enough(shift):
        return False
    near = np.median(after[:_NEAR_RUNS]) - np.median(before[-_NEAR_RUNS:])
    if near / shift < _LEAST_NEAR_SHARE or not is_large_enough(near):
        return False
    # A steady drift also puts every later run above every earlier one.
    slope = _slope_beside(logs, edge)
    if slope * (len(before) + len(after)) / 2 / shift > _MOST_SLOPE_SHARE:
        before, after = _sides(logs - slope * np.arange(len(logs)), edge, window)
    return _differ(before, after, shift) or _differ(*_near_either_level(before, after), shift)


def _sides(logs: Floats, edge: int, window: int) -> tuple[Floats, Floats]:
    return logs[max(edge - window, 0) : edge], logs[edge : edge + window]


def _near_either_level(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """Both sides without the runs that lie far beyond both levels, and so speak for neither."""
    old, new = np.median(before), np.median(after)
    middle, reach = (old + new) / 2, _OUTLIER_STEPS * abs(new - old)
    return before[abs(before - middle) <= reach], after[abs(after - middle) <= reach]


def _differ(before: Floats, after: Floats, direction: float) -> bool:
    if min(len(before), len(after)) < 2:
        return False
    test = mannwhitneyu(
        after,
        before,
        alternative="greater" if direction > 0 else "less",
        method="exact" if min(len(before), len(after)) <= _WINDOWS[0] else "asymptotic",
    )
    return bool(2 * test.pvalue <= _CHANCE)


def _slope_beside(logs: Floats, edge: int) -> float:
    """The median slope between any two runs of one side, which leaves the edge itself out."""
    slopes = []
    for side in _sides(logs, edge, _SLOPE_RUNS):
        earlier, later = np.triu_indices(len(side), 1)
        slopes.append((side[later] - side[earlier]) / (later - earlier))
    return float(np.median(np.concatenate(slopes)))


def _best_split(logs: Floats, edge: int, window: int) -> int:
    """Moves the edge to where the runs lie nearest to their levels.

    Their order proves a change but cannot place it: it takes a small step for the large one nearby.
    """
    before, after = _sides(logs, edge, window)
    runs = np.concatenate([before, after])
    cost = np.cumsum(np.abs(runs - np.median(before)) - np.abs(runs - np.median(after)))
    return edge - len(before) + 2 + int(np.argmin(cost[1:-2]))
