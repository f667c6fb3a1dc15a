"""Finds where a kernel's warps spend more of their time than before, and on what."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from warpgauge.code.disassembly import INSTRUCTION_BYTES
from warpgauge.code.line_tables import Chain
from warpgauge.code.model import Line, Place, Samples
from warpgauge.code.places import SourceMap, is_toolkits, partners_of

# With this many samples, a share is good to about three points.
_FEWEST_SAMPLES = 250
_SMALLEST_GROWTH = 0.08
_MOST_LINES = 3
_WHOLE = 1_000_000
# What takes less than this share of a kernel's added time is not its cause.
_NOTABLE_SHARE = 0.25


class Wait(Enum):
    """What a warp waits for."""

    MEMORY = "global or local memory"
    SHARED = "shared memory or special functions"
    BARRIER = "a barrier or a fence"
    INSTRUCTIONS = "its instructions"


# By ncu's name for a reason. All others are for its instructions.
_WAITS = {
    **dict.fromkeys(("long_scoreboard", "lg_throttle", "drain", "imc_miss"), Wait.MEMORY),
    **dict.fromkeys(("short_scoreboard", "mio_throttle"), Wait.SHARED),
    **dict.fromkeys(("barrier", "membar", "sleeping"), Wait.BARRIER),
}


class Stall(NamedTuple):
    place: Place
    old_share: float
    new_share: float
    wait: Wait


def costly_waits(old: Samples, new: Samples) -> set[Wait]:
    """Those that can account for the added time. All of them, where the samples cannot tell."""
    added = new.duration - old.duration
    if added <= 0 or min(_total(old), _total(new)) < _FEWEST_SAMPLES:
        return set(Wait)
    growth = dict.fromkeys(Wait, 0.0)
    for sign, side in ((-1, old), (1, new)):
        for reason, counts in side.stalls.items():
            growth[_wait(reason)] += sign * side.duration * sum(counts.values()) / _total(side)
    return {wait for wait, time in growth.items() if time >= _NOTABLE_SHARE * added}


def grown_stalls(
    old: SourceMap, new: SourceMap, old_samples: Samples, new_samples: Samples
) -> Iterator[Stall]:
    """The one that grew most first."""
    before, after = _shares(old, old_samples), _shares(new, new_samples)
    if not (before and after):
        return
    # One line that was inlined in many places counts once.
    by_line: dict[Line, list[tuple[Chain, Chain]]] = defaultdict(list)
    for pair in partners_of(old, new):
        if pair[1]:
            by_line[pair[1][0]].append(pair)
    found = []
    for pairs in by_line.values():
        was, now = Counter[Wait](), Counter[Wait]()
        for first, second in pairs:
            was.update(before[first])
            now.update(after[second])
        if now.total() - was.total() >= _SMALLEST_GROWTH * _WHOLE:
            chain = max((second for _, second in pairs), key=lambda each: after[each].total())
            reason = (now - was).most_common(1)[0][0]
            found.append(Stall(Place(chain), was.total() / _WHOLE, now.total() / _WHOLE, reason))
    # The others have only moved from one line to another.
    costly = costly_waits(old_samples, new_samples)
    found = [each for each in found if each.wait in costly]
    found.sort(key=lambda each: (is_toolkits(each.place), each.old_share - each.new_share))
    yield from found[:_MOST_LINES]


def _total(samples: Samples) -> int:
    return sum(sum(each.values()) for each in samples.stalls.values())


def _wait(reason: str) -> Wait:
    return _WAITS.get(reason, Wait.INSTRUCTIONS)


def _shares(source: SourceMap, samples: Samples) -> dict[Chain, Counter[Wait]]:
    """In parts of the whole, by what is waited for. Empty if there is too little to tell."""
    shares: dict[Chain, Counter[Wait]] = defaultdict(Counter)
    total = _total(samples)
    chains = {at * INSTRUCTION_BYTES: chain for at, chain in enumerate(source.chains) if chain}
    for reason, counts in samples.stalls.items() if total >= _FEWEST_SAMPLES else ():
        for offset in counts.keys() & chains.keys():
            shares[chains[offset]][_wait(reason)] += counts[offset] * _WHOLE // total
    return shares
