"""Reads NVIDIA's own sections of a cubin, which an ELF library returns as plain bytes.

`cuobjdump --dump-elf` prints the same records by name, together with all the code.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

_SIZED_FORMAT = 4
_HALF_WORD_FORMAT = 3  # The value is in the header, in the place of the size.
_SPILL_ANNOTATION = 1


class Attribute(IntEnum):
    MAX_THREADS = 0x05
    REQUIRED_THREADS = 0x10
    FRAME_SIZE = 0x11
    MIN_STACK_SIZE = 0x12
    PARAMETER_BYTES = 0x19
    REGISTERS = 0x2F
    TOOLKIT_VERSION = 0x37
    CLUSTER_SHAPE = 0x3D
    NEEDS_CLUSTERS = 0x3E
    MAX_CLUSTER_BLOCKS = 0x3F
    ANNOTATIONS = 0x55
    GRID_COUNTS_CLUSTERS = 0x5B


# What a kernel demands of its launch, apart from the most threads.
_LAUNCH_TERMS = {
    Attribute.PARAMETER_BYTES: "bytes of parameters",
    Attribute.REQUIRED_THREADS: "required block",
    Attribute.CLUSTER_SHAPE: "cluster",
    Attribute.NEEDS_CLUSTERS: "launch in clusters",
    Attribute.MAX_CLUSTER_BLOCKS: "most blocks in a cluster",
    Attribute.GRID_COUNTS_CLUSTERS: "grid counted in clusters",
}


def records(section: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    """The attribute and the numbers of each record of a .nv.info section. A flag has none."""
    position = 0
    while position < len(section):
        form, attribute, size = struct.unpack_from("<BBH", section, position)
        position += 4
        if form == _SIZED_FORMAT:
            yield attribute, struct.unpack_from(f"<{size // 4}I", section, position)
            position += size
        else:
            yield attribute, (size,) if form == _HALF_WORD_FORMAT else ()


def launch_terms(attributes: Mapping[int, tuple[int, ...]]) -> dict[str, str]:
    return {
        name: "×".join(f"{each:,}" for each in attributes[attribute]) or "required"
        for attribute, name in _LAUNCH_TERMS.items()
        if attribute in attributes
    }


def spill_offsets(annotations: tuple[int, ...]) -> list[int]:
    """Annotations are pairs of a kind and an instruction's offset."""
    pairs = zip(annotations[::2], annotations[1::2], strict=False)
    return [offset for kind, offset in pairs if kind == _SPILL_ANNOTATION]


@dataclass(frozen=True)
class CallGraph:
    """Calls through pointers, by symbol index. Direct calls show in the relocations."""

    address_taken: dict[int, list[int]]  # Prototype -> functions.
    indirect_calls: dict[int, list[int]]  # Caller -> prototypes.

    @classmethod
    def read(cls, section: bytes) -> "CallGraph":
        """.nv.callgraph holds lists of pairs, each of which begins with (0, -number)."""
        graph, part = cls(defaultdict(list), defaultdict(list)), 0
        for function, other in struct.iter_unpack("<ii", section):
            if function == 0:
                part = -other
            elif part == 2:
                graph.address_taken[other].append(function)
            elif part == 3:
                graph.indirect_calls[function].append(other)
        return graph

    def indirect_callees(self, caller: int) -> list[int]:
        prototypes = self.indirect_calls.get(caller, [])
        return [callee for each in prototypes for callee in self.address_taken.get(each, [])]
