"""Lists what differs between two measurements, beside their times."""

import re
from statistics import median

from warpgauge.compare.model import Cause
from warpgauge.compare.pairing import Pair
from warpgauge.results import Configuration, Run
from warpgauge.results.environment import LIBRARY_VERSION, differences

KERNEL_FIELDS = {
    "registers": "registers",
    "local_bytes": "spills and local bytes",
    "static_shared_bytes": "static shared bytes",
    "dynamic_shared_bytes": "dynamic shared bytes",
    "occupancy": "occupancy",
    "occupancy_limit": "occupancy limit",
    "grid": "grid",
    "block": "block",
}
# The clock is measured, so it differs a little between any two runs.
_CLOCK_TOLERANCE = 0.005
_BEFORE_1_9 = re.compile(r"\bv?1\.[0-8]\.")


def find_causes(pair: Pair, baseline: Configuration, candidate: Configuration) -> list[Cause]:
    causes = _kernel_causes(baseline, candidate)
    if baseline.timer != candidate.timer:
        causes.append(Cause("timer", baseline.timer, candidate.timer))
    if _statistic(baseline) != _statistic(candidate):
        causes.append(Cause("statistic", _statistic(baseline), _statistic(candidate)))
    before, after = _clock_mhz(baseline), _clock_mhz(candidate)
    if before and after and abs(after - before) > _CLOCK_TOLERANCE * before:
        causes.append(Cause("SM clock", f"{before:.0f} MHz", f"{after:.0f} MHz"))
    disturbed = [sum(m.disturbed for m in side.measurements) for side in (baseline, candidate)]
    if any(disturbed):
        causes.append(Cause("throttled or contended processes", *map(str, disturbed)))
    runs = pair.baseline.origins[baseline.name].run, pair.candidate.origins[candidate.name].run
    return causes + _environment_causes(*runs, candidate)


def _kernel_causes(baseline: Configuration, candidate: Configuration) -> list[Cause]:
    before, after = baseline.details, candidate.details
    return [
        Cause(label, _format(key, before[key]), _format(key, after[key]))
        for key, label in KERNEL_FIELDS.items()
        if before.get(key) is not None and after.get(key) is not None and before[key] != after[key]
    ]


def _statistic(configuration: Configuration) -> str:
    """Which of a process's figures its time is. Repetitions count at their median."""
    row = configuration.details
    return str(row.get("statistic") or row.get("aggregate_name") or "median")


def _environment_causes(baseline: Run, candidate: Run, subject: Configuration) -> list[Cause]:
    causes = []
    before, after = baseline.program, candidate.program
    if before and after and before != after and not candidate.native:
        causes.append(Cause("program", before, after))
    if baseline.sustained_seconds != candidate.sustained_seconds:
        seconds = (f"{each.sustained_seconds:g} s" for each in (baseline, candidate))
        causes.append(Cause("sustained for", *seconds))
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
        return "×".join(map(str, value)).removesuffix("×1").removesuffix("×1")
    return str(value)


def _clock_mhz(configuration: Configuration) -> float | None:
    clocks = [each.sm_clock_mhz for each in configuration.measurements if each.sm_clock_mhz]
    return median(clocks) if clocks else None
