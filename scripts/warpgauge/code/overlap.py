"""Finds work that used to overlap and no longer does: in loops, loads and matrix products."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from warpgauge.code import mix
from warpgauge.code.disassembly import Instruction
from warpgauge.code.loops import ARITHMETIC, GLOBAL_LOADS, Region, find_regions, positions_of
from warpgauge.code.model import Difference, Direction, Kind

# Amounts within this ratio are about equal. A clear change is a halving, give or take as much.
_ABOUT_EQUAL = 1.25
_CLEAR = 2 / _ABOUT_EQUAL
_STATIC_COUNTS = (Kind.MEMORY, Kind.INSTRUCTIONS)


def overlap_differences(
    old: Sequence[Instruction], new: Sequence[Instruction]
) -> Iterator[Difference]:
    before, after = find_regions(old), find_regions(new)
    for whole, loop, counts in _unrolled(before, after):
        yield _unrolling(whole, loop, counts, is_lost=True)
    for whole, loop, counts in _unrolled(after, before):
        yield _unrolling(whole, loop, counts, is_lost=False)
    yield from _loads_in_flight(before, after)
    yield from _products_in_flight(old, new)


def discount_unrolling(differences: list[Difference]) -> list[Difference]:
    """Code that is unrolled less is shorter and needs fewer registers, but does the same work."""
    directions = {each.direction for each in differences if each.kind is Kind.UNROLLING}

    def is_side_effect(each: Difference) -> bool:
        if each.direction is Direction.BETTER and Direction.WORSE in directions:
            return each.kind in (*_STATIC_COUNTS, Kind.REGISTERS) or (
                each.kind in (Kind.FP64, Kind.ATOMICS, Kind.CALLS, Kind.BARRIERS) and each.size < 1
            )
        is_longer = each.direction is Direction.WORSE and each.kind in _STATIC_COUNTS
        return is_longer and directions == {Direction.BETTER}

    return [
        replace(each, direction=Direction.NEUTRAL, size=0) if is_side_effect(each) else each
        for each in differences
    ]


def _unmatched(
    regions: list[Region], others: list[Region], key: Callable[[Region], Hashable]
) -> list[Region]:
    spare, left = Counter(map(key, others)), []
    for each in regions:
        spare[key(each)] -= 1
        if spare[key(each)] < 0:
            left.append(each)
    return left


def _shape(region: Region) -> Hashable:
    return region.is_loop, frozenset(region.work.items())


def _ratio(large: Counter[str], small: Counter[str]) -> float | None:
    """None unless one is about a multiple of the other."""
    if not small or large.keys() != small.keys():
        return None
    ratios = [large[kind] / small[kind] for kind in small]
    return min(ratios) if max(ratios) <= _ABOUT_EQUAL * min(ratios) else None


def _unrolled(
    one: list[Region], other: list[Region]
) -> Iterator[tuple[Region, Region, Counter[str]]]:
    """Regions of `one` that hold several passes of a loop of `other`, with those passes' counts."""

    def largest_first(regions: list[Region]) -> list[Region]:
        return sorted(regions, key=lambda each: -each.work.total())

    free = largest_first([each for each in _unmatched(other, one, _shape) if each.is_loop])
    # An unrolled loop is followed by one for the remainder, which equals the plain loop.
    plain = largest_first([each for each in other if each.is_loop and each not in free])
    explained: list[Region] = []
    for whole in largest_first(_unmatched(one, other, _shape)):
        for loop in [*free, *(each for each in explained + plain if whole.is_loop)]:
            assert loop.outer
            # A loop that is unrolled in full becomes part of the region around it.
            counts, ratio = whole.counts, _ratio(whole.work, loop.work) if whole.is_loop else None
            if ratio is None and loop in free and whole.is_loop == loop.outer.is_loop:
                counts = whole.counts - loop.outer.counts
                ratio = _ratio(whole.work - loop.outer.work, loop.work)
            if ratio is None or (ratio < _CLEAR and loop in plain):
                continue
            if loop not in explained:
                explained.append(loop)
                (free if loop in free else plain).remove(loop)
                # With equal steps, a pass covers as much as before, and only its work changed.
                has_same_steps = whole.is_loop and loop.steps and whole.steps == loop.steps
                if ratio >= _CLEAR and counts.total() > loop.counts.total() and not has_same_steps:
                    yield whole, loop, counts
            break


