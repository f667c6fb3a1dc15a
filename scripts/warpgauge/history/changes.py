"""Finds steps and slow drift in one configuration's times.

Everything works on logarithms of times, so that a change is a ratio.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from warpgauge.history.drift import drift, steps_behind_drift
from warpgauge.history.lasting_steps import lasting_steps
from warpgauge.history.noise import (
    Floats,
    is_large_enough,
    outlier_sizes,
    scatter,
    without_machine_offsets,
)
from warpgauge.history.sudden_steps import RUNS_PER_LEVEL, sudden_steps

# Keeps the noise positive when stored times are rounded or equal.
_LEAST_NOISE = 1e-4
FEWEST_RUNS = 2 * RUNS_PER_LEVEL
# Runs on each side of a step that give its size.
_SIZING_RUNS = (12, 32)


@dataclass(frozen=True)
class Step:
    index: int  # of the first run at the new level
    change: float  # 0.03 is 3% slower


@dataclass(frozen=True)
class Changes:
    steps: list[Step]
    drift: float | None  # first runs to last runs, steps aside; None when there is none


def find_changes(times: Sequence[float], machines: Sequence[Hashable], noise: float = 0) -> Changes:
    """The steps and drift in positive `times`, oldest first, measured on `machines`.

    `noise` is the relative standard error of one run where known. It guards short histories, whose
    own scatter says little.
    """
    if len(times) < FEWEST_RUNS:
        return Changes([], None)
    logs = without_machine_offsets(np.log(times), machines)
    if not is_large_enough(np.ptp(logs)):
        return Changes([], None)
    sigma = max(scatter(logs), noise, _LEAST_NOISE)
    edges = lasting_steps(logs)
    edges = _subdivide(logs, edges, sigma, partial(sudden_steps, outliers=outlier_sizes(logs)))
    edges = _subdivide(logs, edges, sigma, steps_behind_drift)
    shifts = [_shift(before, after, sigma) for before, after in pairwise(np.split(logs, edges))]
    steps = [
        Step(edge, float(np.expm1(shift)))
        for edge, shift in zip(edges, shifts, strict=True)
        if is_large_enough(shift)
    ]
    drifted = drift(np.split(logs, [step.index for step in steps]), sigma)
    return Changes(steps, None if drifted is None else float(np.expm1(drifted)))


def _subdivide(
    logs: Floats, edges: list[int], sigma: float, find: Callable[[Floats, float], list[int]]
) -> list[int]:
    """Adds the edges that `find` sees between `edges`. A noisy stretch keeps its own noise."""
    found = list(edges)
    for start, stretch in zip([0, *edges], np.split(logs, edges), strict=True):
        if len(stretch) >= FEWEST_RUNS:
            found += [start + edge for edge in find(stretch, max(sigma, scatter(stretch)))]
    return sorted(found)


def _shift(before: Floats, after: Floats, sigma: float) -> float:
    """A step's size. More runs give it more precisely, unless they have moved to another level."""
    near, wide = (
        float(np.median(after[:runs]) - np.median(before[-runs:])) for runs in _SIZING_RUNS
    )
    return wide if abs(wide - near) <= min(sigma, abs(near) / 2) else near
