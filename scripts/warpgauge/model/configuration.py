"""What is measured: a configuration, and the workload whose job it does."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from statistics import median
from typing import Any

from warpgauge.model.axes import Axes, block_axes_by_name
from warpgauge.model.estimator import Estimate, typical
from warpgauge.model.inventory import Operation
from warpgauge.model.measurement import EVENTS, Measurement, Method
from warpgauge.model.metric import LOOP_TIME, TIME, Metric
from warpgauge.model.origin import Origin
from warpgauge.model.part import KERNEL, Part


class Status(Enum):
    MEASURED = "measured"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Check:
    """What a program says of a configuration's output, in all of its processes."""

    # None where the tool checks no output at all.
    verified: bool | None = None
    wrong: bool = False
    # How many holes of each kind the check has, such as an output that it leaves out.
    gaps: Counter[str] = field(default_factory=Counter)
    # How many of its inputs the work writes to, so that later launches do other work.
    changed_inputs: int = 0
    # The kinds of hole that its version did not report, and that so cannot be compared.
    unreported: frozenset[str] = frozenset()

    def __or__(self, other: "Check") -> "Check":
        verified = self.verified or other.verified or self.verified
        changed_inputs = max(self.changed_inputs, other.changed_inputs)
        gaps, unreported = self.gaps | other.gaps, self.unreported | other.unreported
        return Check(verified, self.wrong or other.wrong, gaps, changed_inputs, unreported)


@dataclass(slots=True)
class Configuration:
    """One run name. A failure in any process makes it FAILED; earlier measurements stay."""

    name: str
    benchmark: str
    workload: Axes
    tuning: Axes
    # Of its first process.
    origin: Origin = field(repr=False, compare=False)
    status: Status = Status.MEASURED
    message: str = ""
    # How many of its rows report a failure.
    failures: int = 0
    # All by one method. The processes of any other are `left_out`.
    measurements: list[Measurement] = field(default_factory=list)
    left_out: list[Measurement] = field(default_factory=list)
    check: Check = Check()
    warnings: tuple[str, ...] = ()
    # Its first row as written, with the fields of docs/reference/results.md where it is ours.
    details: Mapping[str, Any] = field(default_factory=dict)
    # Its launches, copies and waits, where they were recorded.
    operations: tuple[Operation, ...] | None = None
    # As its last process has it, since a first one may do more to fill caches.
    part: Part | None = None
    # Between its processes, as when a command repeats its work for a set time.
    launches_vary: bool = False
    includes_setup: bool = False
    # The name that its program knows it by. `name` may add to that, to be unique.
    run_name: str = ""
    shipped: bool = False
    heuristic: bool = False
    heuristic_only: bool = False
    dropped: bool = False

    def __post_init__(self) -> None:
        self.run_name = self.run_name or self.name

    def take_measurements(self, measurements: list[Measurement]) -> None:
        """Makes a sample of the commonest method. On a tie, that is the held one, and events."""
        self.measurements, self.left_out = measurements, []
        if len({each.method for each in measurements}) > 1:
            counts = Counter(each.method for each in measurements)
            method = max(counts, key=lambda m: (counts[m], not m.unheld, m.timer == EVENTS))
            self.measurements = [each for each in measurements if each.method == method]
            self.left_out = [each for each in measurements if each.method != method]

    @property
    def measured(self) -> bool:
        return self.status is Status.MEASURED

    @property
    def method(self) -> Method:
        return self.measurements[0].method if self.measurements else Method()

    @property
    def times_us(self) -> list[float]:
        """One positive, finite time per process."""
        return self.values_of(TIME)

    @property
    def untraced_times_us(self) -> list[float]:
        """As `Method.untraced_timer` read them."""
        return (self.method.is_traced and self.values_of(LOOP_TIME)) or self.times_us

    def values_of(self, metric: Metric) -> list[float]:
        """Of the processes that measured it."""
        name = metric.name
        return [each.values[name] for each in self.measurements if name in each.values]

    @property
    def loop_us(self) -> float | None:
        """What a loop of calls takes for each, if the host sets its pace in most processes."""
        paces = self.values_of(LOOP_TIME)
        return median(paces) if 2 * len(paces) > len(self.measurements) else None

    @property
    def estimate(self) -> Estimate:
        """Of its time. Needs at least one measurement."""
        return Estimate.of(self.times_us)

    @property
    def time_us(self) -> float:
        return typical(self.times_us)[0]

    @property
    def rank(self) -> tuple[bool, float]:
        """The best has the least. One that the tuner dropped has too few samples to win."""
        return self.dropped, self.time_us

    @property
    def below_resolution(self) -> bool:
        return any(measurement.below_resolution for measurement in self.measurements)

    @property
    def timer_fallback(self) -> str | None:
        everything = self.measurements + self.left_out
        return next((each.timer_fallback for each in everything if each.timer_fallback), None)

    @property
    def short_name(self) -> str:
        return self.name.removesuffix("/manual_time")

    @property
    def axes(self) -> Axes:
        return self.workload | self.tuning

    @property
    def block_axes(self) -> tuple[str, ...]:
        """The tuning axes that give the block's size, in x, y, z order. There may be none."""
        stated = self.details.get("block_axes")
        if isinstance(stated, list):
            return tuple(axis for axis in stated if isinstance(axis, str) and axis in self.tuning)
        return block_axes_by_name(self.tuning)

    @property
    def is_kernel_of_command(self) -> bool:
        return self.part is not None and self.part.kind == KERNEL


@dataclass
class Workload:
    """The configurations that do one job. Best and worst exist only within one."""

    benchmark: str
    axes: Axes
    configurations: list[Configuration] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "/".join([self.benchmark, *(f"{axis}:{value}" for axis, value in self.axes.items())])

    @property
    def measured(self) -> list[Configuration]:
        return [configuration for configuration in self.configurations if configuration.measured]

    @property
    def best(self) -> Configuration | None:
        return min(self.measured, key=lambda configuration: configuration.rank, default=None)

    @property
    def shipped(self) -> Configuration | None:
        return next((each for each in self.configurations if each.shipped), None)
