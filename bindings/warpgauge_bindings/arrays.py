"""Reads where any framework's array lies, through DLPack or an array interface."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings._native import Encoding
from warpgauge_bindings.spans import Span

# DLPack's numbers for the host's memory, plain and pinned, and its stream that means "do not wait".
_HOST_DEVICES = (1, 3)
_NO_SYNCHRONISATION = -1
_WAYS_TO_READ = ("__array_interface__", "__dlpack__", "__cuda_array_interface__")

_KINDS_IN_DLPACK = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_KINDS_IN_DLPACK |= {10: "e4m3 float", 12: "e5m2 float"}
_KINDS_IN_NUMPY = {"i": "int", "u": "uint", "f": "float", "c": "complex", "b": "bool"}
# A buffer of cuda.core has no type. It is read in words, so that no number in it is split.
_UNTYPED, _LONGEST_WORD = "untyped", 8
_ENCODINGS = {
    "int": Encoding.signed_integer,
    "uint": Encoding.unsigned_integer,
    "bool": Encoding.unsigned_integer,
    "float": Encoding.ieee,
    "complex": Encoding.ieee,
    "bfloat": Encoding.bfloat,
    "e4m3 float": Encoding.e4m3,
    "e5m2 float": Encoding.e5m2,
}


@dataclass(frozen=True)
class Array:
    address: int
    on_host: bool
    kind: str
    item_bytes: int
    shape: tuple[int, ...]
    byte_strides: tuple[int, ...]
    # Keeps the memory alive.
    owner: object = field(compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.kind}{8 * self.item_bytes} of shape {self.shape}"

    def elements(self) -> tuple[Encoding, int, int]:
        """Their encoding, size and count. A complex number is two of them."""
        parts = 2 if self.kind == "complex" else 1
        encoding = _ENCODINGS.get(self.kind, Encoding.opaque)
        return encoding, self.item_bytes // parts, parts * math.prod(self.shape)

    def span(self) -> Span:
        """From its lowest item to its highest, with whatever lies between."""
        if not all(self.shape):
            return Span(self.address, self.address)
        reaches = [(n - 1) * step for n, step in zip(self.shape, self.byte_strides, strict=True)]
        start = self.address + sum(each for each in reaches if each < 0)
        return Span(start, start + sum(map(abs, reaches)) + self.item_bytes)

    def dense_order(self) -> list[int]:
        """Its dimensions as they lie in memory, slowest first. Raises ValueError if it has gaps."""
        order = sorted(range(len(self.shape)), key=lambda each: -self.byte_strides[each])
        covered = self.item_bytes
        for each in reversed(order):
            if self.shape[each] > 1 and self.byte_strides[each] != covered and all(self.shape):
                raise ValueError(
                    f"the array ({self}) is a view with gaps or repeats: pass the whole array"
                )
            covered *= self.shape[each]
        return order

    def typed_like(self, other: "Array") -> "Array":
        """Gives a buffer that has no type the type and shape of `other`, row by row."""
        if self.kind != _UNTYPED:
            return self
        size, needed = self.span().size, other.item_bytes * math.prod(other.shape)
        if size != needed:
            raise ValueError(f"the buffer has {size} bytes, but {other} has {needed}")
        strides = _packed_strides(other.shape, other.item_bytes)
        return replace(
            other,
            address=self.address,
            on_host=self.on_host,
            byte_strides=strides,
            owner=self.owner,
        )

    def in_order_of(self, result: "Array") -> _native.StridedArray:
        """Walks this array so that its items meet those of `result` as they lie in memory."""
        if self.kind == _UNTYPED != result.kind:
            return self.typed_like(result).in_order_of(result)
        if str(self) != str(result):
            raise ValueError(f"the result is {result}, but the expected values are {self}")
        order = result.dense_order()
        shape, strides = ([sizes[i] for i in order] for sizes in (self.shape, self.byte_strides))
        return _native.StridedArray(self.address, self.on_host, self.item_bytes, shape, strides)


def is_array(value: object) -> bool:
    return any(hasattr(type(value), way) for way in _WAYS_TO_READ)


def arrays_in(value: object) -> list[object]:
    """The array that it is, or those that a tuple, a list or a dict holds itself."""
    if isinstance(value, dict):
        value = list(value.values())
    return list(filter(is_array, value if isinstance(value, tuple | list) else [value]))


def read_array(array: Any) -> Array:
    if (core := frameworks.cuda_core()) and isinstance(array, core.Buffer):
        word = math.gcd(array.size, _LONGEST_WORD)
        on_host = array.__dlpack_device__()[0] in _HOST_DEVICES
        shape = (array.size // word,)
        return Array(int(array.handle), on_host, _UNTYPED, word, shape, (word,), array)
    if hasattr(array, "__array_interface__"):
        return _from_interface(array.__array_interface__, array, on_host=True)
    if hasattr(array, "__dlpack__"):
        # PyTorch exports no tensor that takes part in autograd.
        return _from_dlpack(array.detach() if getattr(array, "requires_grad", False) else array)
    if hasattr(array, "__cuda_array_interface__"):
        return _from_interface(array.__cuda_array_interface__, array, on_host=False)
    raise TypeError(
        f"{type(array).__name__} is not an array: it has neither __dlpack__ nor "
        "__cuda_array_interface__"
    )


def read_device_array(array: Any) -> Array:
    """It is on the GPU, and has no gaps."""
    found = read_array(array)
    if found.on_host:
        raise ValueError(f"the array ({found}) is not on the GPU")
    found.dense_order()
    return found


def _from_dlpack(array: Any) -> Array:
    on_host = array.__dlpack_device__()[0] in _HOST_DEVICES
    # JAX would take that number for a stream. Its arrays are promises, and have to be waited for.
    waits = on_host or hasattr(array, "block_until_ready")
    capsule = array.__dlpack__() if waits else array.__dlpack__(stream=_NO_SYNCHRONISATION)
    address, shape, strides, code, bits = _native.read_dlpack(capsule)
    if bits % 8:
        raise ValueError(f"an array of {bits}-bit items cannot be read: view it as bytes")
    size = bits // 8
    kind = _KINDS_IN_DLPACK.get(code, f"type {code} ")
    return Array(
        address, on_host, kind, size, tuple(shape), tuple(size * s for s in strides), array
    )


def _from_interface(interface: dict[str, Any], array: object, on_host: bool) -> Array:
    byte_order, letter, digits = (interface["typestr"][part] for part in (0, 1, slice(2, None)))
    if byte_order == ">" or not digits.isdigit():
        raise ValueError(f"an array of type {interface['typestr']} cannot be read")
    size, shape = int(digits), tuple(interface["shape"])
    strides = tuple(interface.get("strides") or _packed_strides(shape, size))
    kind = _KINDS_IN_NUMPY.get(letter, "record")
    return Array(interface["data"][0], on_host, kind, size, shape, strides, (array, interface))


def _packed_strides(shape: tuple[int, ...], item_bytes: int) -> tuple[int, ...]:
    return tuple(item_bytes * math.prod(shape[each + 1 :]) for each in range(len(shape)))
