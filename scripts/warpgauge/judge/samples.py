"""Picks the metrics by which two configurations are judged, and the values of each."""

from collections.abc import Iterator

from warpgauge.judge.costs import at_one_pace, judged_costs, sure_change
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import GPU_TIMES, HOST_CONTROL, LAUNCH_TIME, TIME, Metric

Samples = tuple[list[float], list[float]]


def samples_of(
    before: Configuration, after: Configuration, costs: bool
) -> Iterator[tuple[Metric, Samples]]:
    """The time's come first."""
    launches_vary = before.launches_vary or after.launches_vary
    if launches_vary and (samples := _of_every_process(LAUNCH_TIME, before, after)):
        # A slower kernel that is repeated for a set time takes no longer in all.
        yield LAUNCH_TIME, samples
        return
    is_one_timer = before.method.is_traced == after.method.is_traced
    if not is_one_timer:
        yield TIME, (before.untraced_times_us, after.untraced_times_us)
    first, second = before.measurements[0].values, after.measurements[0].values
    for metric in (*GPU_TIMES, *judged_costs(launches_vary)) if costs else GPU_TIMES:
        if metric.is_exact:
            # Equal first processes rule out a gap, and are the usual case.
            if metric.name in first and first[metric.name] == second.get(metric.name):
                continue
            if ends := sure_change(before.values_of(metric), after.values_of(metric)):
                yield metric, ([ends[0]], [ends[1]])
        elif is_one_timer and (samples := _of_every_process(metric, before, after)):
            yield metric, _at_one_pace(samples, before, after) if metric.is_cost else samples


def _of_every_process(
    metric: Metric, before: Configuration, after: Configuration
) -> Samples | None:
    try:
        return (
            [each.values[metric.name] for each in before.measurements],
            [each.values[metric.name] for each in after.measurements],
        )
    except KeyError:
        return _of_every_process(metric.stand_in, before, after) if metric.stand_in else None


def _at_one_pace(samples: Samples, before: Configuration, after: Configuration) -> Samples:
    old, new = samples
    paced = at_one_pace(old + new, before.values_of(HOST_CONTROL) + after.values_of(HOST_CONTROL))
    return paced[: len(old)], paced[len(old) :]
