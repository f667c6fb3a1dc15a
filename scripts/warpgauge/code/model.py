"""What a comparison of device code finds. It needs none of the extra's packages."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum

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


class Direction(Enum):
    WORSE = "worse"
    NEUTRAL = "neutral"
    BETTER = "better"


@dataclass(frozen=True)
class Difference:
    kind: Kind
    text: str
    direction: Direction = Direction.NEUTRAL
    size: float = 0.0  # The change as a fraction of the larger side.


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

    def worsened(self, kinds: Collection[Kind] = CAN_WORSEN) -> list[Difference]:
        return [
            each
            for each in self.differences
            if each.direction is Direction.WORSE and each.kind in kinds
        ]


@dataclass(frozen=True)
class CodeDiff:
    kernels: list[KernelDiff]  # The worst first.
    notes: list[str] = field(default_factory=list)

    def worsened(self, kinds: Collection[Kind]) -> list[Kind]:
        found = {each.kind for kernel in self.kernels for each in kernel.worsened(kinds)}
        return [kind for kind in Kind if kind in found]
