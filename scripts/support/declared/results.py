"""The result file: what formats/schema.py reads of it, and the fields that it passes over."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct, field

from warpgauge.formats import schema
from warpgauge.model import inventory
from warpgauge.model.axes import Axes

Extent = tuple[int, int, int]


class Gpu(Struct):
    platform: Literal["cuda", "hip"] = "cuda"
    architecture: str = ""
    compute_capability: str = ""
    sm_count: int = 0
    warp_size: int = 0
    max_block: Extent | None = None
    max_grid: Extent | None = None
    registers_per_block: int = 0
    default_shared_bytes_per_block: int = 0
    max_threads_per_block: int = 0
    max_threads_per_sm: int = 0
    max_blocks_per_sm: int = 0
    registers_per_sm: int = 0
    shared_bytes_per_sm: int = 0
    shared_bytes_per_block: int = 0
    l2_bytes: int = 0
    memory_bytes: int = 0
    max_sm_clock_mhz: float = 0
    peak_bytes_per_second: float = 0


class Context(schema.Context, kw_only=True):
    """It may also hold the user's fields, and those of the tool that took the times."""

    warpgauge_schema: Literal[1]
    json_schema_version: int = 1
    date: str = ""
    host_name: str = ""
    executable: str = ""
    interpreter: str = ""
    num_cpus: int = 0
    git_commit: str = ""
    compiler: str = ""
    tool: str = ""
    processes: int = 0
    gpu: Gpu | None = None
    gpu_index: int = 0
    driver_version: str = ""
    cuda_driver_version: str = ""
    toolkit_version: str = ""
    phase_seconds: dict[str, float] = field(default_factory=dict)
    gate_seconds: dict[str, float] = field(default_factory=dict)
    capture: str = ""
    job_hash: str = ""


class Volley(Struct):
    samples: int
    net_us: float
    sm_clock_mhz: float
    throttled: bool
    contended: bool


class Row(schema.Row):
    """One process's measurement of a configuration, or an aggregate of those."""

    family_index: int = 0
    per_family_instance_index: int = 0
    repetitions: int = 1
    repetition_index: int = 0
    threads: int = 1
    aggregate_name: str = ""
    aggregate_unit: Literal["time", "percentage"] = "time"
    label: str = ""
    statistic: str = ""
    nvbench_benchmark: str = ""

    workload: Axes = field(default_factory=dict)
    tuning: Axes = field(default_factory=dict)
    block_axes: tuple[str, ...] = ()
    heuristic: bool = False
    heuristic_only: bool = False
    shipped: bool = False
    dropped: bool = False
    marks: tuple[str, ...] = ()
    reference_for: tuple[str, ...] = ()

    iterations: int = 0
    cpu_time: float | None = None
    gross_us: float | None = None
    control_us: float | None = None
    spread_us: float | None = None
    tick_us: float | None = None
    burst_us: float | None = None
    energy_j: float | None = None
    wall_seconds: float | None = None
    placements: int = 0
    rounds: tuple[Volley, ...] = ()
    timed_out: bool = False
    bytes_per_second: float | None = None
    flops_per_second: float | None = None
    items_per_second: float | None = None
    share_of_peak: float | None = None
    device_memory_bytes: int | None = None
    counters: dict[str, float | None] = field(default_factory=dict)

    kernel: str = ""
    grid: Extent | None = None
    block: Extent | None = None
    registers: int | None = None
    static_shared_bytes: int | None = None
    dynamic_shared_bytes: int | None = None
    local_bytes: int | None = None
    occupancy: float | None = None
    occupancy_limit: str = ""
    heuristic_block: int | None = None

    tuning_key: str = ""
    problem_size: Extent | None = None
    tunables: tuple[str, ...] = ()
    source_hash: str = ""
    headers_hash: str = ""


class Workload(Struct):
    benchmark: str
    workload: Axes
    best: str
    worst: str
    speedup: float
    plateau: list[str]
    heuristic: str | None = None
    heuristic_cost: float | None = None


@dataclass(frozen=True)
class Operation(inventory.Operation):
    """Like launches, copies or waits. `kernel` is an index into `kernels`."""

    kernel: int | None = None  # type: ignore[assignment]


class Traced(Struct):
    run_name: str
    operations: list[Operation]


class Inventory(Struct):
    kernels: list[inventory.Kernel]
    configurations: list[Traced]


class ResultFile(Struct):
    context: Context
    benchmarks: list[Row]
    workloads: tuple[Workload, ...] = ()
    inventory: Inventory | None = None
