"""What can be measured of a configuration. For every metric, less is better."""

from typing import NamedTuple


class Tolerance(NamedTuple):
    """A change that does not count: the larger of a fraction and an amount, plus a known offset."""

    relative: float = 0.0
    absolute: float = 0.0
    offset: float = 0.0

    def fraction_of(self, value: float) -> float:
        return max(self.relative, self.absolute / value) + self.offset / value

    def at_least(self, other: "Tolerance") -> "Tolerance":
        return Tolerance(*map(max, self, other))


class Metric(NamedTuple):
    # Its key in `Measurement.values` and in the verdict file.
    name: str
    label: str
    # The narrowest tolerance, whatever the threshold: with several processes a side, and with one.
    least: Tolerance = Tolerance()
    least_alone: Tolerance = Tolerance()
    counts_strays: bool = False
    # The metric whose values serve where a side has none of this one.
    stand_in: str | None = None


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
    stand_in=TIME.name,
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
)

METRICS = (TIME, MEAN_TIME, BATCH_TIME, SPAN)
