"""Compares two kernels as they were launched: by what they executed, where that is known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warpgauge.code import mix
from warpgauge.code.differences import Instructions, instruction_differences, rank
from warpgauge.code.disassembly import INSTRUCTION_BYTES
from warpgauge.code.equivalence import Disassembled
from warpgauge.code.model import Difference, Kind, Samples
from warpgauge.code.places import SourceMap, with_places
from warpgauge.code.stalls import Wait, costly_waits

_WARP = 32
# A count of the code's says less about these than a count of what ran.
_NOT_COUNTED = (Kind.UNROLLING, Kind.LOADS_IN_FLIGHT, Kind.TENSOR_CORES, Kind.DATA, Kind.CODE)
_WAITS = {
    **{kind: {Wait.MEMORY} for kind in (Kind.MEMORY, Kind.LOADS_IN_FLIGHT)},
    **{kind: {Wait.INSTRUCTIONS} for kind in (Kind.INSTRUCTIONS, Kind.CALLS)},
    Kind.BARRIERS: {Wait.BARRIER},
}


def executed_differences(
    in_code: Sequence[Difference],
    builds: Sequence[Disassembled],
    samples: Sequence[Samples],
) -> list[Difference]:
    """Of the old and the new build, whose code differs by `in_code`.

    A difference has no size if the warps' added time went to something else.
    """
    weights = [
        [seen.executed.get(at * INSTRUCTION_BYTES, 0) for at in range(len(build.code))]
        for build, seen in zip(builds, samples, strict=True)
    ]
    counted = [
        replace(each, text=f"executed {each.text}")
        for each in instruction_differences(*map(_executed, builds, weights))
        if each.kind not in _NOT_COUNTED
    ]
    maps = (SourceMap([build], each) for build, each in zip(builds, weights, strict=True))
    found = [*with_places(counted, *maps), *_that_ran(in_code, weights[1])]
    costly = costly_waits(*samples)
    return sorted((e if _waits(e) & costly else replace(e, size=0) for e in found), key=rank)


def _waits(difference: Difference) -> set[Wait]:
    """In which its cost would show."""
    if difference.subject in (mix.ACCESSES["LDS"], mix.ACCESSES["STS"]):
        return {Wait.SHARED}
    return _WAITS.get(difference.kind, set(Wait))


def _executed(build: Disassembled, weights: Sequence[int]) -> Instructions:
    opcodes: Counter[str] = Counter()
    for instruction, weight in zip(build.code, weights, strict=True):
        if weight and mix.runs(instruction):
            opcodes[instruction.opcode] += weight
    spill_bytes = None
    if (spills := build.part.function.spill_offsets) is not None:
        ran = {at * INSTRUCTION_BYTES: weight for at, weight in enumerate(weights)}
        spill_bytes = sum(mix.spill_bytes(build.code, [at]) * ran.get(at, 0) for at in spills)
    return Instructions(opcodes, mix.classify(opcodes), spill_bytes, set(), threads=_WARP)


def _that_ran(differences: Sequence[Difference], weights: Sequence[int]) -> Iterator[Difference]:
    for each in differences:
        positions = each.subject if isinstance(each.subject, tuple) else ()
        if each.kind in _NOT_COUNTED and (not positions or any(weights[at] for at in positions)):
            yield each
