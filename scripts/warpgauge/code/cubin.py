"""Reads the functions and the variables of one cubin, without disassembling anything."""

import hashlib
import io
import math
import struct
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from warpgauge.code.architectures import capability_of, reserved_shared_in_cubin
from warpgauge.code.attributes import Attribute, CallGraph, launch_terms, records, spill_offsets
from warpgauge.code.extraction import CubinFile
from warpgauge.code.names import readable
from warpgauge.code.variables import Relocation, Space, Variable, make_variable
from warpgauge.errors import WarpgaugeError

# Constant banks: the compiler's own literals, __constant__ variables, and addresses of globals.
LITERAL_BANK, CONSTANT_BANK, ADDRESS_BANK = 2, 3, 4

_SIGNS_OF_DAMAGE = (
    ELFError,
    struct.error,
    ArithmeticError,
    AttributeError,
    LookupError,
    ValueError,
)
_KERNEL_FLAG, _MANAGED_FLAG = 0x10, 0x04  # In a symbol's st_other.
_UNBOUNDED_STACK = 0xFFFFFFFF
_FIRST_TOOLKIT_TO_MARK_SPILLS = 126


class Slot(NamedTuple):
    """A place in a constant bank: a __constant__ variable, or the address of a global."""

    bank: int
    offset: int
    size: int
    variable: Variable


class Banks(NamedTuple):
    slots: tuple[Slot, ...]  # Sorted.
    digest: bytes


class LineTable(NamedTuple):
    """Where .debug_line lies in the file, and the relocations that begin a function's rows."""

    offset: int = 0
    size: int = 0
    sequences: tuple[tuple[int, int], ...] = ()  # Each relocation's offset and addend.


@dataclass(frozen=True)
class Function:
    symbol: str
    is_kernel: bool
    is_local: bool
    is_linked: bool
    compiler: bytes  # The version of ptxas and, from CUDA 13 on, its options.
    path: Path
    code_offset: int
    code_size: int
    code_digest: bytes
    literals: bytes
    banks: Banks
    relocations: tuple[Relocation, ...]
    calls_through_pointers: bool
    indirect_callees: tuple[str, ...]
    copied_callees: tuple[str, ...]  # Not inlined, but part of this function's code.
    registers: int
    stack_bytes: int  # Once linked, a kernel's includes its callees'.
    shared_bytes: int
    max_threads: int | None
    requires_max_threads: bool
    launch_terms: dict[str, str]
    spill_offsets: tuple[int, ...] | None  # None where the toolkit did not mark them.
    line_table: LineTable

    def code(self) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(self.code_offset)
            return stream.read(self.code_size)


@dataclass(frozen=True)
class Cubin:
    functions: dict[str, Function]
    variables: dict[str, Variable]
    exported: frozenset[str]
    imported: dict[str, bool]  # True for a function.
    slots: tuple[Slot, ...]
    ptx_capability: int  # Of the PTX that it was compiled from.


def read_cubin(file: CubinFile) -> Cubin:
    try:
        return _Reader(file).read()
    except _SIGNS_OF_DAMAGE as error:
        raise WarpgaugeError(
            f"{file.source}: its {file.architecture} device code is damaged ({error})"
        ) from error


def _space_of(section: str) -> Space | None:
    if section.startswith((".nv.shared.", ".nv_debug.shared")):
        return Space.SHARED
    if section.startswith(".nv.global"):
        return Space.DEVICE
    return Space.CONSTANT if section == f".nv.constant{CONSTANT_BANK}" else None


