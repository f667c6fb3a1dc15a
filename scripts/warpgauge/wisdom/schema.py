"""What the application requires of a wisdom file's lines. They may hold any other field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

SIZE_AXES = 3
ProblemSize = Annotated[list[Annotated[int, Meta(ge=0, le=2**63 - 1)]], Meta(max_length=SIZE_AXES)]


class Names(Struct):
    tunable_parameters: list[str]


class Header(Names):
    version: Literal["1.0"]
    objective: Literal["time"]


class Environment(Struct):
    device_name: str


class Record(Struct):
    config: list[bool | int | float | str]
    problem_size: ProblemSize
    # In milliseconds.
    time: float
    environment: Environment
