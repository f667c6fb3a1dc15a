"""Ranks a command's kernels, which get one table in place of a plot each."""

from dataclasses import replace
from typing import NamedTuple

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.model.configuration import Configuration
from warpgauge.model.kernel_names import short_name
from warpgauge.model.run import Group
from warpgauge.text import format_extent


class RankedKernel(NamedTuple):
    name: str
    full_name: str
    time_us: float
    # Of all the kernels' time.
    share: float
    launches: int
    block: str
    registers: int
    occupancy: float
    limit: str


class _Facts(msgspec.Struct):
    kernel: str
    launches: int
    block: list[int]
    registers: int
    occupancy: float
    occupancy_limit: str


def rank_kernels(group: Group) -> list[RankedKernel]:
    kernels = [c for c in group.configurations.values() if c.is_kernel_of_command and c.measured]
    total_us = sum(each.time_us for each in kernels)
    return sorted((_ranked(each, total_us) for each in kernels), key=lambda each: -each.time_us)


def without_kernels(group: Group) -> Group:
    rest = {name: c for name, c in group.configurations.items() if not c.is_kernel_of_command}
    return replace(group, configurations=rest)


def _ranked(kernel: Configuration, total_us: float) -> RankedKernel:
    try:
        facts = fields.declared(kernel.details, _Facts)
    except fields.FormatError as error:
        raise WarpgaugeError(f"{kernel.origin.path}: {kernel.name}: {error}") from None
    return RankedKernel(
        short_name(facts.kernel),
        facts.kernel,
        kernel.time_us,
        kernel.time_us / total_us,
        facts.launches,
        format_extent(facts.block),
        facts.registers,
        facts.occupancy,
        facts.occupancy_limit.replace("_", " "),
    )
