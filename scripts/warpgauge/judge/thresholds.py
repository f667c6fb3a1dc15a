"""The thresholds that a user sets, on the command line or per pattern in a TOML file."""

import math
import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.judge.accepted import AcceptedCost, Entry, parse_amount
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.metric import COSTS, OUTPUTS, Metric, Tolerance

MAX_CONFIG_BYTES = 2**20
_PERCENTAGE = re.compile(r"\s*(\d{1,6}(?:\.\d*)?|\.\d+)\s*%\s*")
_OFF = "off"


@dataclass(frozen=True)
class OwnTolerance:
    """What a user set for a cost: a fraction, or an amount. Each replaces its own part."""

    # None for every configuration.
    pattern: str | None
    metric: Metric
    relative: float | None = None
    absolute: float | None = None

    @property
    def is_off(self) -> bool:
        return self.relative == math.inf

    def replacing(self, usual: Tolerance) -> Tolerance:
        return usual._replace(
            relative=usual.relative if self.relative is None else self.relative,
            absolute=usual.absolute if self.absolute is None else self.absolute,
        )


@dataclass(frozen=True)
class Thresholds:
    """Fractions. Where none applies, the strength of the evidence picks one."""

    default: float | None = None
    # Shell-style patterns; the first that matches wins.
    patterns: dict[str, float] = field(default_factory=dict)
    accepted: tuple[AcceptedCost, ...] = ()
    # The first that applies wins.
    tolerances: tuple[OwnTolerance, ...] = ()

    def lookup(self, configuration: Configuration) -> float | None:
        for pattern, threshold in self.patterns.items():
            if matches(pattern, configuration):
                return threshold
        return self.default

    def tolerance_of(self, metric: Metric, configuration: Configuration) -> OwnTolerance | None:
        for each in self.tolerances:
            if each.metric is metric and (not each.pattern or matches(each.pattern, configuration)):
                return each
        return None

    def costs_of(self, configuration: Configuration) -> list[AcceptedCost]:
        return [each for each in self.accepted if matches(each.pattern, configuration)]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    threshold: object = None
    thresholds: dict[str, object] = {}
    tolerances: dict[str, object] = {}
    accepted: list[Entry] = []


def matches(pattern: str, configuration: Configuration) -> bool:
    """By any name that an output prints. Such a name may hold a pattern's special characters."""
    workload = Workload(configuration.benchmark, configuration.workload).name
    names = configuration.name, configuration.short_name, workload, configuration.benchmark
    return pattern in names or any(fnmatchcase(name, pattern) for name in names)


def parse_percentage(value: object, source: str) -> float:
    """`2%` is 0.02. A bare number is refused: 0.5 could mean either 0.5% or 50%."""
    match = _PERCENTAGE.fullmatch(value) if isinstance(value, str) else None
    if not match:
        raise WarpgaugeError(f'{source}: expected a percentage such as "2%", not {value!r:.40}')
    return float(match[1]) / 100


def load_thresholds(flag: str | None, config: Path | None) -> Thresholds:
    """`flag` is the value of --threshold. It replaces the file's default, not its patterns."""
    stored = _read_config(config) if config else Thresholds()
    if flag is None:
        return stored
    return replace(stored, default=parse_percentage(flag, "--threshold"))


def _read_config(path: Path) -> Thresholds:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise WarpgaugeError(f"{path}: larger than the limit of {MAX_CONFIG_BYTES >> 20} MiB")
        stored = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=_File)
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot read: {error.strerror}") from error
    except msgspec.ValidationError as error:
        known = "threshold, [thresholds], [tolerances] or [[accepted]]"
        raise WarpgaugeError(f"{path}: expected {known}: {error}") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise WarpgaugeError(f"{path}: not valid TOML in UTF-8: {error}") from error
    default, patterns = stored.threshold, stored.thresholds
    return Thresholds(
        None if default is None else parse_percentage(default, f"{path}: threshold"),
        {key: parse_percentage(value, f"{path}: {key}") for key, value in patterns.items()},
        tuple(AcceptedCost.of(each, str(path)) for each in stored.accepted),
        _read_tolerances(stored.tolerances, f"{path}: [tolerances]"),
    )


def _read_tolerances(table: dict[str, object], source: str) -> tuple[OwnTolerance, ...]:
    """A table within it is for a pattern, and outranks the plain keys."""
    by_pattern: dict[str | None, dict[str, object]] = {
        key: value for key, value in table.items() if isinstance(value, dict)
    }
    by_pattern[None] = {key: value for key, value in table.items() if key not in by_pattern}
    return tuple(
        _read_tolerance(pattern, name, value, f"{source} {name:.40}")
        for pattern, settings in by_pattern.items()
        for name, value in settings.items()
    )


def _read_tolerance(pattern: str | None, name: str, value: object, source: str) -> OwnTolerance:
    if not (metric := COSTS.get(name)):
        raise WarpgaugeError(f"{source}: expected one of {', '.join(COSTS)}")
    if value == _OFF:
        return OwnTolerance(pattern, metric, math.inf)
    if metric is OUTPUTS or "%" in str(value):
        return OwnTolerance(pattern, metric, parse_percentage(value, source))
    return OwnTolerance(pattern, metric, absolute=parse_amount(value, metric, source))
