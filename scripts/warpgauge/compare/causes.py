"""Lists what differs between two measurements, beside their times."""

from collections.abc import Mapping
from statistics import median
from typing import Any

from warpgauge.compare.model import Cause
from warpgauge.compare.pairing import Pair
from warpgauge.results import Configuration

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
_CONTEXT_FIELDS = {
    "gpu_name": "GPU",
    "gpu_uuid": "card",
    "driver_version": "driver",
    "toolkit_version": "toolkit",
    "compiler": "compiler",
}
# The clock is measured, so it differs a little between any two runs.
_CLOCK_TOLERANCE = 0.005


def find_causes(pair: Pair, baseline: Configuration, candidate: Configuration) -> list[Cause]:
    causes = _differences(KERNEL_FIELDS, baseline.details, candidate.details)
    before, after = _clock_mhz(baseline), _clock_mhz(candidate)
    if before and after and abs(after - before) > _CLOCK_TOLERANCE * before:
        causes.append(Cause("SM clock", f"{before:.0f} MHz", f"{after:.0f} MHz"))
    disturbed = [sum(m.disturbed for m in side.measurements) for side in (baseline, candidate)]
    if any(disturbed):
        causes.append(Cause("throttled or contended processes", *map(str, disturbed)))
    runs = pair.baseline.origins[baseline.name].run, pair.candidate.origins[candidate.name].run
    return causes + _differences(_CONTEXT_FIELDS, runs[0].context, runs[1].context)


def _differences(
    labels: Mapping[str, str], before: Mapping[str, Any], after: Mapping[str, Any]
) -> list[Cause]:
    return [
        Cause(label, _format(key, before[key]), _format(key, after[key]))
        for key, label in labels.items()
        if before.get(key) is not None and after.get(key) is not None and before[key] != after[key]
    ]


def _format(key: str, value: object) -> str:
    if key == "occupancy" and isinstance(value, int | float) and 0 <= value <= 1:
        return f"{value:.0%}"
    if isinstance(value, list):
        return "×".join(map(str, value)).removesuffix("×1").removesuffix("×1")
    return str(value)


def _clock_mhz(configuration: Configuration) -> float | None:
    clocks = [each.sm_clock_mhz for each in configuration.measurements if each.sm_clock_mhz]
    return median(clocks) if clocks else None
