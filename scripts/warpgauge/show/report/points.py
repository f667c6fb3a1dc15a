"""One configuration as the report shows it: its time, interval, baseline and verdict."""

from dataclasses import dataclass, field
from statistics import median

from warpgauge.formats import fields
from warpgauge.judge.findings import ConfigurationVerdict
from warpgauge.judge.student import critical_value
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import EXACT_COSTS, HOST_TIME
from warpgauge.show.report.rates import Quantity, Rate, Work, declared_work
from warpgauge.text import format_host_bound

CONFIDENCE = 0.9  # as in the verdicts' intervals


@dataclass(frozen=True)
class Estimate:
    """A time with its processes. A single process has no interval."""

    samples_us: tuple[float, ...]
    time_us: float
    margin_us: float  # half the confidence interval

    @staticmethod
    def of(configuration: Configuration) -> "Estimate":
        time_us, error_us, count = configuration.estimate
        errors = critical_value((1 - CONFIDENCE) / 2, count - 1) if count > 1 else 0
        return Estimate(tuple(configuration.times_us), time_us, errors * error_us)


@dataclass(eq=False)
class Point:
    """A measured configuration."""

    configuration: Configuration
    estimate: Estimate
    baseline: Estimate | None = None
    outcome: ConfigurationVerdict | None = None
    work: Work = field(default_factory=dict)
    quantity: Quantity | None = None  # what its benchmark's rates are given in
    occupancy: float | None = None
    occupancy_limit: str | None = None
    marks: list[str] = field(default_factory=list)
    reference_for: list[str] = field(default_factory=list)

    @property
    def time_us(self) -> float:
        return self.estimate.time_us

    @property
    def rates(self) -> dict[Quantity, Rate]:
        return {each: Rate(each, 1e6 * amount / self.time_us) for each, amount in self.work.items()}

    @property
    def rate(self) -> Rate | None:
        return self.rates.get(self.quantity) if self.quantity else None

    @property
    def verdict(self) -> str | None:
        return self.outcome.verdict.value if self.outcome else None

    @property
    def change(self) -> float:
        """Of its time, against the baseline; 0 without one."""
        judgement = self.outcome and self.outcome.judgement
        return (judgement.change or 0) if judgement else 0

    @property
    def remarks(self) -> list[str]:
        """What qualifies its time."""
        measurements = self.configuration.measurements
        fallback = self.configuration.timer_fallback
        warnings = list(self.configuration.warnings)
        conditions = {
            "below the timer's resolution": self.configuration.below_resolution,
            "blocks the host": self.configuration.method.unheld,
            "throttled, or shared the card": any(each.disturbed for each in measurements),
            "output not verified": self.configuration.check.verified is False,
            f"timed with events: {fallback}": fallback,
            "dropped early by the tuner": self.configuration.dropped,
        }
        return [remark for remark, holds in conditions.items() if holds] + warnings

    @property
    def costs(self) -> list[str]:
        """What a call takes beside the GPU's time, leaving out what is zero."""
        found = []
        for metric in (HOST_TIME, *EXACT_COSTS):
            if (values := self.configuration.values_of(metric)) and (value := median(values)):
                found.append(
                    f"{metric.label.removeprefix('number of ')} {metric.unit.format(value)}"
                )
        if loop_us := self.configuration.loop_us:
            found.append(format_host_bound(loop_us))
        return found

    def cost(self, best: "Point") -> float:
        """0.11 is 11% slower than `best`."""
        return self.time_us / best.time_us - 1


def make_point(configuration: Configuration, outcome: ConfigurationVerdict | None) -> Point:
    """Raises FormatError where a row's optional fields are malformed."""
    point = Point(
        configuration,
        Estimate.of(configuration),
        outcome=outcome,
        work=declared_work(configuration),
    )
    if outcome and outcome.baseline and outcome.baseline.measured:
        point.baseline = Estimate.of(outcome.baseline)
    row = configuration.details
    if not is_registered(configuration):
        return point  # Another tool's counters may bear our names and mean something else.
    point.occupancy = fields.finite(row, "occupancy")
    point.occupancy_limit = fields.optional(row, "occupancy_limit", str)
    point.marks, point.reference_for = (
        [str(text) for text in fields.optional(row, key, list) or []]
        for key in ("marks", "reference_for")
    )
    return point


def is_registered(configuration: Configuration) -> bool:
    """Whether its axes were declared to warpgauge, rather than recovered from its name."""
    return "benchmark" in configuration.details and "tuning" in configuration.details
