"""Quantiles of t and chi-squared. SciPy is imported on first use, so a gate measures meanwhile."""

from functools import cache, lru_cache
from types import ModuleType

from warpgauge.memory import require_room_for_numpy

_NORMAL_DEGREES = 1e6


@cache
def load() -> ModuleType:
    require_room_for_numpy()
    import scipy.special  # scipy.stats would take a second more.

    module: ModuleType = scipy.special
    return module


@lru_cache(maxsize=4096)
def critical_value(tail: float, degrees: float) -> float:
    """The t that is exceeded with probability `tail`."""
    return -float(load().stdtrit(min(degrees, _NORMAL_DEGREES), tail))


@cache
def variance_factor(tail: float, degrees: int) -> float:
    """A true variance is more than this many times its estimate with probability `tail`."""
    return degrees / float(load().chdtri(degrees, 1 - tail))
