"""Costs that a team chose. Each names the value it starts from, and so ends with its merge."""

import math
from dataclasses import dataclass

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.model.metric import COSTS, OUTPUTS, TIME, Metric, Tolerance

# A baseline within this share of the stated one is that baseline on another card or day.
_NEAR = 0.1


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    """As the thresholds file has it."""

    name: str
    before: str | int = msgspec.field(name="from")
    after: str | int = msgspec.field(name="to")
    why: str = ""
    metric: str = TIME.name


@dataclass(frozen=True)
class AcceptedCost:
    pattern: str
    # TIME stands for every time on the GPU.
    metric: Metric
    before: float
    after: float
    why: str

    @classmethod
    def of(cls, entry: Entry, source: str) -> "AcceptedCost":
        source = f"{source}: the accepted cost of {entry.name:.200}"
        known = {TIME.name: TIME} | COSTS
        if not (metric := known.get(entry.metric)):
            raise WarpgaugeError(f"{source}: `metric` must be one of {', '.join(known)}")
        before, after = (parse_amount(e, metric, source) for e in (entry.before, entry.after))
        if metric is OUTPUTS and before == after:
            raise WarpgaugeError(
                f"{source}: `to` equals `from`, so the entry would never end; for this one change, "
                'give the row `outputs = "off"` under [tolerances]'
            )
        if metric is not OUTPUTS and not (before < after and (before > 0 or metric.is_exact)):
            raise WarpgaugeError(f"{source}: `to` must be above `from`, and a time above zero")
        return cls(entry.name, metric, before, after, entry.why)

    def covers(self, metric: Metric) -> bool:
        return metric is self.metric or (self.metric is TIME and not metric.is_cost)

    def starts_from(self, baseline: float) -> bool:
        """False once the baseline has paid it."""
        # Hosts differ by more than any window that would mean something.
        is_near = self.metric.follows_host or abs(baseline - self.before) <= _NEAR * self.before
        # An output's size may fall. A count that starts from zero has its midpoint there.
        is_low = baseline <= math.sqrt(self.before * self.after)
        return is_near and is_low == (self.before < self.after)

    def added_to(self, tolerance: Tolerance) -> Tolerance:
        if self.metric.is_exact:
            return tolerance._replace(offset=tolerance.offset + self.after - self.before)
        return tolerance._replace(relative=(1 + tolerance.relative) * self.after / self.before - 1)

    def __str__(self) -> str:
        what = f"{self.metric.label} " * self.metric.is_cost
        return (
            f"{what}{self.metric.unit.format(self.before)} → {self.metric.unit.format(self.after)}"
        )


def parse_amount(value: object, metric: Metric, source: str) -> float:
    if (amount := metric.unit.parse(str(value))) is None:
        raise WarpgaugeError(f"{source}: expected {metric.unit.example}, not {value!r:.40}")
    return amount
