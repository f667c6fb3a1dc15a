"""What a configuration launched. docs/reference/results.md describes the fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from warpgauge.model.kernel_names import short_name

# A kind of difference that only a profiler sees.
STALLS = "stalls"


@dataclass(frozen=True)
class CodeDifference:
    """As `warpgauge diff` reports it."""

    kind: str
    direction: str
    text: str
    is_substantial: bool
    # The source line that accounts for most of it, if the code has line tables.
    where: str = ""


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    registers: int
    static_shared_bytes: int
    local_bytes: int
    fingerprint: str | None = None
    # Where a gate has read its code: its first line, and its file's first __constant__ or "".
    where: str | None = None
    first_constant: str | None = None
    # A gate's candidate: how its code differs from the kernel with that fingerprint.
    compared_with: str | None = None
    differences: tuple[CodeDifference, ...] = ()

    @property
    def short_name(self) -> str:
        return short_name(self.name)


@dataclass(frozen=True)
class Operation:
    """Like launches, copies or waits, with their total time and bytes."""

    kind: str
    count: int = 1
    time_us: float = 0.0
    share: float | None = None
    bytes: int | None = None
    # Of a launch.
    kernel: Kernel | None = None
    grid: tuple[int, ...] | None = None
    block: tuple[int, ...] | None = None
    cluster: tuple[int, ...] | None = None
    dynamic_shared_bytes: int | None = None
    occupancy: float | None = None
    occupancy_limit: str | None = None
    # Nsight Compute's metrics, by its names for them.
    counters: Mapping[str, float] = field(default_factory=dict)
    # The kernel's `differences` as the profiler saw them in this launch.
    differences: tuple[CodeDifference, ...] = ()

    @property
    def shape(self) -> tuple[object, ...]:
        launch = self.grid, self.block, self.cluster, self.dynamic_shared_bytes
        return self.kind, self.count, self.bytes, *launch


# By run name.
Inventory = dict[str, tuple[Operation, ...]]


def is_same_work(before: Sequence[Operation] | None, after: Sequence[Operation] | None) -> bool:
    """Whether two traces show the same code, launched in the same way."""
    if not (before and after and any(each.kernel or each.bytes for each in before)):
        return False  # Whatever takes the time, the trace did not see it.
    old, new = (
        [(each.shape, each.kernel and (each.kernel.fingerprint or object())) for each in side]
        for side in (before, after)
    )
    return old == new
