"""When a cost has moved. Comparisons and the history both go by these rules."""

from collections.abc import Sequence
from statistics import median

from warpgauge.model.metric import EXACT_COSTS, HOST_TIME, PEAK_MEMORY, Metric, Tolerance

# A rise of the host's time by less than this share of the GPU's shows in no application.
_NEGLIGIBLE_HOST_SHARE = 0.001


def judged_costs(launches_vary: bool) -> Sequence[Metric]:
    """A faster kernel may be repeated more often, which raises every cost but the peak."""
    return (PEAK_MEMORY,) if launches_vary else (*EXACT_COSTS, HOST_TIME)


def least_cost(metric: Metric, usual: Tolerance, includes_setup: bool, time_us: float) -> Tolerance:
    """The `usual` tolerance, widened for a row that takes this long on the GPU."""
    if metric.follows_host:
        return usual.at_least(Tolerance(absolute=_NEGLIGIBLE_HOST_SHARE * time_us))
    return usual.at_least(metric.least_with_setup) if includes_setup else usual


def sure_change(old: Sequence[float], new: Sequence[float]) -> tuple[float, float] | None:
    """The nearest values of two sides' processes, or None unless a gap lies between them.

    An autotuner or a cold cache can make one process take more of an exact cost.
    """
    if old and new and (min(new) > max(old) or max(new) < min(old)):
        return (max(old), min(new)) if new[0] > old[0] else (min(old), max(new))
    return None


def at_one_pace(host_us: list[float], controls_us: list[float]) -> list[float]:
    """A core runs up to a third slower while its twin is busy, and so does an empty launch."""
    if not controls_us or len(controls_us) != len(host_us):
        return host_us
    usual = median(controls_us)
    return [each * usual / control for each, control in zip(host_us, controls_us, strict=True)]
