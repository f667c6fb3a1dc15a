"""The data that kernels reach: variables, strings, and what their pointers point to."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from warpgauge.code.names import readable

# The compiler numbers these through the file, so their names mean nothing.
_NUMBERED = re.compile(r"\$str|__unnamed_|__T\d|__func__|\$_+Z")
_FUNCTION_NAME = re.compile(r"__unnamed_|__T\d|__func__")
_TEXT = re.compile(rb"[^\0]+\0")
_SOURCE_FILE = re.compile(rb"\w\.(?:cuh?|[ch](?:pp|xx)?|cc|hh|in[cl]|py)\b")


class Space(Enum):
    CONSTANT = "__constant__"
    DEVICE = "__device__"
    MANAGED = "__managed__"
    SHARED = "__shared__"


class Relocation(NamedTuple):
    """A place to which the linker or the loader writes a symbol's address."""

    offset: int
    type: int
    addend: int
    symbol: str


class Variable(NamedTuple):
    name: str  # Empty for the compiler's own data, such as strings.
    space: Space | None = None  # None for a function, whose address is kept like a variable's.
    size: int = 0
    value: bytes = b""  # Empty where it is not known, and for a global that starts as zeros.
    pointers: tuple[Relocation, ...] = ()

    @property
    def is_function(self) -> bool:
        return self.space is None

    @property
    def title(self) -> str:
        return f"{self.space.value} {self.name}" if self.space and self.name else "a literal"


def make_variable(
    symbol: str, space: Space, size: int, value: bytes, pointers: tuple[Relocation, ...]
) -> Variable:
    """Without what depends on where the source lay, or on the rest of its file."""
    is_numbered = space is not Space.CONSTANT and _NUMBERED.match(symbol)
    if is_numbered and names_source(symbol, value):
        return Variable("", space)
    return Variable("" if is_numbered else readable(symbol), space, size, value, pointers)


def names_source(symbol: str, value: bytes) -> bool:
    """True for the names of a file and of a function, which an assertion holds."""
    is_a_name = _FUNCTION_NAME.match(symbol) or _SOURCE_FILE.search(value)
    return bool(is_a_name and _TEXT.fullmatch(value))


def changed_values(
    old: Variable,
    new: Variable,
    pointees: tuple[Mapping[str, Variable], Mapping[str, Variable]],
    spans: set[tuple[int, int]] | None = None,
) -> Iterator[str]:
    """Follows pointers through each build's `pointees`. `spans` are the bytes that are read."""
    waiting = [(old, new, spans)]
    followed = set()
    for before, after, read in waiting:  # Grows as pointers are followed.
        if before.space and after.space and before.space is not after.space:
            yield f"{before.title} is now {after.space.value}"
        if read is None and before.size != after.size and before.name:
            yield f"size of {before.title} {before.size:,} → {after.size:,} bytes"
            continue
        read = {(0, max(before.size, after.size))} if read is None else read
        a, b = (_pointers_within(each, read) for each in (before, after))
        targets = [[(p.offset, p.addend, of[p.symbol].name) for p in each]
                   for each, of in zip((a, b), pointees, strict=True)]  # fmt: skip
        is_resized = not before.name and before.size != after.size
        has_other_bytes = any(before.value[i:j] != after.value[i:j] for i, j in read)
        if is_resized or has_other_bytes or targets[0] != targets[1]:
            yield f"another value in {before.title}"
            continue
        for x, y in zip(a, b, strict=True):
            if (x.symbol, y.symbol) not in followed:
                followed.add((x.symbol, y.symbol))
                waiting.append((pointees[0][x.symbol], pointees[1][y.symbol], None))


def _pointers_within(variable: Variable, spans: set[tuple[int, int]]) -> list[Relocation]:
    return [p for p in variable.pointers if any(i - 8 < p.offset < j for i, j in spans)]
