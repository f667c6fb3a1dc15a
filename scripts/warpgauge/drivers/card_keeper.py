"""The gate's idle process. It runs nothing on the card, and ends when its input does.

It is started as a script with the card's number, and needs only NVIDIA's driver. It describes the
card in a line of JSON. Then each line of input is a seed, for which it lays out holes in the
card's memory, or 0, for which it gives everything back. It answers `true` if it holds memory.
With `count` in place of the number, it only prints how many cards it sees.
"""

import ctypes
import json
import random
import sys
import uuid

_PAGE_BYTES = 2**21
_HOLES, _MOST_HELD_PAGES, _MOST_HOLE_PAGES = 48, 8, 64
# While it lays them out, it takes at most this share of the free memory.
_MOST_TAKEN = 0.25
_COMPUTE_MODE_ATTRIBUTE, _SHARED_MODE = 20, 0


class _Keeper:
    def __init__(self, number: int) -> None:
        self._cuda = ctypes.CDLL("libcuda.so.1")
        self._device = ctypes.c_int()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", ctypes.byref(self._device), number)
        self._held: list[ctypes.c_uint64] = []
        self._has_context = False

    def describe(self) -> dict[str, object]:
        name, identity = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
        mode = ctypes.c_int()
        self._call("cuDeviceGetName", name, len(name), self._device)
        self._call("cuDeviceGetUuid_v2", identity, self._device)
        self._call(
            "cuDeviceGetAttribute", ctypes.byref(mode), _COMPUTE_MODE_ATTRIBUTE, self._device
        )
        return {
            "name": name.value.decode(),
            "uuid": f"GPU-{uuid.UUID(bytes=identity.raw)}",
            "is_shared": mode.value == _SHARED_MODE,
        }

    def count(self) -> int:
        cards = ctypes.c_int()
        self._call("cuDeviceGetCount", ctypes.byref(cards))
        return cards.value

    def lay_out(self, seed: int) -> None:
        if not self._has_context:
            context = ctypes.c_void_p()
            self._call("cuDevicePrimaryCtxRetain", ctypes.byref(context), self._device)
            self._has_context = True
            self._call("cuCtxSetCurrent", context)
        self._free(self._held)
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        self._call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
        room = _MOST_TAKEN * free.value / _PAGE_BYTES
        sizes = random.Random(seed)
        holes: list[ctypes.c_uint64] = []
        for _ in range(_HOLES):
            for blocks, most in ((self._held, _MOST_HELD_PAGES), (holes, _MOST_HOLE_PAGES)):
                pages = sizes.randint(1, most)
                if (room := room - pages) >= 0:
                    blocks.append(self._allocate(pages))
        self._free(holes)

    def give_back(self) -> None:
        """The context goes too, since it takes more memory than the blocks."""
        if self._has_context:
            self._has_context, self._held = False, []
            self._call("cuDevicePrimaryCtxRelease_v2", self._device)

    def _allocate(self, pages: int) -> ctypes.c_uint64:
        block = ctypes.c_uint64()
        self._call("cuMemAlloc_v2", ctypes.byref(block), ctypes.c_size_t(pages * _PAGE_BYTES))
        return block

    def _free(self, blocks: list[ctypes.c_uint64]) -> None:
        while blocks:
            self._call("cuMemFree_v2", blocks.pop())

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._cuda, function)(*arguments):
            raise OSError(f"{function} returned {status}")


def main() -> None:
    if sys.argv[1] == "count":
        return print(_Keeper(0).count())
    keeper = _Keeper(int(sys.argv[1]))
    print(json.dumps(keeper.describe()), flush=True)
    for seed in map(int, sys.stdin):
        try:
            if seed:
                keeper.lay_out(seed)
        except OSError:
            seed = 0
        if not seed:
            keeper.give_back()
        print(json.dumps(bool(seed)), flush=True)


if __name__ == "__main__":
    main()
