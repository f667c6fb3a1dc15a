"""Picks the best configuration for each key, GPU and problem size."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from msgspec import Struct

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.formats.dates import parse_date
from warpgauge.formats.fields import FormatError
from warpgauge.model.axes import Axes, AxisValue
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Group, Run
from warpgauge.wisdom.schema import SIZE_AXES, ProblemSize

HASHES = ("source_hash", "headers_hash")
_CONTEXT_KEPT = ("date", "host_name", "git_commit", "warpgauge_version")


class _Tuned(Struct):
    """What the row of a run-time kernel adds."""

    tuning_key: str
    problem_size: ProblemSize


class Address(NamedTuple):
    key: str
    problem_size: tuple[int, ...]


@dataclass(frozen=True)
class Winner:
    address: Address
    settings: Axes
    time_us: float
    environment: dict[str, Any]
    # Those of HASHES that the results have.
    hashes: dict[str, str]
    # The settings that the results have a word on, be it that they failed.
    tried: list[Axes]


class _Candidate(NamedTuple):
    configuration: Configuration
    settings: Axes
    # Times are comparable within one job only.
    job: object


def compiled_address(benchmark: str, workload: Axes) -> Address:
    """Where the application will look: see `wisdom_address` in src/launch/wisdom/."""
    key, extents = benchmark, list[int]()
    for axis, value in workload.items():
        if isinstance(value, int) and value >= 0 and len(extents) < SIZE_AXES:
            extents.append(int(value))
        else:
            key += f"/{axis}:{_as_in_run_names(value)}"
    return Address(key, padded(extents))


def padded(extents: list[int]) -> tuple[int, ...]:
    return (*extents, 1, 1, 1)[:SIZE_AXES]


def can_win(configuration: Configuration) -> bool:
    row = configuration.details
    # The heuristic's block need not be among the values that a run-time kernel declares.
    undeclared = configuration.heuristic_only and "tunables" in row
    excluded = configuration.dropped or row.get("reference_for") or undeclared
    return configuration.measured and not excluded


def find_winners(group: Group, device_name: str) -> list[Winner]:
    candidates: dict[Address, list[_Candidate]] = defaultdict(list)
    tried: dict[Address, list[Axes]] = defaultdict(list)
    for configuration in group.configurations.values():
        try:
            address, candidate = _candidate(configuration)
        except FormatError as error:
            if not can_win(configuration):
                continue
            path = _runs_with(configuration, group)[0].path
            raise WarpgaugeError(f"{path}: {configuration.name}: {error}") from None
        tried[address].append(candidate.settings)
        if candidate.settings and can_win(configuration):
            candidates[address].append(candidate)

    winners = []
    for address, rivals in candidates.items():
        best, settings, _ = _best(rivals)
        environment = _environment(_runs_with(best, group), device_name)
        hashes = {name: found for name in HASHES if (found := _hash(name, rivals, group))}
        winners.append(Winner(address, settings, best.time_us, environment, hashes, tried[address]))
    return winners


def _as_in_run_names(value: AxisValue) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _candidate(configuration: Configuration) -> tuple[Address, _Candidate]:
    row = configuration.details
    for name in HASHES:
        fields.optional(row, name, str)
    if "tuning_key" in row:
        tuned = fields.declared(row, _Tuned)
        address = Address(tuned.tuning_key, padded(tuned.problem_size))
    else:
        address = compiled_address(configuration.benchmark, configuration.workload)

    settings = configuration.tuning
    if (tunables := fields.optional(row, "tunables", list)) is not None:
        axes = configuration.axes
        settings = {name: axes[name] for name in map(str, tunables) if name in axes}
    job = frozenset(item for item in configuration.workload.items() if item[0] not in settings)
    return address, _Candidate(configuration, settings, (configuration.benchmark, job))


def _best(rivals: list[_Candidate]) -> _Candidate:
    """Where several jobs share an address: of the settings that did most, the least behind."""
    fastest: dict[object, float] = {}
    slowdowns: dict[object, dict[object, float]] = defaultdict(dict)
    rivals = sorted(rivals, key=lambda each: each.configuration.time_us)
    for configuration, settings, job in rivals:
        slowdown = configuration.time_us / fastest.setdefault(job, configuration.time_us)
        slowdowns[frozenset(settings.items())].setdefault(job, slowdown)

    def rank(candidate: _Candidate) -> tuple[int, float]:
        by_job = slowdowns[frozenset(candidate.settings.items())]
        return -len(by_job), fmean(by_job.values())

    return min(rivals, key=rank)


def _runs_with(configuration: Configuration, group: Group) -> list[Run]:
    return [run for run in group.runs if configuration.name in run.configurations]


def _hash(name: str, rivals: list[_Candidate], group: Group) -> str | None:
    """One tuner binary measures any source, so equal builds do not make files poolable."""
    paths = {
        str(found): run.path
        for configuration, _, _ in rivals
        for run in _runs_with(configuration, group)
        if (found := run.configurations[configuration.name].details.get(name))
    }
    if len(paths) > 1:
        first, second, *_ = paths.values()
        raise WarpgaugeError(
            f"{first} and {second} measured different sources of "
            f"{rivals[0].configuration.benchmark}, so they cannot be pooled"
        )
    return next(iter(paths), None)


def _environment(runs: list[Run], device_name: str) -> dict[str, Any]:
    context = max(runs, key=lambda run: moment_of(run.context) or 0).context
    environment: dict[str, Any] = {"device_name": device_name}
    gpu = context.get("gpu")
    digits = str(gpu.get("compute_capability")).replace(".", "") if isinstance(gpu, dict) else ""
    if digits.isdecimal():
        environment["compute_capability"] = int(digits)
    return environment | {
        name: context[name] for name in _CONTEXT_KEPT if isinstance(context.get(name), str)
    }


def moment_of(record: Mapping[str, Any]) -> float | None:
    """The time stamp of its `date`, if it has one."""
    date = parse_date(record.get("date"))
    return date.timestamp() if date else None
