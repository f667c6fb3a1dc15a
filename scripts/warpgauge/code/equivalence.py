"""Tells code that only moved from code that changed, and finds changes in the data that it uses."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from warpgauge.code.addresses import NEAR_BYTES, Use, find_uses, loaded_number
from warpgauge.code.cubin import CONSTANT_BANK, Slot
from warpgauge.code.disassembly import Instruction
from warpgauge.code.kernels import Part
from warpgauge.code.variables import changed_values

_NUMBER = re.compile(r"-?0x[0-9a-f]+|\bU?RZ\b")
_INDEX_WITHOUT_OFFSET = re.compile(r"(?<=\]\[)(U?R\d+)(?=\])")
_ASSERT_HANDLER, _ASSERT_LINE_REGISTER = "__assertfail", "R8"


@dataclass(frozen=True)
class Disassembled:
    part: Part
    code: Sequence[Instruction]
    capability: int

    @cached_property
    def uses(self) -> list[Use]:
        return find_uses(self.part.function, self.code, self.capability)

    @property
    def calls(self) -> set[str]:
        """Whole-program code reaches functions such as vprintf through a constant bank."""
        variables = (use.slot.variable for use in self.uses)
        return {*self.part.calls, *(each.name for each in variables if each.is_function)}


def is_same_code(old: Disassembled, new: Disassembled) -> bool:
    """True if nothing differs but where variables lie, and the line numbers of assertions."""
    before, after = old.part.function, new.part.function
    if old.part.links != new.part.links or len(before.literals) != len(after.literals):
        return False
    if _trades_variables(old, new):
        return False
    if (before.code_digest, before.literals) == (after.code_digest, after.literals):
        return True
    if len(old.code) != len(new.code):
        return False
    moves = [(a.slot, b.slot.offset - a.slot.offset) for a, b in _common_uses(old, new)]
    # With the same instructions and other bytes, the schedule has changed.
    if before.code_digest != after.code_digest and old.code == new.code:
        return False
    literals = zip(_words(before.literals), _words(after.literals), strict=True)
    if not all(_follows_a_move(a, b, moves) for a, b in literals):
        return False
    for position, (a, b) in enumerate(zip(old.code, new.code, strict=True)):
        if a != b:
            (old_shape, old_numbers), (new_shape, new_numbers) = _split(a), _split(b)
            if old_shape != new_shape:
                return False
            numbers = zip(old_numbers, new_numbers, strict=True)
            if not all(_follows_a_move(x, y, moves) for x, y in numbers) and not (
                _ASSERT_HANDLER in old.calls and _passes_a_line_number(old.code, position)
            ):
                return False
    return True


def changed_data(old: Disassembled, new: Disassembled) -> Iterator[str]:
    pointees = old.part.pointees, new.part.pointees
    # Literals go by their order, which says nothing once one has been added.
    has_same_literals = _literal_count(old) == _literal_count(new)
    for before, after in _common_uses(old, new):
        a, b = before.slot.variable, after.slot.variable
        spans = before.spans | after.spans if before.slot.bank == CONSTANT_BANK else None
        doubt = "" if before.is_certain or after.is_certain else ", which it may read"
        if a.name or has_same_literals:
            yield from (text + doubt for text in changed_values(a, b, pointees, spans))
    waiting = defaultdict(list)
    for b in reversed(new.part.variables):
        waiting[b.name].append(b)
    for a in old.part.variables:
        if waiting[a.name] and (a.name or has_same_literals):
            yield from changed_values(a, waiting[a.name].pop(), pointees)
    yield from (f"now uses {name}" for name in _variables_only_in(new, old))
    yield from (f"no longer uses {name}" for name in _variables_only_in(old, new))


def uses_moved_data(old: Disassembled, new: Disassembled) -> bool:
    return any(a.slot.offset != b.slot.offset for a, b in _common_uses(old, new))


def _literal_count(side: Disassembled) -> int:
    variables = (*side.part.variables, *(use.slot.variable for use in side.uses))
    return sum(not each.name for each in variables)


def _trades_variables(old: Disassembled, new: Disassembled) -> bool:
    """Two variables that trade their places in memory and in the code leave the bytes equal."""
    before, after = (
        [use.slot.variable.name for use in side.uses if use.is_certain] for side in (old, new)
    )
    return before != after and sorted(before) == sorted(after)


def _variables_only_in(one: Disassembled, other: Disassembled) -> list[str]:
    certain = [*one.part.variables, *(use.slot.variable for use in one.uses if use.is_certain)]
    possible = [*other.part.variables, *(use.slot.variable for use in other.uses)]
    names = {each.name for each in certain if each.name and not each.is_function}
    return sorted(names - {each.name for each in possible})


def _common_uses(old: Disassembled, new: Disassembled) -> Iterator[tuple[Use, Use]]:
    """By name. Strings have none, and so go by the order of their first use."""
    waiting = defaultdict(list)
    for use in reversed(new.uses):
        waiting[use.slot.bank, use.slot.variable.name].append(use)
    for use in old.uses:
        if same_name := waiting[use.slot.bank, use.slot.variable.name]:
            yield use, same_name.pop()


def _words(data: bytes) -> Iterable[int]:
    return struct.unpack_from(f"<{len(data) // 4}i", data)


def _split(instruction: Instruction) -> tuple[str, list[int]]:
    """An instruction without its numbers, and the numbers."""
    predicate, opcode, operands, _ = instruction
    if (number := loaded_number(instruction)) is not None:
        bits = 64 if opcode == "CS2R" or ".64" in opcode else 32
        return f"{predicate} MOV.{bits} {operands[0]}", [number]
    text = _INDEX_WITHOUT_OFFSET.sub(r"\1+0x0", " ".join(operands)).replace("[URZ+", "[")
    numbers = [0 if "Z" in each else int(each, 16) for each in _NUMBER.findall(text)]
    return f"{predicate} {opcode} {_NUMBER.sub('#', text)}", numbers


def _follows_a_move(before: int, after: int, moves: list[tuple[Slot, int]]) -> bool:
    """True for a number that is unchanged, or points into a variable and moved with it."""
    return before == after or any(
        after - before == distance and -NEAR_BYTES <= before - slot.offset <= slot.size + NEAR_BYTES
        for slot, distance in moves
    )


def _passes_a_line_number(code: Sequence[Instruction], position: int) -> bool:
    """True if this instruction sets the third argument of the next call, as assert does."""
    if code[position].operands[0] != _ASSERT_LINE_REGISTER or not loaded_number(code[position]):
        return False
    for each in code[position + 1 :]:
        if each.opcode.startswith("CALL.ABS"):
            return True
        if each.jump or _ASSERT_LINE_REGISTER in each.operands:
            break
    return False
