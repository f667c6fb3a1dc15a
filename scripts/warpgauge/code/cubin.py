"""Reads the functions and the variables of one cubin, without disassembling anything."""

import hashlib
import io
import math
import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from warpgauge.code.architectures import capability_of, reserved_shared_in_cubin
from warpgauge.code.attributes import Attribute, CallGraph, records, spill_offsets
from warpgauge.code.extraction import CubinFile
from warpgauge.code.names import readable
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
_KERNEL_FLAG = 0x10  # In a symbol's st_other.
_UNBOUNDED_STACK = 0xFFFFFFFF
_FIRST_TOOLKIT_TO_MARK_SPILLS = 126
# Strings hold file names and are numbered through the file. Virtual tables hold only addresses.
_COMPILER_DATA = re.compile(r"\$str|__unnamed_|__T\d|__func__|_ZTV")


class Variable(NamedTuple):
    name: str  # Empty for the compiler's own data.
    value: bytes  # Empty where it is not known, and for a global that starts as zeros.
    is_constant: bool = False
    is_function: bool = False  # One outside the cubin, whose address is kept like a global's.


class Slot(NamedTuple):
    """A place in a constant bank: a __constant__ variable, or the address of a global."""

    bank: int
    offset: int
    size: int
    variable: Variable


class Banks(NamedTuple):
    slots: tuple[Slot, ...]  # Sorted.
    digest: bytes


class Relocation(NamedTuple):
    offset: int
    type: int
    addend: int
    symbol: str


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
    indirect_callees: tuple[str, ...]
    copied_callees: tuple[str, ...]  # Not inlined, but part of this function's code.
    registers: int
    stack_bytes: int  # Once linked, a kernel's includes its callees'.
    shared_bytes: int
    max_threads: int | None
    requires_max_threads: bool
    spill_offsets: tuple[int, ...] | None  # None where the toolkit did not mark them.

    def code(self) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(self.code_offset)
            return stream.read(self.code_size)


@dataclass(frozen=True)
class Cubin:
    functions: dict[str, Function]
    variables: dict[str, Variable]
    exported: frozenset[str]
    imported_functions: frozenset[str]


def read_cubin(file: CubinFile) -> Cubin:
    try:
        return _Reader(file).read()
    except _SIGNS_OF_DAMAGE as error:
        raise WarpgaugeError(
            f"{file.source}: its {file.architecture} device code is damaged ({error})"
        ) from error


class _Reader:
    def __init__(self, file: CubinFile) -> None:
        self.file = file
        self.image = file.path.read_bytes()
        elf = ELFFile(io.BytesIO(self.image))
        self.is_linked = elf["e_type"] != "ET_REL"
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
        imported = frozenset(
            each.name
            for each in self.symbols
            if each["st_shndx"] == "SHN_UNDEF" and each["st_info"]["type"] == "STT_FUNC"
        )
        return Cubin(functions, variables, frozenset(exported) & {*functions, *variables}, imported)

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
        for section in (f".nv.constant{CONSTANT_BANK}", ".nv.global.init", ".nv.global"):
            data = b"" if section == ".nv.global" else self._data(section)
            is_constant = "constant" in section
            for symbol in (self.symbols[index] for index in self.defined_in.get(section, [])):
                value = data[symbol["st_value"] : symbol["st_value"] + symbol["st_size"]]
                if not is_constant and _COMPILER_DATA.match(symbol.name):
                    variables[symbol.name] = Variable("", b"")
                else:
                    variables[symbol.name] = Variable(readable(symbol.name), value, is_constant)
        return variables

    def _banks(self, variables: dict[str, Variable]) -> Banks:
        """Before linking, the relocations name every variable, so no slots are needed."""
        indices = self.defined_in.get(f".nv.constant{CONSTANT_BANK}", []) if self.is_linked else []
        slots = [
            Slot(CONSTANT_BANK, symbol["st_value"], symbol["st_size"], variables[symbol.name])
            for symbol in (self.symbols[index] for index in indices)
        ]
        for each in self._relocations(f".nv.constant{ADDRESS_BANK}"):
            function = Variable(readable(each.symbol), b"", is_function=True)
            slots.append(Slot(ADDRESS_BANK, each.offset, 8, variables.get(each.symbol, function)))
        slots.sort()
        return Banks(tuple(slots), hashlib.sha256(repr(slots).encode()).digest())

    def _function(self, index: int, banks: Banks) -> Function:
        symbol = self.symbols[index]
        text = self.by_name[f".text.{symbol.name}"]
        own: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for attribute, words in records(self._data(f".nv.info.{symbol.name}")):
            own[attribute] += words
        block = own[Attribute.REQUIRED_THREADS] or own[Attribute.MAX_THREADS]
        toolkit = max(own[Attribute.TOOLKIT_VERSION], default=0)
        marks_spills = toolkit >= _FIRST_TOOLKIT_TO_MARK_SPILLS
        stack_bytes = self.by_symbol.get((Attribute.MIN_STACK_SIZE, index), _UNBOUNDED_STACK)
        if stack_bytes == _UNBOUNDED_STACK or not self.is_linked:
            stack_bytes = self.by_symbol.get((Attribute.FRAME_SIZE, index), 0)
        return Function(
            symbol=symbol.name,
            is_kernel=self._is_kernel(index),
            is_local=symbol["st_info"]["bind"] == "STB_LOCAL",
            is_linked=self.is_linked,
            compiler=self._data(".note.nv.tkinfo") or str(toolkit).encode(),
            path=self.file.path,
            code_offset=text["sh_offset"],
            code_size=text["sh_size"],
            code_digest=hashlib.sha256(self._data(text.name)).digest(),
            literals=self._data(f".nv.constant{LITERAL_BANK}.{symbol.name}"),
            banks=banks,
            relocations=tuple(self._relocations(text.name)),
            indirect_callees=self._names(self.call_graph.indirect_callees(index)),
            copied_callees=self._names([i for i in self.defined_in[text.name] if i != index]),
            registers=self.by_symbol.get((Attribute.REGISTERS, index), text["sh_info"] >> 24),
            stack_bytes=stack_bytes,
            shared_bytes=self._shared_bytes(symbol.name),
            max_threads=math.prod(block) if block else None,
            requires_max_threads=bool(own[Attribute.REQUIRED_THREADS]),
            spill_offsets=(*spill_offsets(own[Attribute.ANNOTATIONS]),) if marks_spills else None,
        )

    def _names(self, indices: list[int]) -> tuple[str, ...]:
        return tuple(self.symbols[index].name for index in indices)

    def _is_kernel(self, index: int) -> bool:
        # The library splits st_other into fields, and drops this vendor's bit.
        table = self.by_name[".symtab"]
        return bool(self.image[table["sh_offset"] + index * table["sh_entsize"] + 5] & _KERNEL_FLAG)

    def _shared_bytes(self, function: str) -> int:
        section = self.by_name.get(f".nv.shared.{function}")
        size: int = 0 if section is None else section["sh_size"]
        if self.is_linked:
            size -= reserved_shared_in_cubin(capability_of(self.file.architecture))
        return max(size, 0)
