"""Finds steps that stand far out of the noise, for which two runs at the new level are enough."""

import numpy as np
import ruptures

from warpgauge.history.noise import SIGNIFICANCE, SMALLEST_CHANGE, Floats, without_outliers

# One odd run is an outlier; it takes a second to make a new level.
RUNS_PER_LEVEL = 2
# Runs on each side of a step that test it. More would mistake a bend in a drift for a step.
_WINDOW = 20
# How often a series' outliers may be expected to line up into a level like the one in question.
_CHANCE_LEVELS = 0.01


def sudden_steps(logs: Floats, sigma: float, outliers: Floats) -> list[int]:
    """The first run of each new level, in order, where one run's noise is `sigma`.

    `outliers` is `outlier_sizes` of the whole series. PELT proposes boundaries, and those that a
    drift, the noise or the outliers explain are dropped, weakest first.
    """
    smooth = without_outliers(logs)
    search = ruptures.KernelCPD(kernel="linear", min_size=RUNS_PER_LEVEL)
    ends = search.fit_predict((smooth - smooth.mean()) / sigma, pen=SIGNIFICANCE**2)
    edges = [0, *map(int, ends)]

    def strength(i: int) -> float:
        start, edge, end = edges[i : i + 3]
        jump, jump_error = _fit_jump(smooth, sigma, start, edge, end)
        significance = abs(jump) / jump_error / SIGNIFICANCE
        size = abs(np.expm1(jump)) / SMALLEST_CHANGE
        old, new = np.median(smooth[start:edge][-_WINDOW:]), np.median(smooth[edge:end][:_WINDOW])
        rises = (logs[start:end] - (old + new) / 2) * np.sign(jump)
        # The shorter level's length, in which a run that lies at the other level counts against it.
        runs = min(-np.sign(rises[: edge - start]).sum(), np.sign(rises[edge - start :]).sum())
        return float(min(significance, size, runs / _runs_needed(outliers, jump)))

    strengths = [strength(i) for i in range(len(edges) - 2)]
    while strengths and min(strengths) < 1:
        weakest = int(np.argmin(strengths))
        del edges[weakest + 1], strengths[weakest]
        for i in range(max(weakest - 1, 0), min(weakest + 1, len(strengths))):
            strengths[i] = strength(i)
    return edges[1:-1]


def _runs_needed(outliers: Floats, jump: float) -> float:
    """Where one run in twenty is an outlier of this size, two in a row are nothing new."""
    rate = np.mean(outliers >= abs(jump) / 2)
    if rate in (0, 1):
        return np.inf if rate else RUNS_PER_LEVEL
    return float(max(RUNS_PER_LEVEL, np.log(_CHANCE_LEVELS / len(outliers)) / np.log(rate)))


def _fit_jump(logs: Floats, sigma: float, start: int, edge: int, end: int) -> tuple[float, float]:
    """The discontinuity at `edge` and its standard error, fitted with a slope: a ramp has none."""
    runs = np.arange(max(start, edge - _WINDOW), min(end, edge + _WINDOW))
    after = runs >= edge
    solver = np.linalg.pinv(np.column_stack([np.ones(len(runs)), runs - edge, after]))
    return float(solver[2] @ logs[runs]), float(sigma * np.linalg.norm(solver[2]))
