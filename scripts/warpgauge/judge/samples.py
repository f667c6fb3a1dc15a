"""Picks the metrics by which two configurations are judged, and the values of each."""

from collections.abc import Iterator, Sequence
from statistics import median

from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import TRACE
from warpgauge.model.metric import (
    HOST_CONTROL,
    HOST_TIME,
    LAUNCH_TIME,
    LOOP_TIME,
    METRICS,
    PEAK_MEMORY,
    TIME,
    Metric,
)

_GPU_TIMES = [each for each in METRICS if not each.is_cost]

Samples = tuple[list[float], list[float]]


def samples_of(
    before: Configuration, after: Configuration, costs: bool
) -> Iterator[tuple[Metric, Samples]]:
    """The time's come first."""
    measured = {name for each in after.measurements for name in each.values}
    for metric in _metrics(before, after, costs):
        if (metric.name in measured or metric.stand_in) and (
            samples := _samples(metric, before, after)
        ):
            yield metric, samples


def _is_judged_by_launch(*sides: Configuration) -> bool:
    """A slower kernel that is repeated for a set time takes no longer in all."""
    has_times = all(len(each.values_of(LAUNCH_TIME)) == len(each.measurements) for each in sides)
    return any(each.launches_vary for each in sides) and has_times


def _metrics(before: Configuration, after: Configuration, costs: bool) -> Sequence[Metric]:
    if _is_judged_by_launch(before, after):
        return [LAUNCH_TIME]
    if costs and (before.launches_vary or after.launches_vary):
        # A faster kernel may be repeated more often, which raises every other cost.
        return [*_GPU_TIMES, PEAK_MEMORY]
    return METRICS if costs else _GPU_TIMES


def _samples(metric: Metric, before: Configuration, after: Configuration) -> Samples | None:
    """None unless there is something to judge."""
    if metric.is_exact:
        # An autotuner or a cold cache can make a process take more, and only a sure rise counts.
        old, new = before.values_of(metric), after.values_of(metric)
        if old and new and (min(new) > max(old) or max(new) < min(old)):
            return ([max(old)], [min(new)]) if new[0] > old[0] else ([min(old)], [max(new)])
        return None
    is_traced = before.method.timer == TRACE, after.method.timer == TRACE
    if is_traced[0] != is_traced[1]:
        # Only what events read of the traced side is like the other's time.
        old, new = (
            side.values_of(LOOP_TIME if traced else TIME) or side.times_us
            for side, traced in zip((before, after), is_traced, strict=True)
        )
        return (old, new) if metric is TIME else None
    for each in filter(None, (metric, metric.stand_in)):
        old, new = before.values_of(each), after.values_of(each)
        if len(old) == len(before.measurements) and len(new) == len(after.measurements):
            return _at_one_pace(old, new, before, after) if each is HOST_TIME else (old, new)
    return None


def _at_one_pace(
    old: list[float], new: list[float], before: Configuration, after: Configuration
) -> Samples:
    """A core runs up to a third slower while its twin is busy, and so does an empty launch."""
    controls = before.values_of(HOST_CONTROL) + after.values_of(HOST_CONTROL)
    if len(controls) != len(old) + len(new):
        return old, new
    usual = median(controls)
    paced = [each * usual / control for each, control in zip(old + new, controls, strict=True)]
    return paced[: len(old)], paced[len(old) :]
