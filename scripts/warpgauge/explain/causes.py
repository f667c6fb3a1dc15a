"""Lists what differs between two measurements, beside their times."""

import re
from statistics import median

from warpgauge.explain.operations import operation_causes
from warpgauge.explain.residency import blocks_wait, capacity_of
from warpgauge.judge.findings import Comparison, Judgement, Verdict
from warpgauge.model.cause import Cause, Likelihood
from warpgauge.model.configuration import Configuration
from warpgauge.model.environment import LIBRARY_VERSION, differences
from warpgauge.model.metric import SPAN
from warpgauge.model.origin import Origin
from warpgauge.text import format_extent, format_time

# Of the one kernel that a row describes, most likely first. An inventory replaces them.
KERNEL_FIELDS = {
    "local_bytes": "spills and local bytes",
    "occupancy": "occupancy",
    "occupancy_limit": "occupancy limit",
    "block": "block",
    "grid": "grid",
    "registers": "registers",
    "static_shared_bytes": "static shared bytes",
    "dynamic_shared_bytes": "dynamic shared bytes",
}
# The clock is measured, so it differs a little between any two runs.
_CLOCK_TOLERANCE = 0.005
# Heavier work pulls the clock down a little, which must not hide what made the work heavier.
_SMALLEST_CLOCK_SHARE = 0.1
_BEFORE_1_9 = re.compile(r"\bv?1\.[0-8]\.")


def explain(comparison: Comparison) -> Comparison:
    """Gives the causes to every finding whose time may have changed. No verdict changes."""
    for finding, before, after in comparison.changes:
        assert finding.judgement
        finding.causes = _find_causes(before, after, finding.judgement)
    return comparison


def _find_causes(
    baseline: Configuration, candidate: Configuration, judgement: Judgement
) -> list[Cause]:
    """The one that explains most of the change first."""
    circumstances = _clock_causes(baseline, candidate, judgement)
    timers = baseline.method.untraced_timer, candidate.method.untraced_timer
    if timers[0] != timers[1]:
        circumstances.append(Cause("timer", *timers))
    if _statistic(baseline) != _statistic(candidate):
        circumstances.append(Cause("statistic", _statistic(baseline), _statistic(candidate)))
    circumstances += _environment_causes(baseline.origin, candidate.origin, candidate)
    waited_us = 0.0
    if judgement.deciding.metric is SPAN:
        span = judgement.deciding
        idle = span.baseline - judgement.baseline, span.candidate - judgement.candidate
        before, after = (format_time(max(each, 0)) for each in idle)
        waited_us = abs(idle[1] - idle[0])
        circumstances.append(
            Cause("the GPU's wait for the host", before, after, Likelihood.WAITING, waited_us)
        )
    difference_us = judgement.deciding.difference
    if judgement.metric.per_launch:
        difference_us *= baseline.time_us / judgement.baseline
    slower, faster = (candidate, baseline) if difference_us >= 0 else (baseline, candidate)
    if baseline.operations is None or candidate.operations is None:
        causes = _described_kernel_causes(baseline, candidate, slower)
    else:
        capacity = capacity_of(slower.origin)
        causes = operation_causes(
            baseline.operations, candidate.operations, difference_us, waited_us, capacity
        )
    # That no cause was found is a finding only where there is a change to explain.
    if circumstances or judgement.verdict in (Verdict.INCONCLUSIVE, Verdict.SAME):
        causes = [each for each in causes if each.likelihood is not Likelihood.UNKNOWN]
    if _disturbed(slower) * len(faster.measurements) > _disturbed(faster) * len(
        slower.measurements
    ):
        before, after = (
            f"{_disturbed(each)} of {len(each.measurements)}" for each in (baseline, candidate)
        )
        circumstances.append(Cause("throttled or contended processes", before, after))
    return sorted(causes + circumstances, key=lambda each: each.rank)


def _disturbed(configuration: Configuration) -> int:
    return sum(each.disturbed for each in configuration.measurements)


def _described_kernel_causes(
    baseline: Configuration, candidate: Configuration, slower: Configuration
) -> list[Cause]:
    before, after = baseline.details, candidate.details
    grid, block, occupancy = map(slower.details.get, ("grid", "block", "occupancy"))
    is_limited = blocks_wait(grid, block, occupancy, capacity_of(slower.origin))
    return [
        Cause(label, _format(key, before[key]), _format(key, after[key]), Likelihood.LAUNCH)
        for key, label in KERNEL_FIELDS.items()
        if before.get(key) is not None and after.get(key) is not None and before[key] != after[key]
        if is_limited or not key.startswith("occupancy")
    ]


def _clock_causes(
    baseline: Configuration, candidate: Configuration, judgement: Judgement
) -> list[Cause]:
    before, after = _clock_mhz(baseline), _clock_mhz(candidate)
    if not (before and after and abs(after - before) > _CLOCK_TOLERANCE * before):
        return []
    effect = before / after - 1
    if abs(effect) < _SMALLEST_CLOCK_SHARE * abs(judgement.change or 0):
        return []
    explains_half = bool(judgement.change and effect / judgement.change >= 0.5)
    likelihood = Likelihood.CLOCK if explains_half else Likelihood.CIRCUMSTANCE
    return [Cause("SM clock", f"{before:.0f} MHz", f"{after:.0f} MHz", likelihood)]


def _statistic(configuration: Configuration) -> str:
    """Which of a process's figures its time is. Repetitions count at their median."""
    row = configuration.details
    return str(row.get("statistic") or row.get("aggregate_name") or "median")


def _environment_causes(baseline: Origin, candidate: Origin, subject: Configuration) -> list[Cause]:
    causes = []
    before, after = baseline.program, candidate.program
    if before and after and before != after and not candidate.native:
        causes.append(Cause("program", before, after))
    if baseline.sustained_seconds != candidate.sustained_seconds:
        first, second = (f"{each.sustained_seconds:g} s" for each in (baseline, candidate))
        causes.append(Cause("sustained for", first, second))
    is_threaded = subject.details.get("threads") not in (None, 1)
    for label, values in differences(baseline.environment, candidate.environment).items():
        if label == LIBRARY_VERSION and is_threaded and _spans_thread_change(*values):
            label += " (1.9 stopped dividing times by the thread count)"
        causes.append(Cause(label, *values))
    return causes


def _spans_thread_change(*google_benchmark_versions: str) -> bool:
    return sum(bool(_BEFORE_1_9.search(each)) for each in google_benchmark_versions) == 1


def _format(key: str, value: object) -> str:
    if key == "occupancy" and isinstance(value, int | float) and 0 <= value <= 1:
        return f"{value:.0%}"
    if isinstance(value, list):
        return format_extent(value)
    return str(value)


def _clock_mhz(configuration: Configuration) -> float | None:
    clocks = [each.sm_clock_mhz for each in configuration.measurements if each.sm_clock_mhz]
    return median(clocks) if clocks else None
