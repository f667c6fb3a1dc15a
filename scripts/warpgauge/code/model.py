"""What a comparison of device code finds. It needs none of the extra's packages."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

DEFAULT_BLOCK = 256


class Status(Enum):
    CHANGED = "changed"
    NEW = "new"
    REMOVED = "removed"
    SAME = "same"


class Kind(Enum):
    """What differs, in the order in which such a difference is likely to explain a slowdown."""

    SPILLS = "spills"
    TENSOR_CORES = "tensor-cores"
    LOCAL_MEMORY = "local-memory"
    FP64 = "fp64"
    WIDTHS = "widths"
    UNROLLING = "unrolling"
    LOADS_IN_FLIGHT = "loads-in-flight"
    OCCUPANCY = "occupancy"
    ATOMICS = "atomics"
    CALLS = "calls"
    BARRIERS = "barriers"
    MEMORY = "memory"
    INSTRUCTIONS = "instructions"
    STACK = "stack"
    REGISTERS = "registers"
    SHARED = "shared"
    DATA = "data"
    SIGNATURE = "signature"
    CODE = "code"


# The others are neither better nor worse.
CAN_WORSEN = [kind for kind in Kind if kind not in (Kind.DATA, Kind.SIGNATURE, Kind.CODE)]
# A cubin states these. The others need its disassembly.
STATED = (Kind.OCCUPANCY, Kind.STACK, Kind.REGISTERS, Kind.SHARED)
# A check of the broader kind covers the narrower one too.
_BROADER = {Kind.UNROLLING: Kind.INSTRUCTIONS, Kind.LOADS_IN_FLIGHT: Kind.MEMORY}


class Direction(Enum):
    WORSE = "worse"
    NEUTRAL = "neutral"
    BETTER = "better"


class Line(NamedTuple):
    file: str
    line: int


class Place(NamedTuple):
    lines: tuple[Line, ...]  # A line, and then the calls through which it was inlined.
    is_old: bool = False  # True for a line that only the old build has.


class Samples(NamedTuple):
    """What a profiler saw of one launch, by each instruction's offset in bytes."""

    executed: Mapping[int, int]  # How many times a warp ran it.
    stalls: Mapping[str, Mapping[int, int]]  # By reason, how often a warp was found waiting there.
    duration: float  # In any unit.


@dataclass(frozen=True)
class Difference:
    kind: Kind
    text: str
    direction: Direction = Direction.NEUTRAL
    size: float = 0.0  # The change as a fraction of the larger side.
    # What it is about: a class of instructions, or positions in the new code. Empty for the kernel.
    subject: str | tuple[int, ...] = field(default="", compare=False)
    places: tuple[Place, ...] = ()  # The one that accounts for most first.


@dataclass(frozen=True)
class Occupancy:
    fraction: float
    block: int
    limit: str


@dataclass(frozen=True)
class Facts:
    """One build of a kernel, with the functions that it calls."""

    registers: int
    stack_bytes: int
    shared_bytes: int
    occupancy: Occupancy | None  # None for an unknown architecture, or a device function.
    # These are known only where the kernel was disassembled.
    spill_bytes: int | None = None
    mix: Mapping[str, int] | None = None


@dataclass(frozen=True)
class KernelDiff:
    name: str
    architecture: str
    status: Status
    old: Facts | None
    new: Facts | None
    differences: tuple[Difference, ...] = ()  # The most likely cause of a slowdown first.
    is_kernel: bool = True  # False for a device function that no kernel of the file calls.
    # Of the kernel that it replaces, where they differ.
    old_name: str | None = None
    old_architecture: str | None = None

    def worsened(self, kinds: Collection[Kind] = CAN_WORSEN) -> list[Difference]:
        return [
            each
            for each in self.differences
            if each.direction is Direction.WORSE
            and (each.kind in kinds or _BROADER.get(each.kind) in kinds)
        ]


@dataclass(frozen=True)
class Gap:
    """Code that changed and could not be compared."""

    name: str
    architecture: str
    reason: str
    kinds: tuple[Kind, ...] = tuple(CAN_WORSEN)  # Those that may have got worse unseen.


@dataclass(frozen=True)
class CodeDiff:
    kernels: list[KernelDiff]  # The worst first.
    notes: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    listing: list[str] = field(default_factory=list)  # One kernel's two builds, side by side.

    def cannot_check(self, kinds: Collection[Kind]) -> bool:
        return any(kind in gap.kinds for gap in self.gaps for kind in kinds)

    def worsened(self, kinds: Collection[Kind]) -> list[Kind]:
        found = {each.kind for kernel in self.kernels for each in kernel.worsened(kinds)}
        return [kind for kind in Kind if kind in found]
