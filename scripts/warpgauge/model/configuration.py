"""What a result file says, whichever tool wrote it. Times are in microseconds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from warpgauge.formats import fields
from warpgauge.model.axes import Axes as Axes
from warpgauge.model.axes import AxisValue as AxisValue
from warpgauge.model.axes import block_axes_by_name
from warpgauge.model.environment import Environment, describe_environment
from warpgauge.model.inventory import Operation

# What CUDA promises of an event.
EVENT_RESOLUTION_US = 0.5
# The timer of every row that names none.
DEFAULT_TIMER = "events"


class Status(Enum):
    MEASURED = "measured"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(slots=True)
class Measurement:
    """One process's result for one configuration: the unit of evidence."""

    process_id: str
    time_us: float
    below_resolution: bool = False
    cache: str | None = None
    timing: str | None = None
    sm_clock_mhz: float | None = None
    spread_us: float | None = None
    # Some round was throttled, or shared the card with other work.
    disturbed: bool = False
    # "events" or "graph" and, where graph was asked for and events were used, the reason.
    timer: str = DEFAULT_TIMER
    timer_fallback: str | None = None
    # The mean launch, which sees occasional stalls that `time_us`, the typical launch, does not.
    mean_us: float | None = None


@dataclass(slots=True)
class Configuration:
    """One run name. A failure in any process makes it FAILED; earlier measurements stay."""

    name: str
    benchmark: str
    workload: Axes
    tuning: Axes
    status: Status = Status.MEASURED
    message: str = ""
    measurements: list[Measurement] = field(default_factory=list)
    # Its first row as written, with the fields of docs/results.md where warpgauge wrote it.
    details: Mapping[str, Any] = field(default_factory=dict)
    # Processes that used another timer than `measurements` did. They are no part of its sample.
    other_timer_measurements: list[Measurement] = field(default_factory=list)
    # Its launches, copies and waits, where they were recorded.
    operations: tuple[Operation, ...] | None = None

    def take_measurements(self, measurements: list[Measurement]) -> None:
        """Makes a sample of the processes that used the commonest timer, or events on a tie."""
        self.measurements, self.other_timer_measurements = measurements, []
        if len({each.timer for each in measurements}) > 1:
            counts = Counter(each.timer for each in measurements)
            timer = max(counts, key=lambda each: (counts[each], each == DEFAULT_TIMER))
            self.measurements = [each for each in measurements if each.timer == timer]
            self.other_timer_measurements = [each for each in measurements if each.timer != timer]

    @property
    def run_name(self) -> str:
        """The name that its binary knows it by. `name` may add to that, to be unique."""
        return str(self.details.get("run_name") or self.details.get("name") or self.name)

    @property
    def measured(self) -> bool:
        return self.status is Status.MEASURED

    @property
    def times_us(self) -> list[float]:
        """One positive, finite time per process."""
        return [measurement.time_us for measurement in self.measurements]

    @property
    def time_us(self) -> float:
        """The mean over processes. Needs at least one measurement."""
        return sum(self.times_us) / len(self.measurements)

    @property
    def mean_times_us(self) -> list[float]:
        """Each process's mean launch, in the order of `times_us`. Empty unless all recorded one."""
        means = [each.mean_us for each in self.measurements if each.mean_us is not None]
        return means if len(means) == len(self.measurements) else []

    @property
    def timer(self) -> str:
        """The timer that all of `measurements` used."""
        return self.measurements[0].timer if self.measurements else DEFAULT_TIMER

    @property
    def timer_fallback(self) -> str | None:
        """Why a process used events when graph was asked for, if any did."""
        everything = self.measurements + self.other_timer_measurements
        return next((each.timer_fallback for each in everything if each.timer_fallback), None)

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
    def below_resolution(self) -> bool:
        return any(measurement.below_resolution for measurement in self.measurements)

    @property
    def shipped(self) -> bool:
        return self.details.get("shipped") is True

    @property
    def heuristic(self) -> bool:
        return self.details.get("heuristic") is True

    @property
    def heuristic_only(self) -> bool:
        return self.details.get("heuristic_only") is True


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
        return min(self.measured, key=lambda configuration: configuration.time_us, default=None)

    @property
    def shipped(self) -> Configuration | None:
        return next((each for each in self.configurations if each.shipped), None)


@dataclass
class Run:
    """One file's results on one GPU."""

    path: Path
    context: Mapping[str, Any]
    configurations: dict[str, Configuration]
    # Sentences about what reading it skipped, renamed or assumed. See `Group.notes`.
    notes: list[str] = field(default_factory=list)

    @property
    def gpu_name(self) -> str | None:
        return self.context.get("gpu_name") or None

    @property
    def native(self) -> bool:
        """Whether warpgauge wrote it."""
        return "warpgauge_schema" in self.context

    @property
    def sustained_seconds(self) -> float:
        """How long each kernel ran before it was timed. 0 for the usual short bursts."""
        return (self.native and fields.finite(self.context, "sustained_seconds")) or 0.0

    @cached_property
    def program(self) -> str | None:
        """The executable's file name, without its folder or `.exe`, if the file names it."""
        executable = self.context.get("executable")
        if not isinstance(executable, str):
            return None
        return PureWindowsPath(executable).name.removesuffix(".exe") or None

    @cached_property
    def environment(self) -> Environment:
        return describe_environment(self.context)


@dataclass
class Group:
    """The pooled runs of one GPU model. `gpu_name` is None when the files name none."""

    gpu_name: str | None
    runs: list[Run]
    configurations: dict[str, Configuration]

    @property
    def label(self) -> str:
        return self.gpu_name or "unnamed GPU"

    @property
    def context(self) -> Mapping[str, Any]:
        """The first run's context."""
        return self.runs[0].context

    @property
    def notes(self) -> list[str]:
        """What reading and pooling skipped, renamed or assumed, as sentences to show the user."""
        notes = list(dict.fromkeys(note for run in self.runs for note in run.notes))
        mixed = [each for each in self.configurations.values() if each.other_timer_measurements]
        if mixed:
            first = mixed[0]
            notes.append(
                f"{len(mixed)} configuration(s) were timed by different timers, which cannot be "
                f"pooled. For example, {first.name} keeps {len(first.measurements)} process(es) "
                f"timed by {first.timer} and leaves out {len(first.other_timer_measurements)}"
                + (f" ({first.timer_fallback})." if first.timer_fallback else ".")
            )
        return notes

    def workloads(self) -> list[Workload]:
        """Every configuration, by benchmark and workload, in file order."""
        found: dict[object, Workload] = {}
        for each in self.configurations.values():
            key = (each.benchmark, frozenset(each.workload.items()))
            if key not in found:
                found[key] = Workload(each.benchmark, each.workload)
            found[key].configurations.append(each)
        return list(found.values())
