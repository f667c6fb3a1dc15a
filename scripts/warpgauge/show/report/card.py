"""The limits of the GPU that results are held against, each with its source."""

from dataclasses import dataclass, field

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.formats.fields import FormatError
from warpgauge.model.run import Group
from warpgauge.show.report.rates import Quantity, Rate, Work

# FP32 multiply-adds that a multiprocessor finishes per clock, by compute capability, as NVIDIA
# publishes them. A capability that is not listed gets no roof, rather than a guess.
_FP32_LANES = dict.fromkeys(("7.0", "7.2", "7.5", "8.0"), 64) | dict.fromkeys(
    ("8.6", "8.7", "8.9", "9.0", "10.0", "10.1", "10.3", "11.0", "12.0", "12.1"), 128
)


@dataclass(frozen=True)
class Peak:
    name: str
    rate: Rate
    source: str

    def __str__(self) -> str:
        return f"{self.name}: {self.rate}"


@dataclass(frozen=True)
class Card:
    """Other tools' files state no limits, and give an empty one."""

    peaks: dict[Quantity, Peak] = field(default_factory=dict)
    l2_bytes: float = 0

    def may_stay_in_l2(self, work: Work) -> bool:
        """Whether declared bytes over time may be L2's doing, and so no measure of DRAM traffic.

        A buffer that is read and written is declared twice, so twice the size of L2 may fit.
        """
        return 0 < work.get(Quantity.BYTES, 0) <= 2 * self.l2_bytes


def describe_card(group: Group, peak_tflops: float | None) -> Card:
    run = group.runs[0]
    try:
        limits = (fields.optional(run.context, "gpu", dict) if run.native else None) or {}
        bandwidth, multiprocessors, clock_mhz, l2_bytes = (
            max(fields.finite(limits, key) or 0, 0)
            for key in ("peak_bytes_per_second", "sm_count", "max_sm_clock_mhz", "l2_bytes")
        )
    except FormatError as error:
        raise WarpgaugeError(f"{run.path}: {error}") from None
    lanes = _FP32_LANES.get(str(limits.get("compute_capability")), 0)
    arithmetic = Peak(
        "FP32 peak",
        Rate(Quantity.FLOPS, multiprocessors * lanes * 2 * clock_mhz * 1e6),
        f"{multiprocessors:g} SMs × {lanes} lanes × 2 × {clock_mhz:g} MHz, without tensor cores",
    )
    if peak_tflops:
        rate = Rate(Quantity.FLOPS, peak_tflops * 1e12)
        arithmetic = Peak("stated peak", rate, "given with --peak-tflops")
    memory = Peak(
        "DRAM peak",
        Rate(Quantity.BYTES, bandwidth),
        "2 × memory clock × bus width, as the driver reports them",
    )
    known = {each.rate.quantity: each for each in (memory, arithmetic) if each.rate.per_second}
    return Card(known, l2_bytes)