def _unrolling(whole: Region, loop: Region, counts: Counter[str], *, is_lost: bool) -> Difference:
    kind = max(loop.counts, key=lambda each: (each == GLOBAL_LOADS, each != ARITHMETIC, each))
    many, few = counts[kind], loop.counts[kind]
    size = 1 - loop.counts.total() / counts.total()
    if not is_lost:
        text = f"a loop is unrolled further: {kind} per iteration {few:,} → {many:,}"
        return Difference(Kind.UNROLLING, text, Direction.BETTER, size, positions_of(whole, kind))
    how = "no longer unrolled" if math.gcd(*loop.counts.values()) == 1 else "unrolled less"
    text = f"a loop is {how}: {kind} per iteration {many:,} → {few:,}"
    return Difference(Kind.UNROLLING, text, Direction.WORSE, size, positions_of(loop, kind))


def _loads_in_flight(old: list[Region], new: list[Region]) -> Iterator[Difference]:
    """For regions with about as many loads as before, which now wait for each other."""

    def key(region: Region) -> Hashable:
        return region.is_loop, len(region.loads.positions), region.loads.waits

    free = [each for each in _unmatched(old, new, key) if each.loads.positions]
    for region in _unmatched(new, old, key):
        after = region.loads
        alike = [
            each
            for each in free
            if each.is_loop == region.is_loop
            and 1 / _ABOUT_EQUAL <= len(after.positions) / len(each.loads.positions) <= _ABOUT_EQUAL
        ]
        if not alike:
            continue
        partner = min(alike, key=lambda each: _distance(each.work, region.work))
        free.remove(partner)
        before, where = partner.loads, " in a loop" * region.is_loop
        for each in _fewer_at_once(Kind.LOADS_IN_FLIGHT, before.in_flight, after.in_flight):
            text = f"loads in flight{where} {each.text}"
            if each.direction is Direction.WORSE and after.read_only < before.read_only:
                text += f", and read-only loads {before.read_only:,} → {after.read_only:,}"
                text += ", as when __restrict__ is lost"
            yield replace(each, text=text, subject=after.positions)


def _distance(a: Counter[str], b: Counter[str]) -> int:
    return (a - b).total() + (b - a).total()


def _products_in_flight(
    old: Sequence[Instruction], new: Sequence[Instruction]
) -> Iterator[Difference]:
    before, after = _product_batches(old), _product_batches(new)
    # With as many waits as before, the tiles have changed and not the overlap.
    if not before or not after or len(before) == len(after):
        return
    sizes = (sum(each) / len(each) for each in (before, after))
    for each in _fewer_at_once(Kind.TENSOR_CORES, *sizes):
        if (each.direction is Direction.WORSE) == (len(after) > len(before)):
            text = f"asynchronous matrix instructions in flight {each.text}"
            if max(after) == 1:
                text += ": they are now waited for one by one, as when ptxas serialises wgmma"
            yield replace(each, text=text, subject=mix.TENSOR)


def _product_batches(code: Sequence[Instruction]) -> list[int]:
    """How many asynchronous matrix products are started before each wait for them."""
    batches = [0]
    for each in code:
        if each.opcode.startswith("WARPGROUP.DEPBAR"):
            batches.append(0)
        batches[-1] += each.opcode.startswith("GMMA", 1)
    return [each for each in batches if each]


def _fewer_at_once(kind: Kind, old: float, new: float) -> Iterator[Difference]:
    if max(old, new) >= _CLEAR * min(old, new):
        direction = Direction.WORSE if new < old else Direction.BETTER
        text = f"{round(old, 1):g} → {round(new, 1):g}"
        yield Difference(kind, text, direction, abs(old - new) / max(old, new))
