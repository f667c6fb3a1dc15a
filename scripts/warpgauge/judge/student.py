"""Student's t distribution. SciPy is imported on first use, so a gate can measure meanwhile."""

from functools import cache, lru_cache
from types import ModuleType

from warpgauge.memory import require_room_for_numpy


@cache
def load() -> ModuleType:
    require_room_for_numpy()
    import scipy.special  # scipy.stats would take a second more.

    module: ModuleType = scipy.special
    return module


def upper_tail(t: float, degrees: float) -> float:
    return float(load().stdtr(degrees, -t))


@lru_cache(maxsize=4096)
def critical_value(tail: float, degrees: float) -> float:
    """The t that is exceeded with probability `tail`."""
    return -float(load().stdtrit(degrees, tail))
