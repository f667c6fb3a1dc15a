"""The lines of a wisdom file, as `warpgauge wisdom` writes them. Its readers accept more."""

from typing import Literal

from msgspec import Struct


class Header(Struct):
    version: Literal["1.0"]
    objective: Literal["time"]
    tunable_parameters: list[str]
    key: str


class Environment(Struct):
    device_name: str
    compute_capability: int | None = None
    date: str = ""
    host_name: str = ""
    git_commit: str = ""
    warpgauge_version: str = ""


class Record(Struct):
    """`time` is in milliseconds."""

    config: list[bool | int | float | str]
    problem_size: tuple[int, int, int]
    time: float
    environment: Environment
    source_hash: str = ""
    headers_hash: str = ""
