"""Divides code into its loops, and finds what one pass through each does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from warpgauge.code import mix
from warpgauge.code.disassembly import Instruction

ARITHMETIC = "floating-point instructions"
GLOBAL_LOADS = mix.ACCESSES["LDG"]
_ARITHMETIC = re.compile(r"[FDH](?:ADD|MUL|FMA|MNMX)|MUFU|\w*MMA")
_LOADS = ("LDG", "LD")
_SUMS = ("IADD", "UIADD", "VIADD")
_REGISTER = re.compile(r"\bR\d+")


class Loads(NamedTuple):
    """Those from global memory."""

    positions: tuple[int, ...]
    # How many times in a row the code must wait for memory, to have them all.
    waits: int
    read_only: int

    @property
    def in_flight(self) -> float:
        return len(self.positions) / max(self.waits, 1)


@dataclass(eq=False)
class Region:
    """A loop without the loops within it, or else all that is outside loops."""

    code: Sequence[Instruction]
    outer: "Region | None" = None
    positions: list[int] = field(default_factory=list)

    @property
    def is_loop(self) -> bool:
        return self.outer is not None

    @cached_property
    def counts(self) -> Counter[str]:
        """Of the instructions that unrolling repeats. Those on integers it often merges."""
        return Counter(kind for each in self.positions if (kind := _work(self.code[each].opcode)))

    @cached_property
    def work(self) -> Counter[str]:
        """The same with accesses in bytes, since unrolled ones may merge into wider ones."""
        work: Counter[str] = Counter()
        for opcode, count in Counter(self.code[each].opcode for each in self.positions).items():
            if kind := _work(opcode):
                work[kind] += count * (1 if kind == ARITHMETIC else mix.width_bits(opcode) // 8)
        return work

    @cached_property
    def steps(self) -> set[str]:
        """The numbers by which it advances its counters."""
        return {
            operand
            for _, opcode, operands, _ in map(self.code.__getitem__, self.positions)
            if opcode.startswith(_SUMS) and operands[0] in operands[1:]
            for operand in operands
            if operand.startswith(("0x", "-0x"))
        }

    @cached_property
    def loads(self) -> Loads:
        """Every load takes one unit of time, and nothing else takes any."""
        now, end, positions, read_only = 0, 0, [], 0
        arrival: dict[str, int] = {}
        for position in self.positions:
            instruction = self.code[position]
            is_load = instruction.opcode.partition(".")[0] in _LOADS
            if not (is_load or arrival):
                continue
            registers = _REGISTER.findall(" ".join(instruction.operands))
            now = max([now, *(arrival.pop(each, 0) for each in registers[is_load:])])
            if is_load and registers:
                first, end = int(registers[0][1:]), now + 1
                count = max(mix.width_bits(instruction.opcode) // 32, 1)
                arrival |= {f"R{first + each}": end for each in range(count)}
                positions.append(position)
                read_only += ".CONSTANT" in instruction.opcode
        return Loads(tuple(positions), end, read_only)


def find_regions(code: Sequence[Instruction]) -> list[Region]:
    """What is outside loops comes first."""
    regions = [Region(code)]
    owners = regions * len(code)
    for first, last in sorted(_loops(code), key=lambda each: each[0] - each[1]):
        regions.append(Region(code, owners[first]))
        owners[first : last + 1] = regions[-1:] * (last + 1 - first)
    for position, (owner, instruction) in enumerate(zip(owners, code, strict=True)):
        if mix.runs(instruction):
            owner.positions.append(position)
    return regions


def positions_of(region: Region, kind: str) -> tuple[int, ...]:
    return tuple(each for each in region.positions if _work(region.code[each].opcode) == kind)


@cache
def _work(opcode: str) -> str:
    operation = opcode.partition(".")[0]
    if operation in mix.ACCESSES and operation not in ("LDL", "STL"):
        return mix.ACCESSES[operation]
    # The compiler also uses HFMA2.MMA to put a number into a register.
    return ARITHMETIC if _ARITHMETIC.match(operation) and opcode != "HFMA2.MMA" else ""


def _loops(code: Sequence[Instruction]) -> Iterator[tuple[int, int]]:
    """The first and the last position of each."""
    ends = defaultdict(list)
    for position, each in enumerate(code):
        if each.jump and -position <= each.jump < 0 and each.opcode.startswith("BRA"):
            ends[position + each.jump].append(position)
    for first, lasts in ends.items():
        # Rare paths lie at the function's end and jump back, but cannot be reached from there.
        targets, is_reached, end = set(), True, None
        for position in range(first, lasts[-1] + 1):
            each = code[position]
            if is_reached := is_reached or position in targets:
                end = position if position in lasts else end
                targets.add(position + (each.jump or 0))
                is_reached = each.falls_through
        if end is not None:
            yield first, end
