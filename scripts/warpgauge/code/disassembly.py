"""Turns machine code into instructions with nvdisasm.

nvdisasm needs half a second to start and some 20 µs for an instruction. So it is started once for
many functions, and is shown each distinct instruction once.
"""

import re
import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.architectures import FIRST_WITH_16_BYTE_INSTRUCTIONS, capability_of
from warpgauge.code.cubin import Function
from warpgauge.code.tools import complaint, installations, run_tool

INSTRUCTION_BYTES = 16
# The bits from 105 up tell the scheduler when to issue an instruction, not what it does.
_LOWEST_BIT = bytes(value & 1 for value in range(256))
_LINE = re.compile(r"^\s*/\*([0-9a-f]+)\*/\s+(?:(@\S+)\s+)?([\w.]+) *([^;\n]*);", re.MULTILINE)
_BRANCH_TARGET = re.compile(r"-?0x[0-9a-f]+$")


class CannotDisassemble(Exception):
    """Its text says why."""


class Instruction(NamedTuple):
    """`@P0 LDG.E.64 R2, [R4.64]` has a predicate, an opcode and two operands."""

    predicate: str
    opcode: str
    operands: tuple[str, ...]
    jump: int | None = None  # A branch's or a call's target, in instructions from this one.

    @property
    def falls_through(self) -> bool:
        is_conditional = self.predicate or len(self.operands) > 1
        return bool(is_conditional) or self.opcode not in ("BRA", "EXIT")


def disassemble(architecture: str, functions: Iterable[Function]) -> dict[bytes, list[Instruction]]:
    """By each function's `code_digest`."""
    codes = {each.code_digest: each.code() for each in functions}
    if any(len(code) % INSTRUCTION_BYTES for code in codes.values()):
        raise CannotDisassemble("a function ends within an instruction")
    examples: dict[tuple[bytes], tuple[bytes]] = {}
    for code in codes.values():
        examples.update(zip(_meanings(code), struct.iter_unpack("16s", code), strict=True))
    instructions = _decode(architecture, b"".join(word for (word,) in examples.values()))
    decode = dict(zip(examples, instructions, strict=True)).__getitem__
    return {digest: list(map(decode, _meanings(code))) for digest, code in codes.items()}


def disassemble_in_place(architecture: str, function: Function) -> list[Instruction]:
    """Slower, but the addresses that its branches name are the real ones."""
    return _decode(architecture, function.code())


def _decode(architecture: str, code: bytes) -> list[Instruction]:
    capability = capability_of(architecture)
    if capability < FIRST_WITH_16_BYTE_INSTRUCTIONS:
        raise CannotDisassemble("only sm_70 and later are supported")
    listing = _run_nvdisasm(capability, code)
    instructions = [parse_instruction(*line.groups("")) for line in _LINE.finditer(listing)]
    if len(instructions) != len(code) // INSTRUCTION_BYTES:
        raise CannotDisassemble("nvdisasm left instructions out")
    return instructions


def parse_instruction(address: str, predicate: str, opcode: str, operands: str) -> Instruction:
    operands = operands.replace(".reuse", "").strip()
    jump = None
    if opcode.startswith(("BRA", "CALL.REL")) and (target := _BRANCH_TARGET.search(operands)):
        jump = (int(target[0], 16) - int(address, 16)) // INSTRUCTION_BYTES
    return Instruction(predicate, opcode, tuple(map(str.strip, operands.split(","))), jump)


def _meanings(code: bytes) -> Iterable[tuple[bytes]]:
    masked = bytearray(code)
    masked[13::INSTRUCTION_BYTES] = masked[13::INSTRUCTION_BYTES].translate(_LOWEST_BIT)
    return struct.iter_unpack("14s2x", masked)


def _run_nvdisasm(capability: int, code: bytes) -> str:
    # The `a` variant has every instruction of the plain one and of the family.
    target = f"SM{capability}{'a' if capability >= 90 else ''}"
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as name:
        Path(name, "code").write_bytes(code)
        # An older toolkit's may know an architecture that the newest has dropped.
        for nvdisasm in installations("nvdisasm"):
            result = run_tool(nvdisasm, "-ndf", "--binary", target, "code", folder=Path(name))
            if result.returncode == 0:
                return result.stdout
    raise CannotDisassemble(complaint(result))
