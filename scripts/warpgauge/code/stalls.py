"""Finds the source lines at which a kernel's warps spend more of their time than before."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from warpgauge.code.disassembly import INSTRUCTION_BYTES
from warpgauge.code.line_tables import Chain
from warpgauge.code.model import Line, Place, Samples
from warpgauge.code.places import SourceMap, partners_of

# With this many samples, a share is good to about three points.
_FEWEST_SAMPLES = 250
_SMALLEST_GROWTH = 0.08
_MOST_LINES = 3
_WHOLE = 1_000_000
# By ncu's name for a reason. In the others, a warp is busy with its own instructions.
_WAITS = {
    "long_scoreboard": "global or local memory",
    "lg_throttle": "global or local memory",
    "drain": "its stores",
    "short_scoreboard": "shared memory or special functions",
    "mio_throttle": "shared memory or special functions",
    "barrier": "a barrier",
    "membar": "a memory fence",
    "imc_miss": "constant memory",
    "no_instructions": "its instructions to be fetched",
    "sleeping": "a sleep to end",
    "tex_throttle": "the texture unit",
    "gmma": "matrix instructions",
}


class Stall(NamedTuple):
    place: Place
    old_share: float
    new_share: float
    waits_for: str  # Empty if it is computing.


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
        was, now = Counter[str](), Counter[str]()
        for first, second in pairs:
            was.update(before[first])
            now.update(after[second])
        if now.total() - was.total() >= _SMALLEST_GROWTH * _WHOLE:
            chain = max((second for _, second in pairs), key=lambda each: after[each].total())
            reason = (now - was).most_common(1)[0][0]
            found.append(Stall(Place(chain), was.total() / _WHOLE, now.total() / _WHOLE, reason))
    yield from sorted(found, key=lambda each: each.old_share - each.new_share)[:_MOST_LINES]


def _shares(source: SourceMap, samples: Samples) -> dict[Chain, Counter[str]]:
    """In parts of the whole, by what is waited for. Empty if there is too little to tell."""
    shares: dict[Chain, Counter[str]] = defaultdict(Counter)
    total = sum(sum(each.values()) for each in samples.stalls.values())
    chains = {at * INSTRUCTION_BYTES: chain for at, chain in enumerate(source.chains) if chain}
    for reason, counts in samples.stalls.items() if total >= _FEWEST_SAMPLES else ():
        for offset in counts.keys() & chains.keys():
            shares[chains[offset]][_WAITS.get(reason, "")] += counts[offset] * _WHOLE // total
    return shares
