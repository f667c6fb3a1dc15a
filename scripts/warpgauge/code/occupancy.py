"""Occupancy without a toolkit. A test holds it to the C++ library, which is the reference."""

from warpgauge.code.architectures import MULTIPROCESSORS, reserved_shared
from warpgauge.code.model import Occupancy

_WARP = 32
_PARTITIONS = 4  # Each has a quarter of the registers, and a warp lives in one.
_REGISTERS_PER_PARTITION = 16_384
_REGISTER_UNIT = 256  # For each warp.


def occupancy_at(
    capability: int, registers: int, shared_bytes: int, block: int
) -> Occupancy | None:
    """None for an architecture whose limits are not known."""
    if capability not in MULTIPROCESSORS:
        return None
    limits = MULTIPROCESSORS[capability]
    warps = _round_up(block, _WARP) // _WARP
    # The first of equal limits is the one named.
    blocks = {"warps": limits.threads // _WARP // warps, "blocks": limits.blocks}
    if per_warp := _round_up(registers * _WARP, _REGISTER_UNIT):
        blocks["registers"] = _REGISTERS_PER_PARTITION // per_warp * _PARTITIONS // warps
    shared_unit = 128 if capability >= 80 else 256
    if per_block := _round_up(shared_bytes + reserved_shared(capability), shared_unit):
        blocks["shared_memory"] = limits.shared_kib * 1024 // per_block
    limit = min(blocks, key=blocks.__getitem__)
    return Occupancy(blocks[limit] * warps * _WARP / limits.threads, block, limit)


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
