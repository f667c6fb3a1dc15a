"""Puts the differences between two builds of a kernel into words, the likeliest cause first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from warpgauge.code import mix
from warpgauge.code.model import Difference, Direction, Facts, Kind, Occupancy
from warpgauge.code.names import shortened

# A smaller change, as a fraction of the larger side, ranks after all the larger ones.
_SUBSTANTIAL = 0.1
_MOST_NAMED = 4
_COUNTS = {
    mix.FP64: Kind.FP64,
    mix.ATOMICS: Kind.ATOMICS,
    mix.SHARED_ATOMICS: Kind.ATOMICS,
    mix.SWAPS: Kind.ATOMICS,
    mix.BARRIERS: Kind.BARRIERS,
    mix.FENCES: Kind.BARRIERS,
    mix.SLEEPS: Kind.BARRIERS,
}
_KIND_RANKS = {kind: rank for rank, kind in enumerate(Kind)}
_DIRECTION_RANKS = {direction: rank for rank, direction in enumerate(Direction)}


@dataclass(frozen=True)
class Instructions:
    """What the disassembly of one build shows."""

    opcodes: Counter[str]
    mix: Counter[str]
    spill_bytes: int | None  # None where the toolkit did not mark spills.
    calls: set[str]
    threads: int = 1  # For how many each count stands.


def is_substantial(difference: Difference) -> bool:
    return difference.size >= _SUBSTANTIAL


def rank(difference: Difference) -> tuple[int, bool, int]:
    direction = _DIRECTION_RANKS[difference.direction]
    is_small = difference.direction is not Direction.NEUTRAL and not is_substantial(difference)
    return direction, is_small, _KIND_RANKS[difference.kind]


def resource_differences(old: Facts, new: Facts) -> Iterator[Difference]:
    yield from _count(Kind.REGISTERS, "registers", old.registers, new.registers)
    yield from _count(Kind.STACK, "stack", old.stack_bytes, new.stack_bytes, " bytes")
    yield from _count(Kind.SHARED, "shared memory", old.shared_bytes, new.shared_bytes, " bytes")
    if old.occupancy and new.occupancy:
        yield from _occupancy(old.occupancy, new.occupancy)


def instruction_differences(old: Instructions, new: Instructions) -> Iterator[Difference]:
    # printf passes its arguments as doubles in local memory, and is itself the cause of both.
    side_effects = (Kind.FP64, Kind.LOCAL_MEMORY) if "vprintf" in new.calls - old.calls else ()
    for each in _instruction_differences(old, new):
        yield replace(each, size=0) if each.kind in side_effects else each


def _instruction_differences(old: Instructions, new: Instructions) -> Iterator[Difference]:
    yield from _about(mix.LOCAL, _local_memory(old, new))
    for name, kind in _COUNTS.items():
        yield from _about(name, _count(kind, name, old.mix[name], new.mix[name]))
    for each in _count(Kind.TENSOR_CORES, mix.TENSOR, old.mix[mix.TENSOR], new.mix[mix.TENSOR]):
        # Unrolling and tile shapes change the count, so only none at all is clearly worse.
        lost, gained = new.mix[mix.TENSOR] == 0, old.mix[mix.TENSOR] == 0
        direction = Direction.WORSE if lost else Direction.BETTER if gained else Direction.NEUTRAL
        yield replace(each, direction=direction, subject=mix.TENSOR)
    for operation, access in mix.ACCESSES.items():
        if operation not in ("LDL", "STL"):
            yield from _about(access, _accesses(access, old.mix, new.mix))
    yield from _about(mix.CALLS, _calls(old, new))
    yield from _about(mix.INSTRUCTIONS, _total(old.opcodes, new.opcodes))


def _about(subject: str, differences: Iterable[Difference]) -> Iterator[Difference]:
    return (replace(each, subject=subject) for each in differences)


def _describe_widths(counts: dict[int, int]) -> str:
    return " + ".join(f"{count:,} × {bits}-bit" for bits, count in counts.items()) or "none"


def _widths_of(access: str, counts: Counter[str]) -> dict[int, int]:
    found = {bits: counts[mix.with_width(access, bits)] for bits in mix.WIDTHS_BITS}
    return {bits: count for bits, count in found.items() if count}


def _count(kind: Kind, what: str, old: int, new: int, ending: str = "") -> Iterator[Difference]:
    """For something of which more is worse."""
    if old != new:
        direction = Direction.WORSE if new > old else Direction.BETTER
        size = abs(new - old) / max(old, new)
        yield Difference(kind, f"{what} {old:,} → {new:,}{ending}", direction, size)


def _occupancy(old: Occupancy, new: Occupancy) -> Iterator[Difference]:
    if old.fraction == new.fraction:
        return
    blocks = f"{new.block}" if old.block == new.block else f"{old.block} → {new.block}"
    text = f"occupancy {old.fraction:.0%} → {new.fraction:.0%} at {blocks} threads"
    size = abs(new.fraction - old.fraction) / max(old.fraction, new.fraction)
    if new.fraction > old.fraction:
        yield Difference(Kind.OCCUPANCY, text, Direction.BETTER, size)
    else:
        limit = "the block size" if new.limit in ("warps", "blocks") else new.limit
        text += f", limited by {limit.replace('_', ' ')}"
        yield Difference(Kind.OCCUPANCY, text, Direction.WORSE, size)


def _local_memory(old: Instructions, new: Instructions) -> Iterator[Difference]:
    def count(kind: Kind, what: str, *sizes: int) -> Iterator[Difference]:
        unit = " bytes stored and loaded"
        return _count(kind, what, sizes[0] * old.threads, sizes[1] * new.threads, unit)

    before, after = mix.local_bytes(old.mix), mix.local_bytes(new.mix)
    if old.spill_bytes is None or new.spill_bytes is None:
        yield from count(Kind.SPILLS, "spills and other local memory", before, after)
        return
    yield from count(Kind.SPILLS, "spills", old.spill_bytes, new.spill_bytes)
    before, after = max(before - old.spill_bytes, 0), max(after - new.spill_bytes, 0)
    yield from count(Kind.LOCAL_MEMORY, "local memory", before, after)


def _accesses(access: str, old: Counter[str], new: Counter[str]) -> Iterator[Difference]:
    before, after = _widths_of(access, old), _widths_of(access, new)
    if before == after:
        return
    text = f"{access} {_describe_widths(before)} → {_describe_widths(after)}"
    totals = sum(before.values()), sum(after.values())
    # Going between float and double changes the width without vectorising anything.
    is_retyped = totals[0] == totals[1] and bool(old[mix.FP64]) != bool(new[mix.FP64])
    if not is_retyped and (size := _share_narrowed(before, after)):
        yield Difference(Kind.WIDTHS, f"narrower {text}", Direction.WORSE, size)
    elif not is_retyped and (size := _share_narrowed(after, before)):
        yield Difference(Kind.WIDTHS, f"wider {text}", Direction.BETTER, size)
    elif totals[0] == totals[1]:
        yield Difference(Kind.MEMORY, text)
    else:
        yield from (replace(each, text=text) for each in _count(Kind.MEMORY, access, *totals))


def _share_narrowed(before: dict[int, int], after: dict[int, int]) -> float:
    """The share of the bytes that were moved by wide accesses and now are by narrower ones."""

    def moved_bits(counts: dict[int, int], widths: Iterable[int]) -> int:
        return sum(bits * counts.get(bits, 0) for bits in widths)

    for split in range(1, len(mix.WIDTHS_BITS)):
        wide, narrow = mix.WIDTHS_BITS[:split], mix.WIDTHS_BITS[split:]
        lost = moved_bits(before, wide) - moved_bits(after, wide)
        if lost > 0 and moved_bits(after, narrow) > moved_bits(before, narrow):
            return lost / moved_bits(before, mix.WIDTHS_BITS)
    return 0.0


def _calls(old: Instructions, new: Instructions) -> Iterator[Difference]:
    short = shortened(old.calls ^ new.calls)
    changes = [
        f"{words} {_some(sorted(short[each] for each in names))}"
        for words, names in (
            ("now calls", new.calls - old.calls),
            ("no longer calls", old.calls - new.calls),
        )
        if names
    ]
    ending = f" ({'; '.join(changes)})" if changes else ""
    yield from _count(Kind.CALLS, mix.CALLS, old.mix[mix.CALLS], new.mix[mix.CALLS], ending)
    if changes and old.mix[mix.CALLS] == new.mix[mix.CALLS]:
        yield Difference(Kind.CALLS, "; ".join(changes))


def _total(old: Counter[str], new: Counter[str]) -> Iterator[Difference]:
    changes: Counter[str] = Counter()
    for opcode in old | new:
        changes[opcode.partition(".")[0]] += new[opcode] - old[opcode]
    largest = sorted(changes.items(), key=lambda item: (-abs(item[1]), item[0]))
    named = _some([f"{change:+,} {operation}" for operation, change in largest if change])
    yield from _count(Kind.INSTRUCTIONS, mix.INSTRUCTIONS, old.total(), new.total(), f" ({named})")
    if named and old.total() == new.total():
        yield Difference(Kind.INSTRUCTIONS, f"as many instructions, but other ones ({named})")


def _some(items: list[str]) -> str:
    return ", ".join(items[:_MOST_NAMED] + ["…"] * (len(items) > _MOST_NAMED))
