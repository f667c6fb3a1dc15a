"""Finds which slots of the constant banks a function reads.

Linked code no longer names its variables. Most reads give their offset outright, as in
c[0x3][0x10]. For c[0x3][R2+0x4], the array's offset may have been added to R2 earlier, so the
constant part of each register is followed through moves, sums and forward branches.
"""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from warpgauge.code.architectures import constant_window_offset
from warpgauge.code.cubin import ADDRESS_BANK, CONSTANT_BANK, LITERAL_BANK, Function, Slot
from warpgauge.code.disassembly import Instruction

# table[i - 2] begins before `table`, by at most this many bytes.
NEAR_BYTES = 16

_BANK_OPERAND = re.compile(r"c\[0x(\w+)\] ?\[(U?R\w+)?\+?(-?0x\w+)?\]")
_REGISTER = re.compile(r"\b(U?R)(\d+)")
_ADDED_REGISTER = re.compile(r"(?<![-\w])U?R\d+")
_PREDICATE = re.compile(r"!?U?P(\d|T)$")
_MOST_ALTERNATIVES = 16
_MOVES = {"MOV", "R2UR", "LDC", "LDCU"}
_SUMS = {"IADD", "IADD3", "VIADD"}


@dataclass
class Use:
    slot: Slot
    is_certain: bool = False
    # Which of a __constant__ variable's bytes are read.
    spans: set[tuple[int, int]] = field(default_factory=set)


class _Value(NamedTuple):
    """One of `constants`, plus something unknown unless it is exact."""

    constants: frozenset[int]
    is_exact: bool = True
    is_pointer: bool = False  # Counts from the ordinary address of the constant bank.
    was_read: bool = False  # Has served as an address, so further steps stay in its variable.


_UNKNOWN = _Value(frozenset({0}), is_exact=False)
# A pointer that is turned back into an offset. Its variable was noted when it was made.
_NOTED = _Value(frozenset())
_Registers = dict[str, _Value]


def find_uses(function: Function, code: Sequence[Instruction], capability: int) -> list[Use]:
    """In the order in which the code first reads them."""
    if not function.banks.slots:
        return []
    tracker = _Tracker(function, f"c[0x0][{constant_window_offset(capability):#x}]")
    tracker.follow(code)
    return list(tracker.uses.values())


def loaded_number(instruction: Instruction) -> int | None:
    """The number that an instruction puts into a register, in any of the compiler's spellings."""
    _, opcode, operands, _ = instruction
    if opcode.startswith("HFMA2") and operands[1:3] == ("-RZ", "RZ") and len(operands) == 5:
        try:
            halves = struct.pack(">ee", float(operands[3]), float(operands[4]))
        except (ValueError, OverflowError):
            return None
        return int.from_bytes(halves, "big")
    if opcode == "CS2R" and operands[-1] == "SRZ":
        return 0
    if opcode.startswith(("MOV", "UMOV", "IMAD.MOV")) and len(operands) in (2, 4):
        return _number(operands[-1]) if operands[1:-1] in ((), ("RZ", "RZ")) else None
    return None


def _operation(instruction: Instruction) -> str:
    """Without modifiers, and without the U of the variants that a whole warp shares."""
    return instruction.opcode.removeprefix("U").partition(".")[0]


def _number(operand: str) -> int | None:
    if operand in ("RZ", "URZ"):
        return 0
    return int(operand, 16) if re.fullmatch("-?0x[0-9a-f]+", operand) else None


@lru_cache(maxsize=4096)
def _width(opcode: str) -> int:
    """The bytes that an instruction reads from a constant bank, or a few more."""
    modifiers = set(opcode.split("."))
    if "128" in modifiers:
        return 16
    return 8 if opcode[0] == "D" or modifiers & {"64", "WIDE", "F64", "S64", "U64"} else 4


def _either(a: _Value, b: _Value) -> _Value:
    constants = frozenset(sorted(a.constants | b.constants)[:_MOST_ALTERNATIVES])
    is_pointer, was_read = a.is_pointer or b.is_pointer, a.was_read or b.was_read
    return _Value(constants, a.is_exact and b.is_exact, is_pointer, was_read)


