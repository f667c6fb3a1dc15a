"""Finds changes in code that a build holds only as PTX or as input for link-time optimisation.

Neither has registers or instructions yet, so a change in it can be seen but not compared.
"""

import hashlib
import mmap
import struct
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.architectures import capability_of, is_among
from warpgauge.code.containers import FATBIN_MAGIC
from warpgauge.code.extraction import HOW_TO_COMPILE, Extracted
from warpgauge.code.model import CodeDiff, Gap
from warpgauge.code.names import is_warpgauges_own, readable
from warpgauge.code.ptx import Module
from warpgauge.text import counted

_CUBIN, _LTO_INPUT = 2, 8  # The kinds of a fatbin's entries.
_FATBIN = struct.Struct("<6xHQ")  # The sizes of the header and of the entries.
_ENTRY = struct.Struct("<H2xIQ12xI")  # Kind, sizes of the header and the content, capability.


class _Piece(NamedTuple):
    name: str
    architecture: str
    digest: bytes


def compare_uncompiled(
    sides: Sequence[Extracted], compiled: Sequence[Set[tuple[str, int]]], wanted: Sequence[str]
) -> CodeDiff:
    """`compiled` has each side's symbols with machine code, and the capabilities that it serves."""
    result = CodeDiff([])
    ptx = [_lone_ptx(*each, wanted) for each in zip(sides, compiled, strict=True)]
    lto = [_lone_lto_input(side, wanted) for side in sides]
    for (old, new), noun, form, remedy in (
        (ptx, "kernel", "PTX alone", HOW_TO_COMPILE),
        (lto, "object", "input for link-time optimisation", "compare the linked files"),
    ):
        known = {(each.digest, capability_of(each.architecture)) for each in old}
        pieces = dict.fromkeys(new)
        changed = [e for e in pieces if (e.digest, capability_of(e.architecture)) not in known]
        reason = f"it is {form}, which changed; {remedy}"
        result.gaps.extend(Gap(each.name, each.architecture, reason) for each in changed)
        if unchanged := len(pieces) - len(changed):
            result.notes.append(f"Unchanged, and not listed: {counted(unchanged, noun)} as {form}.")
    return result


def _lone_ptx(
    side: Extracted, compiled: Set[tuple[str, int]], wanted: Sequence[str]
) -> Iterator[_Piece]:
    for module in map(Module, side.ptx):
        if is_among(module.architecture, wanted):
            capability = capability_of(module.architecture)
            for symbol in module.exported():
                name = readable(symbol)
                if (symbol, capability) not in compiled and not is_warpgauges_own(name):
                    yield _Piece(name, module.architecture, module.digest([name], with_data=True))


def _lone_lto_input(side: Extracted, wanted: Sequence[str]) -> Iterator[_Piece]:
    for path, name in side.with_lto_input.items():
        for fatbin in _fatbins(path):
            for (kind, capability), digest in fatbin.items():
                is_alone = kind == _LTO_INPUT and (_CUBIN, capability) not in fatbin
                if is_alone and is_among(f"sm_{capability}", [e.rstrip("af") for e in wanted]):
                    yield _Piece(f"part of {name}", f"sm_{capability}", digest)


def _fatbins(path: Path) -> Iterator[dict[tuple[int, int], bytes]]:
    """Digests by kind and capability. cuobjdump lists this kind of entry, but extracts none."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        start = image.find(FATBIN_MAGIC)
        while 0 <= start <= len(image) - _FATBIN.size:
            header, size = _FATBIN.unpack_from(image, start)
            position, end, entries = start + header, start + header + size, {}
            while position + _ENTRY.size <= end <= len(image):
                kind, header, size, capability = _ENTRY.unpack_from(image, position)
                position += max(header, _ENTRY.size) + size
                entries[kind, capability] = hashlib.sha256(
                    image[position - size : position]
                ).digest()
            yield entries
            start = image.find(FATBIN_MAGIC, end if entries and position == end else start + 1)
