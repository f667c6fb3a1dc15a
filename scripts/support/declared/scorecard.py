"""scorecard.json, which scorecard/rates.py makes. What was not measured is null."""

from msgspec import Struct


class Share(Struct):
    count: int
    of: int
    rate: float


class Rate(Struct):
    target: str
    resampled: Share | None
    live: Share | None
    kernels: int
    measured_slowdown: tuple[float, float] | None


class Pool(Struct):
    unchanged_builds: int
    unchanged_processes: int


class GateSeconds(Struct):
    gates: int
    median: float
    longest: float


class Slowed(Struct):
    flagged: float
    slowdown: float | None


class Configuration(Struct):
    name: str
    time_us: float
    process_deviation: float
    build_range: float
    slowed: list[Slowed | None]


class Scorecard(Struct):
    trials: int
    seed: int
    gpu: str | None
    pool: Pool | None
    process_seconds: float | None
    rates: list[Rate]
    races: Share | None
    gate_seconds: GateSeconds | None
    configurations: list[Configuration]
