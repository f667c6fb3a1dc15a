"""Guesses what an axis is for from its name, for the files that do not say."""

import re
from collections.abc import Iterable
from functools import lru_cache

AxisValue = int | float | str
Axes = dict[str, AxisValue]

_BLOCK_AXIS = re.compile(
    r"(?:(?:thread)?block(?:size|dim|threads)?|threadsperblock|tpb)(?P<dimension>[xyz]?)"
)


def split_axes(axes: Axes) -> tuple[Axes, Axes]:
    """(workload, tuning). Only an axis named like a block size is known to leave the job alone."""
    workload: Axes = {}
    tuning: Axes = {}
    for axis, value in axes.items():
        (workload if _block_dimension(axis) is None else tuning)[axis] = value
    return workload, tuning


def block_axes_by_name(axes: Iterable[str]) -> tuple[str, ...]:
    """The axes named like a block's x, y and z, or else the one named like its whole size."""
    by_dimension: dict[str | None, str] = {}
    # The shortest name wins: `block` is the one that warpgauge launches with.
    for axis in sorted(axes, key=len):
        by_dimension.setdefault(_block_dimension(axis), axis)
    shape = tuple(by_dimension[each] for each in "xyz" if each in by_dimension)
    return shape or ((by_dimension[""],) if "" in by_dimension else ())


@lru_cache(maxsize=1024)
def _block_dimension(axis: str) -> str | None:
    """The letter x, y or z, empty for a block's whole size, and None for any other axis."""
    # CUB marks its axes, as in `BlockSize{ct}` for one that is set at compile time.
    match = _BLOCK_AXIS.fullmatch(re.sub(r"\{\w*\}|[\W_]", "", axis.lower()))
    return match["dimension"] if match else None
