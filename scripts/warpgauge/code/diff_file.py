"""A comparison of device code as JSON. docs/reference/files.md lists its public fields."""

from typing import Literal

import msgspec
from msgspec import Struct

from warpgauge.code import wording
from warpgauge.code.model import CodeDiff, Direction, Facts, KernelDiff, Kind, Place, Status


class SourceLine(Struct):
    file: str
    line: int


class SourcePlace(SourceLine):
    inlined_at: list[SourceLine]
    build: Literal["old", "new"]


class DifferenceEntry(Struct):
    kind: Kind
    direction: Direction
    text: str
    places: list[SourcePlace]


class KernelEntry(Struct):
    name: str
    architecture: str
    status: Status
    differences: list[DifferenceEntry]
    old: Facts | None
    new: Facts | None
    old_name: str | None
    old_architecture: str | None


class NotCompared(Struct):
    name: str
    architecture: str
    reason: str


class DiffFile(Struct):
    kernels: list[KernelEntry]
    device_functions: list[KernelEntry]
    not_compared: list[NotCompared]
    notes: list[str]


def diff_document(diff: CodeDiff) -> object:
    file = DiffFile(
        [_kernel(each) for each in diff.kernels if each.is_kernel],
        [_kernel(each) for each in diff.kernels if not each.is_kernel],
        [NotCompared(each.name, each.architecture, each.reason) for each in diff.gaps],
        list(wording.notes(diff)),
    )
    return msgspec.to_builtins(file)


def _kernel(of: KernelDiff) -> KernelEntry:
    differences = [
        DifferenceEntry(each.kind, each.direction, each.text, list(map(_place, each.places)))
        for each in of.differences
    ]
    replaced = of.old_name, of.old_architecture
    return KernelEntry(of.name, of.architecture, of.status, differences, of.old, of.new, *replaced)


def _place(place: Place) -> SourcePlace:
    first, *callers = place.lines
    inlined_at = [SourceLine(*each) for each in callers]
    return SourcePlace(*first, inlined_at, "old" if place.is_old else "new")
