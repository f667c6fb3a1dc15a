"""The parts of our result file that are read. docs/reference/results.md has all its fields."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from warpgauge.model.axes import Axes
from warpgauge.model.digest import Digest
from warpgauge.model.inventory import Kernel
from warpgauge.model.measurement import EVENTS
from warpgauge.model.origin import EVENT_RESOLUTION_US
from warpgauge.model.part import Part

SCHEMA = 1
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
# The words by which a row's warning tells of a hole in its check.
ONE_SET_OF_INPUTS = "checked on one set of inputs"
GAPS = ("an output without expect()", "all zeros would pass", ONE_SET_OF_INPUTS)
CHANGED_INPUT = "which is an input"

_Amount = Annotated[float, Meta(ge=0, le=1e30)]
_Number = Annotated[int, Meta(ge=1)]


class Shard(Struct):
    index: _Number
    count: _Number
    plan: str = ""

    def __post_init__(self) -> None:
        if self.index > self.count:
            raise ValueError("a shard's index must be from 1 to its count")


class GateSchedule(Struct):
    gate_id: str


class Context(Struct):
    warpgauge_version: str = ""
    timing_method: int | None = None
    timer_resolution_us: Annotated[float, Meta(ge=1e-30, le=1e30)] = EVENT_RESOLUTION_US
    sustained_seconds: _Amount = 0.0
    binary_hash: str | None = None
    gpu_name: str | None = None
    gpu_uuid: str | None = None
    cache: str | None = None
    shard: Shard | None = None
    completed: bool = True
    warnings: tuple[str, ...] | None = None
    gate_schedule: GateSchedule | None = None


class Identity(Struct):
    """What all the rows of a registered benchmark's configuration repeat."""

    benchmark: str
    workload: Axes = {}
    tuning: Axes = {}
    shipped: bool = False
    heuristic: bool = False
    heuristic_only: bool = False
    dropped: bool = False


class Row(Struct, gc=False):
    """What differs between a configuration's rows. In the binary's order, it decodes faster."""

    name: str
    run_name: str | None = None
    run_type: str | None = None
    time_unit: str = "ns"
    # None in the rows of a plain BENCHMARK().
    benchmark: str | None = None
    cache: Literal["cold", "hot"] | None = None
    real_time: float | None = None
    timing: Literal["held", "unheld"] | None = None
    timer: str = EVENTS
    mean_us: float | None = None
    host_us: float | None = None
    host_control_us: float | None = None
    loop_us: float | None = None
    below_resolution: bool = False
    sm_clock_mhz: _Amount | None = None
    throttled_rounds: int = 0
    contended_rounds: int = 0
    peak_memory_bytes: _Amount | None = None
    leaked_bytes: _Amount | None = None
    synchronisations: _Amount | None = None
    host_copies: _Amount | None = None
    allocations: _Amount | None = None
    compilations: _Amount | None = None
    inputs_hash: str = ""
    outputs: tuple[Digest, ...] = ()
    verification: Literal["passed", "failed", "none"] | None = None
    process_id: str | int | None = None
    gate_round: int | None = None
    warnings: tuple[str, ...] = ()
    timer_fallback: str | None = None
    skipped: bool = False
    skip_message: str | None = None
    error_occurred: bool = False
    error_message: str | None = None
    # Where another tool took the time, and NVBench's second one.
    tool: str | None = None
    batch_us: float | None = None
    span_us: float | None = None
    launches: int | None = None
    launch_us: float | None = None
    includes_setup: bool = False
    part: Part | None = None


class Traced(Struct):
    run_name: str
    # Each is an Operation, with an index into `kernels` in place of its kernel.
    operations: list[dict[str, Any]] = []


class Inventory(Struct):
    kernels: list[Kernel] = []
    configurations: list[Traced] = []
