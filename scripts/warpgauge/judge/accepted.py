"""Costs that a team chose. Each names the time that it starts from, and so ends with its merge."""

import math
import re
from dataclasses import dataclass

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.text import format_time

_TIME = re.compile(r"\s*(\d{1,12}(?:\.\d*)?)\s*(ns|[uµμ]s|ms|s)\s*")
_MICROSECONDS = {"ns": 1e-3, "ms": 1e3, "s": 1e6}
# A baseline within this log ratio of the stated one is that baseline on another card or day.
_SAME_BASELINE = 0.1


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    """As the thresholds file has it."""

    name: str
    before: str = msgspec.field(name="from")
    after: str = msgspec.field(name="to")
    why: str = ""


@dataclass(frozen=True)
class AcceptedCost:
    pattern: str
    from_us: float
    to_us: float
    why: str

    @classmethod
    def of(cls, entry: Entry, source: str) -> "AcceptedCost":
        source = f"{source}: the accepted cost of {entry.name:.200}"
        from_us, to_us = (_parse_time(each, source) for each in (entry.before, entry.after))
        if not 0 < from_us < to_us:
            raise WarpgaugeError(f"{source}: `to` must be above `from`, and `from` above zero")
        return cls(entry.name, from_us, to_us, entry.why)

    @property
    def factor(self) -> float:
        return self.to_us / self.from_us

    def starts_from(self, baseline_us: float) -> bool:
        """False once the baseline has paid it."""
        distance = math.log(baseline_us / self.from_us)
        return abs(distance) <= _SAME_BASELINE and distance < math.log(self.factor) / 2

    def __str__(self) -> str:
        return f"{format_time(self.from_us)} → {format_time(self.to_us)}"


def _parse_time(text: str, source: str) -> float:
    if not (match := _TIME.fullmatch(text)):
        raise WarpgaugeError(f'{source}: expected a time such as "40.2 us", not {text!r:.40}')
    return float(match[1]) * _MICROSECONDS.get(match[2], 1.0)
