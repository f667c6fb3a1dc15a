"""One configuration as the report shows it: its time, interval, baseline and verdict."""

import math
from dataclasses import dataclass, field
from statistics import stdev

from warpgauge.compare import ConfigurationVerdict
from warpgauge.compare.student import critical_value
from warpgauge.report.wording import format_rate
from warpgauge.results import Configuration, fields

CONFIDENCE = 0.9  # as in the verdicts' intervals
# Field, unit and size of the unit, most telling first: only compute-bound kernels give FLOP/s.
_RATES = (
    ("flops_per_second", "TFLOP/s", 1e12),
    ("bytes_per_second", "GB/s", 1e9),
    ("items_per_second", "M items/s", 1e6),
)


@dataclass(frozen=True)
class Estimate:
    """The mean over processes. A single process has no error and no interval."""

    samples_us: tuple[float, ...]
    time_us: float
    error_us: float
    margin_us: float  # half the confidence interval

    @staticmethod
    def of(configuration: Configuration) -> "Estimate":
        times = configuration.times_us
        error = margin = 0.0
        if len(times) > 1:
            error = stdev(times) / math.sqrt(len(times))
            margin = error * critical_value((1 - CONFIDENCE) / 2, len(times) - 1)
        return Estimate(tuple(times), configuration.time_us, error, margin)


@dataclass(frozen=True)
class Rate:
    value: float
    unit: str

    def __str__(self) -> str:
        return f"{format_rate(self.value)} {self.unit}"


@dataclass(eq=False)
class Point:
    """A measured configuration."""

    configuration: Configuration
    estimate: Estimate
    baseline: Estimate | None = None
    outcome: ConfigurationVerdict | None = None
    rate: Rate | None = None
    share_of_peak: float | None = None
    occupancy: float | None = None
    occupancy_limit: str | None = None
    marks: list[str] = field(default_factory=list)
    reference_for: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def time_us(self) -> float:
        return self.estimate.time_us

    @property
    def verdict(self) -> str | None:
        return self.outcome.verdict.value if self.outcome else None

    @property
    def remarks(self) -> list[str]:
        """What qualifies its time."""
        measurements = self.configuration.measurements
        conditions = {
            "below the timer's resolution": self.configuration.below_resolution,
            "timed on an unheld stream": any(each.timing == "unheld" for each in measurements),
            "throttled, or shared the card": any(each.disturbed for each in measurements),
            "output not verified": self.configuration.details.get("verification") == "none",
        }
        return [remark for remark, holds in conditions.items() if holds] + self.warnings

    def cost(self, best: "Point") -> float:
        """0.11 is 11% slower than `best`."""
        return self.time_us / best.time_us - 1


def make_point(configuration: Configuration, outcome: ConfigurationVerdict | None) -> Point:
    """Raises FormatError where a row's optional fields are malformed."""
    point = Point(configuration, Estimate.of(configuration), outcome=outcome)
    if outcome and outcome.baseline and outcome.baseline.measured:
        point.baseline = Estimate.of(outcome.baseline)
    row = configuration.details
    # Rates come from the first process's row; rescale them to the time shown.
    to_mean = configuration.times_us[0] / point.time_us
    for key, unit, size in _RATES:
        if not configuration.below_resolution and (value := fields.finite(row, key) or 0) > 0:
            point.rate = Rate(value * to_mean / size, unit)
            break
    if not is_registered(configuration):
        return point  # Another tool's counters may bear our names and mean something else.
    if share := fields.finite(row, "share_of_peak"):
        point.share_of_peak = share * to_mean
    point.occupancy = fields.finite(row, "occupancy")
    point.occupancy_limit = fields.optional(row, "occupancy_limit", str)
    point.marks, point.reference_for, point.warnings = (
        [str(text) for text in fields.optional(row, key, list) or []]
        for key in ("marks", "reference_for", "warnings")
    )
    return point


def is_registered(configuration: Configuration) -> bool:
    """Whether its axes were declared to warpgauge, rather than recovered from its name."""
    return "benchmark" in configuration.details and "tuning" in configuration.details