class _Reader:
    def __init__(self, file: CubinFile) -> None:
        self.file = file
        self.image = file.path.read_bytes()
        elf = ELFFile(io.BytesIO(self.image))
        self.is_linked = elf["e_type"] != "ET_REL"
        self.flags: int = elf["e_flags"]
        self.sections: list[Any] = list(elf.iter_sections())
        self.by_name = {section.name: section for section in self.sections}
        self.symbols: list[Any] = list(self.by_name[".symtab"].iter_symbols())
        self.defined_in: dict[str, list[int]] = defaultdict(list)
        for index, symbol in enumerate(self.symbols):
            if isinstance(symbol["st_shndx"], int) and symbol["st_info"]["type"] != "STT_SECTION":
                self.defined_in[self.sections[symbol["st_shndx"]].name].append(index)
        self.by_symbol = {
            (attribute, words[0]): words[1]
            for attribute, words in records(self._data(".nv.info"))
            if len(words) == 2
        }
        self.call_graph = CallGraph.read(self._data(".nv.callgraph"))
        self.line_sequences = defaultdict(list)
        for each in self._relocations(".debug_line"):
            self.line_sequences[each.symbol].append((each.offset, each.addend))

    def read(self) -> Cubin:
        variables = self._variables()
        banks = self._banks(variables)
        functions = {
            self.symbols[index].name: self._function(index, banks)
            for section, indices in self.defined_in.items()
            for index in indices
            if section == f".text.{self.symbols[index].name}"
        }
        exported = (each.name for each in self.symbols if each["st_info"]["bind"] != "STB_LOCAL")
        imported = {
            each.name: each["st_info"]["type"] == "STT_FUNC"
            for each in self.symbols
            if each["st_shndx"] == "SHN_UNDEF"
        }
        defined = frozenset(exported) & {*functions, *variables}
        return Cubin(functions, variables, defined, imported, banks.slots, self._ptx_capability())

    def _ptx_capability(self) -> int:
        note = self._data(".note.nv.cuinfo") or self._data(".note.nv.cuver")
        return int.from_bytes(note[26:28], "little") if note else self.flags >> 16 & 0xFF

    def _data(self, name: str) -> bytes:
        if name not in self.by_name:
            return b""
        start = self.by_name[name]["sh_offset"]
        return self.image[start : start + self.by_name[name]["sh_size"]]

    def _relocations(self, target: str) -> list[Relocation]:
        return sorted(
            Relocation(
                each["r_offset"],
                each["r_info_type"],
                each.entry.get("r_addend", 0),
                self.symbols[each["r_info_sym"]].name,
            )
            for name in (f".rel{target}", f".rela{target}")
            if name in self.by_name
            for each in self.by_name[name].iter_relocations()
        )

    def _variables(self) -> dict[str, Variable]:
        variables = {}
        for section, indices in self.defined_in.items():
            if (space := _space_of(section)) is None:
                continue
            is_blank = section == ".nv.global" or space is Space.SHARED
            data, pointers = b"" if is_blank else self._data(section), self._relocations(section)
            for index in indices:
                symbol = self.symbols[index]
                start, end = symbol["st_value"], symbol["st_value"] + symbol["st_size"]
                own = pointers[bisect_left(pointers, (start,)) : bisect_left(pointers, (end,))]
                variables[symbol.name] = make_variable(
                    symbol.name,
                    Space.MANAGED if self._flags(index) & _MANAGED_FLAG else space,
                    end - start,
                    data[start:end],
                    tuple(each._replace(offset=each.offset - start) for each in own),
                )
        return variables

    def _banks(self, variables: dict[str, Variable]) -> Banks:
        """Before linking, the relocations name every variable, so no slots are needed."""
        indices = self.defined_in.get(f".nv.constant{CONSTANT_BANK}", []) if self.is_linked else []
        slots = [
            Slot(CONSTANT_BANK, symbol["st_value"], symbol["st_size"], variables[symbol.name])
            for symbol in (self.symbols[index] for index in indices)
        ]
        for each in self._relocations(f".nv.constant{ADDRESS_BANK}"):
            function = Variable(readable(each.symbol))
            slots.append(Slot(ADDRESS_BANK, each.offset, 8, variables.get(each.symbol, function)))
        slots.sort(key=lambda each: each[:3])
        return Banks(tuple(slots), hashlib.sha256(repr(slots).encode()).digest())

    def _function(self, index: int, banks: Banks) -> Function:
        symbol = self.symbols[index]
        text = self.by_name[f".text.{symbol.name}"]
        own: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for attribute, words in records(self._data(f".nv.info.{symbol.name}")):
            own[attribute] += words
        terms, literals = launch_terms(own), f".nv.constant{LITERAL_BANK}.{symbol.name}"
        block = own[Attribute.REQUIRED_THREADS] or own[Attribute.MAX_THREADS]
        toolkit = max(own[Attribute.TOOLKIT_VERSION], default=0)
        marks_spills = toolkit >= _FIRST_TOOLKIT_TO_MARK_SPILLS
        stack_bytes = self.by_symbol.get((Attribute.MIN_STACK_SIZE, index), _UNBOUNDED_STACK)
        if stack_bytes == _UNBOUNDED_STACK or not self.is_linked:
            stack_bytes = self.by_symbol.get((Attribute.FRAME_SIZE, index), 0)
        return Function(
            symbol=symbol.name,
            is_kernel=bool(self._flags(index) & _KERNEL_FLAG),
            is_local=symbol["st_info"]["bind"] == "STB_LOCAL",
            is_linked=self.is_linked,
            compiler=self._data(".note.nv.tkinfo") or str(toolkit).encode(),
            path=self.file.path,
            code_offset=text["sh_offset"],
            code_size=text["sh_size"],
            code_digest=hashlib.sha256(self._data(text.name)).digest(),
            literals=self._data(literals),
            banks=banks,
            relocations=(*self._relocations(text.name), *self._relocations(literals)),
            calls_through_pointers=index in self.call_graph.indirect_calls,
            indirect_callees=self._names(self.call_graph.indirect_callees(index)),
            copied_callees=self._names([i for i in self.defined_in[text.name] if i != index]),
            registers=self.by_symbol.get((Attribute.REGISTERS, index), text["sh_info"] >> 24),
            stack_bytes=stack_bytes,
            shared_bytes=self._shared_bytes(symbol.name),
            max_threads=math.prod(block) if block else None,
            requires_max_threads=bool(own[Attribute.REQUIRED_THREADS]),
            launch_terms=terms,
            spill_offsets=(*spill_offsets(own[Attribute.ANNOTATIONS]),) if marks_spills else None,
            line_table=self._line_table(symbol.name),
        )

    def _line_table(self, function: str) -> LineTable:
        if function not in self.line_sequences:
            return LineTable()
        section = self.by_name[".debug_line"]
        return LineTable(
            section["sh_offset"], section["sh_size"], (*self.line_sequences[function],)
        )

    def _names(self, indices: list[int]) -> tuple[str, ...]:
        return tuple(self.symbols[index].name for index in indices)

    def _flags(self, index: int) -> int:
        # The library splits st_other into fields, and drops this vendor's bits.
        table = self.by_name[".symtab"]
        return int(self.image[table["sh_offset"] + index * table["sh_entsize"] + 5])

    def _shared_bytes(self, function: str) -> int:
        section = self.by_name.get(f".nv.shared.{function}")
        size: int = 0 if section is None else section["sh_size"]
        if self.is_linked:
            size -= reserved_shared_in_cubin(capability_of(self.file.architecture))
        return max(size, 0)
