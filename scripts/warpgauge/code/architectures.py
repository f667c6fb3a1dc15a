"""What differs between GPU architectures. The limits are those of CCCL's `cuda::arch_traits`."""

import re
from collections.abc import Collection
from typing import NamedTuple


class Multiprocessor(NamedTuple):
    threads: int
    blocks: int
    shared_kib: int


# By compute capability, with 8.6 as 86.
MULTIPROCESSORS = {
    70: Multiprocessor(2048, 32, 96),
    75: Multiprocessor(1024, 16, 64),
    80: Multiprocessor(2048, 32, 164),
    86: Multiprocessor(1536, 16, 100),
    87: Multiprocessor(1536, 16, 164),
    88: Multiprocessor(1536, 16, 100),
    89: Multiprocessor(1536, 24, 100),
    90: Multiprocessor(2048, 32, 228),
    100: Multiprocessor(2048, 32, 228),
    103: Multiprocessor(2048, 32, 228),
    107: Multiprocessor(1024, 16, 228),
    110: Multiprocessor(1536, 24, 228),
    120: Multiprocessor(1536, 24, 100),
    121: Multiprocessor(1536, 24, 100),
}
FIRST_WITH_16_BYTE_INSTRUCTIONS = 70


def capability_of(architecture: str) -> int:
    """90 for `sm_90a`."""
    return int(re.sub(r"\D", "", architecture))


def is_among(architecture: str, wanted: Collection[str]) -> bool:
    """`sm_90` includes `sm_90a`, and an empty collection includes every architecture."""
    # A family's machine code is named like the plain architecture's.
    names = {each.removesuffix("f") for each in wanted}
    return not wanted or bool(names & {architecture.removesuffix("f"), architecture.rstrip("af")})


def reserved_shared(capability: int) -> int:
    """The bytes of shared memory that the system adds to each block."""
    return 1024 if capability >= 80 else 0


def reserved_shared_in_cubin(capability: int) -> int:
    """How much of that a linked cubin counts as the kernel's own."""
    return reserved_shared(capability) if capability >= 90 else 0


def constant_window_offset(capability: int) -> int:
    """Where in bank 0 the driver keeps the ordinary address of the __constant__ variables."""
    return 0x120 if capability >= 100 else 0xD0 if capability >= 90 else 0x50
