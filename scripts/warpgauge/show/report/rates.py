"""Throughput: the work that a benchmark declares over the time it took, in everyday units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from warpgauge.formats import fields
from warpgauge.model.configuration import Configuration
from warpgauge.show.report.wording import format_rate

# FLOP per byte. A kernel that does less is judged by its bandwidth even if it counts its FLOPs.
_COMPUTE_HEAVY = 4
_ABSURD_RATE = 1e100  # per second; the scales of the plots would overflow


class Quantity(Enum):
    """The values are the fields of a row."""

    FLOPS = "flops_per_second"
    BYTES = "bytes_per_second"
    ITEMS = "items_per_second"


_UNITS = {
    Quantity.FLOPS: (("TFLOP/s", 1e12), ("GFLOP/s", 1e9), ("MFLOP/s", 1e6)),
    Quantity.BYTES: (("GB/s", 1e9), ("MB/s", 1e6)),
    Quantity.ITEMS: (("G items/s", 1e9), ("M items/s", 1e6), ("k items/s", 1e3)),
}

Work = Mapping[Quantity, float]  # of one launch


@dataclass(frozen=True)
class Rate:
    quantity: Quantity
    per_second: float

    @property
    def unit(self) -> tuple[str, float]:
        """The name and size of the largest unit that leaves a digit before the point."""
        units = _UNITS[self.quantity]
        return next((unit for unit in units if self.per_second >= unit[1]), units[-1])

    @property
    def axis_title(self) -> str:
        """Bytes are counted from the benchmark's buffers, not by the memory controller."""
        return self.unit[0] + " of declared bytes" * (self.quantity is Quantity.BYTES)

    def __str__(self) -> str:
        name, size = self.unit
        return f"{format_rate(self.per_second / size)} {name}"


def declared_work(configuration: Configuration) -> Work:
    """Rows hold rates, not amounts. The rates at hand are those of the first process."""
    if configuration.below_resolution:
        return {}
    seconds = configuration.times_us[0] * 1e-6
    rates = {each: fields.finite(configuration.details, each.value) for each in Quantity}
    return {
        each: rate * seconds for each, rate in rates.items() if rate and 0 < rate < _ABSURD_RATE
    }


def intensity(work: Work) -> float | None:
    """FLOP per byte, where both are declared."""
    if Quantity.FLOPS in work and Quantity.BYTES in work:
        return work[Quantity.FLOPS] / work[Quantity.BYTES]
    return None


def telling_quantity(works: Sequence[Work]) -> Quantity | None:
    """What all of a benchmark's rates are given in: FLOP/s for a GEMM, GB/s for a layernorm."""
    declared = [each for each in Quantity if any(each in work for work in works)]
    intensities = [value for work in works if (value := intensity(work))]
    if intensities and max(intensities) < _COMPUTE_HEAVY:
        return Quantity.BYTES
    return declared[0] if declared else None
