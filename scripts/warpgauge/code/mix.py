"""Counts a kernel's instructions by what they do. The counts are of the code, not of a run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from warpgauge.code.disassembly import INSTRUCTION_BYTES, Instruction

WIDTHS_BITS = (256, 128, 64, 32, 16, 8)
ACCESSES = {
    "LDG": "global loads",
    "STG": "global stores",
    "LDS": "shared loads",
    "STS": "shared stores",
    "LD": "generic loads",
    "ST": "generic stores",
    "LDGSTS": "asynchronous copies",
    "LDL": "local loads",
    "STL": "local stores",
}
INSTRUCTIONS = "instructions"
FP64 = "fp64 instructions"
TENSOR = "tensor-core instructions"
ATOMICS = "atomics"
SHARED_ATOMICS = "shared atomics"
SWAPS = "compare-and-swap atomics"
BARRIERS = "barriers"
FENCES = "memory fences"
SLEEPS = "sleeps"
CALLS = "calls"
LOCAL = "local loads and stores"
_CLASSES = {
    FP64: {"DADD", "DMUL", "DFMA", "DSETP", "DMNMX"},
    ATOMICS: {"ATOM", "ATOMG", "RED", "REDG", "REDAS", "SUATOM", "SURED"},
    SHARED_ATOMICS: {"ATOMS"},
    BARRIERS: {"BAR", "UCGABAR_WAIT"},
    FENCES: {"MEMBAR"},
    SLEEPS: {"NANOSLEEP"},
    CALLS: {"CALL"},
}
_WIDTH_MODIFIERS = {str(bits): bits for bits in WIDTHS_BITS} | {
    f"{sign}{bits}": bits for sign in "US" for bits in (8, 16)
}


def with_width(access: str, bits: int) -> str:
    return f"{access}, {bits}-bit"


def runs(instruction: Instruction) -> bool:
    """False for padding, the loop that ends every function, and what is never executed."""
    return instruction.opcode != "NOP" and instruction.jump != 0 and instruction.predicate != "@!PT"


def count_opcodes(code: Iterable[Instruction]) -> Counter[str]:
    return Counter(each.opcode for each in code if runs(each))


@cache
def subjects(opcode: str) -> set[str]:
    """Its classes in the mix, and those of accesses whatever their width."""
    operation = opcode.partition(".")[0]
    access = LOCAL if operation in ("LDL", "STL") else ACCESSES.get(operation, INSTRUCTIONS)
    return {*_classes(opcode), access}


def classify(opcodes: Counter[str]) -> Counter[str]:
    mix: Counter[str] = Counter()
    for opcode, count in sorted(opcodes.items()):
        for name in _classes(opcode):
            mix[name] += count
    return mix


def spill_bytes(code: Sequence[Instruction], offsets: Iterable[int]) -> int:
    """Stores and loads together: the sum of the two figures that `ptxas -v` prints."""
    positions = (offset // INSTRUCTION_BYTES for offset in offsets)
    return sum(width_bits(code[each].opcode) // 8 for each in positions if each < len(code))


def local_bytes(mix: Counter[str]) -> int:
    accesses = (ACCESSES["LDL"], ACCESSES["STL"])
    return sum(mix[with_width(each, bits)] * bits // 8 for each in accesses for bits in WIDTHS_BITS)


def width_bits(opcode: str) -> int:
    return next((_WIDTH_MODIFIERS[m] for m in opcode.split(".") if m in _WIDTH_MODIFIERS), 32)


@cache
def _classes(opcode: str) -> list[str]:
    operation, *modifiers = opcode.split(".")
    names = [INSTRUCTIONS, *(name for name, members in _CLASSES.items() if operation in members)]
    if operation in ACCESSES:
        names.append(with_width(ACCESSES[operation], width_bits(opcode)))
    elif operation.endswith("MMA"):
        names.append(TENSOR)
    elif ATOMICS in names or SHARED_ATOMICS in names:
        names += [SWAPS] if {"CAS", "CAST"} & {*modifiers} else []
    elif {"F64", "RCP64H", "RSQ64H"} & {*modifiers}:
        names.append(FP64)
    return names