def _sum(a: _Value, b: _Value) -> _Value:
    sums = {(x + y + 2**31) % 2**32 - 2**31 for x in a.constants for y in b.constants}
    constants = frozenset(sorted(sums)[:_MOST_ALTERNATIVES])
    return _Value(constants, a.is_exact and b.is_exact, a.is_pointer or b.is_pointer)


def _merged(a: _Registers | None, b: _Registers) -> _Registers:
    if a is None:
        return dict(b)
    return (
        a | b | {name: _either(a[name], b[name]) for name in a if a[name] != b.get(name, a[name])}
    )


class _Tracker:
    def __init__(self, function: Function, window: str) -> None:
        self.slots = function.banks.slots
        self.starts = [slot[:2] for slot in self.slots]
        self.literals = function.literals
        self.window = window
        self.registers: _Registers = {}
        self.uses: dict[int, Use] = {}
        # By register and its constant part: the displacements read, and their widths.
        self.indexed: dict[tuple[str, int, bool], dict[int, int]] = defaultdict(dict)
        self.stepping: set[str] = set()

    def follow(self, code: Sequence[Instruction]) -> None:
        operands = {operand for each in set(code) for operand in each.operands if "c[" in operand}
        has_pointers = self.window in operands
        indexed = (f"c[{bank:#x}][{r}" for bank in (CONSTANT_BANK, ADDRESS_BANK) for r in "RU")
        needs_registers = has_pointers or any(map(" ".join(operands).__contains__, indexed))
        if not needs_registers:
            for instruction in dict.fromkeys(code):
                self._note_reads(instruction)
            return
        arriving: dict[int, _Registers] = {}
        falls_through = True
        for position, instruction in enumerate(code):
            if position in arriving:
                before = self.registers if falls_through else None
                self.registers = _merged(before, arriving.pop(position))
            self._note_reads(instruction)
            self._execute(instruction, has_pointers)
            if instruction.jump and instruction.jump > 0:
                target = position + instruction.jump
                arriving[target] = _merged(arriving.get(target), self.registers)
            falls_through = instruction.falls_through
        self._note_indexed_reads()

    def _note_reads(self, instruction: Instruction) -> None:
        for operand in instruction.operands:
            found = "c[" in operand and _BANK_OPERAND.search(operand)
            if not found or (bank := int(found[1], 16)) not in (CONSTANT_BANK, ADDRESS_BANK):
                continue
            register, displacement = found[2] or "RZ", int(found[3] or "0", 16)
            value, width = self._value(register), _width(instruction.opcode)
            for start in sorted(value.constants):
                if bank == ADDRESS_BANK or register in ("RZ", "URZ"):
                    self._note(bank, start + displacement, width)
                else:
                    self.indexed[register, start, value.is_exact][displacement] = width
                    self.registers[register] = value._replace(was_read=True)

    def _note_indexed_reads(self) -> None:
        for (register, start, is_exact), widths in self.indexed.items():
            end = None
            for displacement, width in sorted(widths.items()):
                # A loop may be unrolled further than its array is long.
                if end is None or displacement > end or register not in self.stepping:
                    self._note(CONSTANT_BANK, start + displacement, None, is_exact)
                end = displacement + width

    def _note(self, bank: int, start: int, width: int | None, is_exact: bool = True) -> None:
        """Without a width, any part of the variable may be read."""
        indices = list(self._slots_at(bank, start, width, is_exact))
        for index in indices:
            slot = self.slots[index]
            use = self.uses.setdefault(index, Use(slot))
            use.is_certain |= width is not None or len(indices) == 1
            first = start - slot.offset
            use.spans.add((max(first, 0), first + width) if width else (0, slot.size))

    def _slots_at(self, bank: int, start: int, width: int | None, is_exact: bool) -> Iterator[int]:
        at = bisect_right(self.starts, (bank, start)) - 1
        for index in range(max(at, 0), len(self.slots)):
            slot = self.slots[index]
            if slot.bank < bank or (slot.bank == bank and start >= slot.offset + slot.size):
                continue
            if slot.bank > bank or slot.offset >= start + max(width or 0, NEAR_BYTES + 1):
                return
            if is_exact:
                if slot.offset < start + (width or 1):
                    yield index
            # An index cannot run through a single number, so table[i - 1] does not read one.
            elif slot.size > 4:
                yield index
                if slot.offset >= start:
                    return

    def _value(self, operand: str) -> _Value:
        if operand in self.registers:
            return self.registers[operand]
        if operand == self.window:
            return _Value(frozenset({0}), is_pointer=True)
        if operand.startswith("-") and self._value(operand[1:]).is_pointer:
            return _NOTED
        number = _number(operand)
        found = _BANK_OPERAND.fullmatch(operand)
        if found and int(found[1], 16) == LITERAL_BANK and found[2] in (None, "RZ", "URZ"):
            start = int(found[3] or "0", 16)
            number = int.from_bytes(self.literals[start : start + 4], "little")
        return _UNKNOWN if number is None else _Value(frozenset({number}))

    def _execute(self, instruction: Instruction, has_pointers: bool) -> None:
        operands = [each for each in instruction.operands if not _PREDICATE.match(each)]
        written = operands and "SETP" not in instruction.opcode and _REGISTER.fullmatch(operands[0])
        result = _UNKNOWN
        if written and (stepped := self._stepped_register(instruction, operands)):
            self.stepping.add(stepped)
            result = self.registers[stepped]
        elif written:
            result = self._result(instruction, operands[1:])
        if has_pointers:
            self._note_pointers(instruction, " ".join(operands[bool(written) :]), result)
        if not written:
            return
        if instruction.predicate:
            result = _either(result, self.registers.get(written[0], result))
        else:
            for more in range(_width(instruction.opcode) // 4):
                self.registers.pop(f"{written[1]}{int(written[2]) + more}", None)
        if result != _UNKNOWN:
            self.registers[written[0]] = result

    def _stepped_register(self, instruction: Instruction, operands: list[str]) -> str | None:
        """The address in `address + number`, where that is a step of a loop over an array."""
        if _operation(instruction) not in _SUMS:
            return None
        terms = [each for each in operands[1:] if _number(each) is None]
        value = self._value(terms[0]) if len(terms) == 1 else _UNKNOWN
        return terms[0] if value.was_read and (value.is_exact or terms == operands[:1]) else None

    def _note_pointers(self, instruction: Instruction, sources: str, result: _Value) -> None:
        """A pointer is finished by the sum with its variable's offset, or else by its first use."""
        if _operation(instruction) in _SUMS and result.constants:
            pointers = [result]
        elif result.is_pointer and result.is_exact and result.constants:  # Only copied.
            return
        else:
            pointers = [self._value(found[0]) for found in _ADDED_REGISTER.finditer(sources)]
        for start in sorted({n for each in pointers if each.is_pointer for n in each.constants}):
            self._note(CONSTANT_BANK, start, None)

    def _result(self, instruction: Instruction, sources: list[str]) -> _Value:
        if (number := loaded_number(instruction)) is not None:
            return _Value(frozenset({number}))
        operation, modifiers = _operation(instruction), instruction.opcode.split(".")
        if not sources or "X" in modifiers or "HI" in modifiers:
            return _UNKNOWN
        if operation in _MOVES:
            return self._value(sources[0])
        if operation == "SEL":
            return _either(self._value(sources[0]), self._value(sources[1]))
        # An index that is scaled cannot be where an array begins.
        if operation == "LEA":
            return self._value(sources[1])._replace(is_exact=False, was_read=False)
        if operation == "IMAD" and sources[1] != "0x1":
            base = self._value(sources[2])
            return base if sources[0] == "RZ" else base._replace(is_exact=False, was_read=False)
        if operation == "IMAD":
            terms = sources[::2]
        elif operation == "LOP3" and sources[-1] == "0xfc":  # a | b
            terms = sources[:2]
        elif operation in _SUMS:
            terms = sources
        else:
            return _UNKNOWN
        total = self._value(terms[0])
        for each in terms[1:]:
            total = _sum(total, self._value(each))
        return total
