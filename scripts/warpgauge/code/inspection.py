"""Disassembles pairs of kernels, and says how each pair differs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from warpgauge.code import mix
from warpgauge.code.architectures import capability_of
from warpgauge.code.differences import (
    Instructions,
    instruction_differences,
    rank,
    resource_differences,
)
from warpgauge.code.disassembly import CannotDisassemble, Instruction, disassemble
from warpgauge.code.equivalence import Disassembled, changed_data, is_same_code, uses_moved_data
from warpgauge.code.kernels import Kernel
from warpgauge.code.model import (
    CAN_WORSEN,
    DEFAULT_BLOCK,
    STATED,
    CodeDiff,
    Difference,
    Direction,
    Facts,
    Gap,
    KernelDiff,
    Kind,
    Status,
)
from warpgauge.code.names import shortened, split_parameters
from warpgauge.code.occupancy import occupancy_at
from warpgauge.code.overlap import discount_unrolling, overlap_differences
from warpgauge.code.pairing import Pair
from warpgauge.code.places import OPERANDS, SourceMap, with_places

VARIABLES_MOVED = Difference(Kind.CODE, "variables that it uses moved, which can alter the code")

_Listings = Mapping[bytes, list[Instruction]]


def inspect_pairs(pairs: Sequence[Pair], block: int | None) -> CodeDiff:
    """The pairs are of one architecture. The result keeps their order."""
    kernels = [kernel for pair in pairs for kernel in pair.kernels]
    architecture, notes = kernels[0].architecture, []
    try:
        listings = disassemble(architecture, (p.function for each in kernels for p in each.parts))
    except CannotDisassemble as error:
        listings = None
        notes.append(
            f"Code for {architecture} could not be disassembled ({error}). Its spills and "
            "instructions were not compared, and a kernel that only moved may show as changed."
        )
    compared = [compare_pair(pair, block, listings) for pair in pairs]
    unseen = tuple(kind for kind in CAN_WORSEN if kind not in STATED)
    gaps = [
        Gap(each.name, each.architecture, "it could not be disassembled", unseen)
        for each in compared
        if listings is None and each.status is Status.CHANGED
    ]
    return CodeDiff(compared, notes, gaps)


def compare_pair(pair: Pair, block: int | None, listings: _Listings | None) -> KernelDiff:
    """Without listings, it compares what the cubins state."""
    old = _Build(pair.old, _block(pair.old, pair.new, block), listings) if pair.old else None
    new = _Build(pair.new, _block(pair.new, pair.old, block), listings) if pair.new else None
    differences: tuple[Difference, ...] = ()
    if old and new and not pair.is_identical:
        found = discount_unrolling(list(_differences(pair, old, new)))
        if found and any(each.part.function.line_table.sequences for each in new.parts):
            found = list(with_places(found, SourceMap(old.parts), SourceMap(new.parts)))
        differences = tuple(sorted(dict.fromkeys(found), key=rank))
    # Static kernels in two files may share their name and nothing else.
    if differences and pair.spare and pair.spare.entry.is_local:
        old, new = (old, None) if pair.spare is pair.old else (None, new)
        differences = ()
    status = Status.CHANGED if differences else Status.SAME
    status = Status.NEW if old is None else Status.REMOVED if new is None else status
    kernel = pair.kernels[-1]
    former = old.kernel if old and new else kernel
    return KernelDiff(
        kernel.name,
        kernel.architecture,
        status,
        old.facts if old else None,
        new.facts if new else None,
        differences,
        kernel.entry.is_kernel,
        former.name if former.name != kernel.name else None,
        former.architecture if former.architecture != kernel.architecture else None,
    )


def _block(kernel: Kernel, other: Kernel | None, asked: int | None) -> int:
    """The block size for occupancy. Where one build alone has launch bounds, both use them."""
    bound = kernel.entry.max_threads or (other.entry.max_threads if other else None)
    if bound and (asked is None or kernel.entry.requires_max_threads):
        return bound
    return min(asked or DEFAULT_BLOCK, bound or 1024)


class _Build:
    def __init__(self, kernel: Kernel, block: int, listings: _Listings | None) -> None:
        capability, shared_bytes = capability_of(kernel.architecture), kernel.entry.shared_bytes
        occupancy = occupancy_at(capability, kernel.registers, shared_bytes, block)
        occupancy = occupancy if kernel.entry.is_kernel else None
        self.kernel = kernel
        self.facts = Facts(kernel.registers, kernel.stack_bytes, shared_bytes, occupancy)
        self.parts: list[Disassembled] = []
        self.instructions: Instructions | None = None
        if listings is not None:
            self.parts = [
                Disassembled(part, listings[part.function.code_digest], capability)
                for part in kernel.parts
            ]
            self.instructions = found = _count_instructions(self.parts)
            self.facts = replace(self.facts, spill_bytes=found.spill_bytes, mix=dict(found.mix))

    @property
    def code(self) -> list[Instruction]:
        return [instruction for part in self.parts for instruction in part.code]


def _count_instructions(parts: list[Disassembled]) -> Instructions:
    opcodes = sum((mix.count_opcodes(each.code) for each in parts), Counter())
    spill_bytes = None
    if parts[0].part.function.spill_offsets is not None:
        spill_bytes = sum(
            mix.spill_bytes(each.code, each.part.function.spill_offsets or ()) for each in parts
        )
    calls = {name for each in parts for name in each.calls}
    return Instructions(opcodes, mix.classify(opcodes), spill_bytes, calls)


def _signature_differences(pair: Pair) -> Iterator[str]:
    if pair.has_other_parameters:
        lists = [split_parameters(each.name)[1] or "unnamed" for each in pair.kernels]
        yield f"parameters {' → '.join(map(shortened(lists).__getitem__, lists))}"
    old, new = (
        {"launch bounds": str(each.entry.max_threads or "none"), **each.entry.launch_terms}
        for each in pair.kernels
    )
    for term in old | new:
        if old.get(term) != new.get(term):
            yield f"{term} {old.get(term, 'none')} → {new.get(term, 'none')}"


def _differences(pair: Pair, old: _Build, new: _Build) -> Iterator[Difference]:
    yield from resource_differences(old.facts, new.facts)
    yield from (Difference(Kind.SIGNATURE, text) for text in _signature_differences(pair))
    if old.instructions is None or new.instructions is None:
        if old.kernel.fingerprint != new.kernel.fingerprint:
            yield Difference(Kind.CODE, "other code or constant data, which was not disassembled")
        return
    counted = list(instruction_differences(old.instructions, new.instructions))
    overlap = list(overlap_differences(old.code, new.code))
    yield from (*counted, *overlap)
    is_explained = counted or any(each.direction is Direction.WORSE for each in overlap)
    partners = {each.part.name: each for each in new.parts}
    for before_part in old.parts:
        name = before_part.part.name
        if (after_part := partners.get(name)) is None:
            continue
        yield from (Difference(Kind.DATA, text) for text in changed_data(before_part, after_part))
        if is_same_code(before_part, after_part):
            continue
        if name:
            yield Difference(
                Kind.CODE,
                f"other code in {shortened([name])[name]}, which it calls",
                subject=OPERANDS,
            )
        elif not is_explained:
            yield Difference(
                Kind.CODE,
                "the same instruction mix, with other operands or order",
                subject=OPERANDS,
            )
        if uses_moved_data(before_part, after_part):
            yield VARIABLES_MOVED
