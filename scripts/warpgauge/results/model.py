"""What a result file says, whichever tool wrote it. Times are in microseconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from operator import attrgetter
from pathlib import Path
from typing import Any

AxisValue = int | float | str
Axes = dict[str, AxisValue]

# What CUDA promises of an event.
EVENT_RESOLUTION_US = 0.5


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

    def __reduce__(self) -> tuple[type["Measurement"], tuple[Any, ...]]:
        # Several times faster than the default, which shows when a large suite changes process.
        return Measurement, _measurement_fields(self)


_measurement_fields = attrgetter(*(each.name for each in fields(Measurement)))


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
    def axes(self) -> Axes:
        return self.workload | self.tuning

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

    @property
    def gpu_name(self) -> str | None:
        return self.context.get("gpu_name") or None

    @property
    def native(self) -> bool:
        """Whether warpgauge wrote it."""
        return "warpgauge_schema" in self.context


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

    def workloads(self) -> list[Workload]:
        """Every configuration, by benchmark and workload, in file order."""
        found: dict[object, Workload] = {}
        for each in self.configurations.values():
            key = (each.benchmark, frozenset(each.workload.items()))
            if key not in found:
                found[key] = Workload(each.benchmark, each.workload)
            found[key].configurations.append(each)
        return list(found.values())
