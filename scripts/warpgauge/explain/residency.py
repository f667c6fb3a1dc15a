"""Whether a launch is large enough for its occupancy to matter."""

import math
from collections.abc import Sequence

from warpgauge.code.architectures import MULTIPROCESSORS, capability_of
from warpgauge.model.inventory import Operation
from warpgauge.model.origin import Origin

_WARP = 32


def capacity_of(origin: Origin) -> int:
    """The threads that the card holds at full occupancy. 0 if the file does not say."""
    card = origin.context.get("gpu")
    card = card if isinstance(card, dict) else {}
    threads, count = card.get("max_threads_per_sm"), card.get("sm_count")
    # A traced command's card states only its architecture.
    known = MULTIPROCESSORS.get(capability_of(f"0{card.get('compute_capability')}"))
    threads = threads or (known and known.threads)
    return threads * count if isinstance(threads, int) and isinstance(count, int) else 0


def blocks_wait(grid: object, block: object, occupancy: object, capacity: int) -> bool:
    """False if all the blocks are known to be resident at once, so more room would not help."""
    blocks, threads = _volume(grid), _volume(block)
    if not (blocks and threads and isinstance(occupancy, int | float)):
        return blocks != 1
    return blocks > 1 and blocks * math.ceil(threads / _WARP) * _WARP > occupancy * capacity


def threads_of(launch: Operation) -> int:
    return _volume(launch.grid) * _volume(launch.block)


def leaves_card_idle(launch: Operation, other: Operation, capacity: int) -> bool:
    """Whether all its threads are at most half of those that the other has resident at once."""
    resident = min(threads_of(other), (other.occupancy or 1) * capacity)
    return 0 < threads_of(launch) <= resident / 2


def _volume(extent: object) -> int:
    """0 for anything but an extent."""
    if isinstance(extent, Sequence) and extent and all(isinstance(each, int) for each in extent):
        return int(math.prod(extent))
    return 0
