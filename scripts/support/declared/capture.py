"""A capture, which src/launch/capture/capture.cpp writes."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

Value = bool | int | float | str


class Call(Struct):
    """`parameter`, `problem_size`, `device_attribute`, `select` or an operator, with operands."""

    operator: str
    operands: list[Call | Value]


Expression = Call | Value


class Environment(Struct):
    host_name: str
    date: str
    runtime_version: int
    driver_version: int
    nvrtc_version: int


class Tunable(Struct):
    name: str
    values: list[Value]
    priors: list[float]
    default: Value
    default_declared: bool


class Space(Struct):
    parameters: list[Tunable]
    restrictions: list[Expression]


class Header(Struct):
    file: str
    content: str | None


class Kernel(Struct):
    name: str
    source: str
    source_name: str
    compile_flags: list[Expression]
    template_args: list[Expression]
    defines: dict[str, Expression]
    shared_memory: Expression
    block_size: list[Expression]
    grid_size: list[Expression]
    headers: list[Header]


class Scalar(Struct, tag_field="kind", tag="scalar"):
    type: str
    data: list[Annotated[int, Meta(ge=0, le=255)]]


class Array(Struct, tag_field="kind", tag="array"):
    """The files lie beside the capture, and hold raw bytes. A hash is their SHA-1.

    The reference is the contents after the launch, if it changed them.
    """

    type: str
    file: str
    hash: str
    file_hash: str
    reference_file: str = ""
    reference_hash: str = ""


class Capture(Struct):
    key: str
    problem_size: tuple[int, int, int]
    environment: Environment
    config_space: Space
    kernel: Kernel
    arguments: list[Scalar | Array]
