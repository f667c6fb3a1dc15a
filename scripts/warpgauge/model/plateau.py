"""The plateau of docs/results.md. It must agree with `rank` in src/sweep/ranking.cpp."""

import math

_WIDTH = 0.02
_STANDARD_ERRORS = 2


def as_good_as_best(time_us: float, error_us: float, best_us: float, best_error_us: float) -> bool:
    """The errors are the standard errors of the two means."""
    noise_us = _STANDARD_ERRORS * math.hypot(error_us, best_error_us)
    return time_us - best_us <= max(_WIDTH * best_us, noise_us)
