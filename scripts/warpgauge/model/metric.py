"""What can be measured of a configuration. For every metric, less is better."""

import operator
from dataclasses import dataclass, replace
from typing import NamedTuple

from warpgauge.model.units import BYTES, COUNT, MICROSECONDS, NUMBER, Unit


class Tolerance(NamedTuple):
    """A change that does not count: the larger of a fraction and an amount, plus a known offset."""

    relative: float = 0.0
    absolute: float = 0.0
    offset: float = 0.0

    def fraction_of(self, value: float) -> float:
        return max(self.relative, self.absolute / value) + self.offset / value

    def at_least(self, other: "Tolerance") -> "Tolerance":
        return self if all(map(operator.ge, self, other)) else Tolerance(*map(max, self, other))


_NONE = Tolerance()


@dataclass(frozen=True, eq=False)
class Metric:
    # Its key in `Measurement.values` and in the verdict file.
    name: str
    label: str
    # The narrowest tolerance, whatever the threshold: with good evidence, and with weak.
    least: Tolerance = _NONE
    least_alone: Tolerance = _NONE
    counts_strays: bool = False
    # The metric whose values serve where a side has none of this one.
    stand_in: "Metric | None" = None
    unit: Unit = MICROSECONDS
    # It is no time on the GPU, so the threshold is not its tolerance, and the card is no cause.
    is_cost: bool = False
    # Evidence is weak with one process a side. For this, it is unless the sides ran in turn.
    follows_host: bool = False
    # It has no noise, so one process is enough.
    is_exact: bool = False
    # For a row that includes a program's setting up, which any edit may change a little.
    least_with_setup: Tolerance = _NONE
    # It is a part of the row's time, and compares however many launches each side made.
    per_launch: bool = False


# The typical launch of the typical process, in µs. Every measurement has it.
TIME = Metric("time", "time")
# What an application pays: every launch of every process, the stalled and the stray ones too.
# Without stalls it stays within a few percent, or about 0.1 µs, of the typical time. One process
# cannot show that its stalls were the kernel's own, unless they are gross.
MEAN_TIME = Metric(
    "mean_time",
    "mean time",
    least=Tolerance(0.06, 0.3),
    least_alone=Tolerance(0.5, 0.3),
    counts_strays=True,
    stand_in=TIME,
)
# NVBench's launches back to back, where its time is that of cold ones. A short kernel waits for
# the host to queue the next, which takes a few µs and varies by about one.
_HOST_PACE = Tolerance(absolute=1.0)
BATCH_TIME = Metric("batch_time", "batch time", least=_HOST_PACE, least_alone=_HOST_PACE)
# A command's, where its time is how long the GPU worked. This includes the host's delays.
SPAN = Metric(
    "span",
    "time from the first launch to the last",
    least=Tolerance(0.05),
    least_alone=Tolerance(0.5),
    follows_host=True,
)
# Of a command's kernel. It takes the time's place where the number of launches varies.
LAUNCH_TIME = Metric("launch_time", "time of a launch", per_launch=True)

# To issue the work once. One host can take twice as long as another, or as itself under load.
HOST_TIME = Metric(
    "host_time",
    "host time",
    least=Tolerance(0.1, 0.5),
    least_alone=Tolerance(1.5, 10),
    is_cost=True,
    follows_host=True,
)


def _exact(name: str, label: str, unit: Unit, least: Tolerance) -> Metric:
    return Metric(name, label, least, least, unit=unit, is_cost=True, is_exact=True)


def _count(name: str, what: str) -> Metric:
    exact = _exact(name, f"number of {what}", COUNT, Tolerance(offset=0.5))
    return replace(exact, least_with_setup=Tolerance(0.05, 8))


PEAK_MEMORY = _exact("peak_memory", "peak memory", BYTES, Tolerance(0.05, 256 * 1024))
LEAK = _exact("leak", "memory leaked by each call", BYTES, Tolerance(0.05))
SYNCHRONISATIONS = _count("synchronisations", "synchronisations")
HOST_COPIES = _count("host_copies", "copies between host and device")
ALLOCATIONS = _count("allocations", "allocations")
COMPILATIONS = _count("compilations", "compilations")
EXACT_COSTS = (PEAK_MEMORY, LEAK, SYNCHRONISATIONS, HOST_COPIES, ALLOCATIONS, COMPILATIONS)

GPU_TIMES = (TIME, MEAN_TIME, BATCH_TIME, SPAN)
METRICS = (*GPU_TIMES, *EXACT_COSTS, HOST_TIME)

# The host's time for an empty launch, which shows how fast the host was in that process.
HOST_CONTROL = Metric("host_control", "host time of an empty launch")
# What a loop of calls takes for each, where the host sets its pace. It is shown, and not judged.
LOOP_TIME = Metric("loop_time", "time in a loop")
# judge/outputs.py judges these. They have a tolerance and can be accepted like a cost.
OUTPUTS = Metric("outputs", "root mean square", unit=NUMBER, is_cost=True)
COSTS = {each.name: each for each in (HOST_TIME, *EXACT_COSTS, OUTPUTS)}
