"""Reads the source line of each instruction from a cubin's DWARF line table.

NVIDIA adds an opcode for inlined calls, which the ELF library skips. nvdisasm knows it, but would
have to disassemble the whole cubin.
"""

import io
import posixpath
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.common.utils import struct_parse
from elftools.construct import ConstructError
from elftools.dwarf.structs import DWARFStructs

from warpgauge.code.cubin import Function
from warpgauge.code.disassembly import INSTRUCTION_BYTES
from warpgauge.code.model import Line

# DWARF's standard opcodes, and its extended ones.
_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_INLINED_CALL = 0x90  # Its first operand is the number of the caller's row in this sequence.
_SET_ADDRESS_BYTES = 3  # What precedes the address, to which a relocation points.
_SIGNS_OF_DAMAGE = (ELFError, ConstructError, ArithmeticError, LookupError, TypeError, ValueError)

# A line, the call through which it was inlined, that call's caller and so on.
Chain = tuple[Line, ...]


def source_lines(function: Function) -> list[Chain]:
    """One for each instruction. They are empty without a line table that can be read."""
    chains: list[Chain] = [()] * (function.code_size // INSTRUCTION_BYTES)
    if not function.line_table.sequences:
        return chains
    section = _section(function.path, function.line_table.offset, function.line_table.size)
    try:
        for start, addend in function.line_table.sequences:
            first, previous = 0, Chain()
            for address, chain in _rows(section, start - _SET_ADDRESS_BYTES):
                end = min(max(address + addend, 0) // INSTRUCTION_BYTES, len(chains))
                if previous and end > first:
                    chains[first:end] = [previous] * (end - first)
                first, previous = end, chain
    except _SIGNS_OF_DAMAGE:
        return [()] * len(chains)
    return chains


@lru_cache(maxsize=4)
def _section(path: Path, offset: int, size: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(offset)
        return stream.read(size)


@lru_cache(maxsize=16)
def _header(section: bytes, start: int) -> tuple[Any, list[str]]:
    """With its files, which are numbered from 1."""
    structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
    header = struct_parse(structs.Dwarf_lineprog_header, io.BytesIO(section), start)
    folders = [b"", *header["include_directory"]]
    paths = (posixpath.join(folders[each.dir_index], each.name) for each in header["file_entry"])
    return header, ["", *(posixpath.normpath(each.decode(errors="replace")) for each in paths)]


def _rows(section: bytes, position: int) -> Iterator[tuple[int, Chain]]:
    """Addresses and their lines, from `position` to the end of that sequence."""
    unit = 0
    while (end := unit + 4 + int.from_bytes(section[unit : unit + 4], "little")) <= position:
        unit = end
    header, files = _header(section, unit)
    base, lines, step = header.opcode_base, header.line_range, header.minimum_instruction_length

    def number(*, is_signed: bool = False) -> int:
        nonlocal position
        value = shift = 0
        while not shift or section[position - 1] & 0x80:
            value |= (section[position] & 0x7F) << shift
            position, shift = position + 1, shift + 7
        return value - (1 << shift) if is_signed and value >> (shift - 1) else value

    address, file, line, caller = 0, 1, 1, 0
    rows: list[Chain] = [()]
    while True:
        opcode, position = section[position], position + 1
        if opcode >= base:
            address += (opcode - base) // lines * step
            line += header.line_base + (opcode - base) % lines
        if opcode >= base or opcode == _COPY:
            rows.append((Line(files[file], line),) * (line > 0) + rows[caller])
            yield address, rows[-1]
        elif opcode == 0:
            end = number() + position
            opcode, position = section[position], position + 1
            if opcode == _END_SEQUENCE:
                yield address, ()
                return
            if opcode == _SET_ADDRESS:
                address = int.from_bytes(section[position:end], "little")
            elif opcode == _INLINED_CALL:
                caller = number()
            position = max(position, end)
        elif opcode == _ADVANCE_PC:
            address += number() * step
        elif opcode == _ADVANCE_LINE:
            line += number(is_signed=True)
        elif opcode == _SET_FILE:
            file = number()
        elif opcode == _CONST_ADD_PC:
            address += (255 - base) // lines * step
        elif opcode == _FIXED_ADVANCE_PC:
            address += int.from_bytes(section[position : position + 2], "little")
            position += 2
        else:
            for _ in range(header.standard_opcode_lengths[opcode - 1]):
                number()
