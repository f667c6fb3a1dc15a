"""Formatting of numbers and of users' text, shared by every output."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def printable(text: str) -> str:
    """One line, without the control characters that would steer a terminal."""
    return _UNPRINTABLE.sub(" ", text)


def format_time(time_us: float) -> str:
    """Four significant digits, in the unit that suits."""
    for unit, size_us in (("s", 1e6), ("ms", 1e3), ("µs", 1.0)):
        if abs(time_us) >= size_us:
            return f"{time_us / size_us:.4g} {unit}"
    return f"{time_us * 1e3:.4g} ns"


def format_share(fraction: float) -> str:
    """Two digits: `0.15%`, `200%`."""
    return f"{float(f'{100 * fraction:.2g}'):g}%"


def format_host_bound(loop_us: float) -> str:
    return f"bound by the host: {format_time(loop_us)} a call in a loop"


def format_bytes(count: float) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if abs(count) >= size:
            return f"{count / size:.4g} {unit}"
    return f"{count:.0f} B"


def format_change(fraction: float) -> str:
    return f"{fraction:+.2%}" if abs(fraction) < 0.1 else f"{fraction:+.1%}"


def counted(count: int, noun: str) -> str:
    """`1 process`, `2 processes`."""
    if count == 1:
        return f"1 {noun}"
    stem = re.sub(r"(?<![aeiou])y$", "ie", noun) + "e" * noun.endswith(("s", "ch"))
    return f"{count:,} {stem}s"


def some_of(items: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 4 more`."""
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def format_extent(sizes: Sequence[object]) -> str:
    """A grid or block, without its last sizes of 1."""
    return "×".join(map(str, sizes)).removesuffix("×1").removesuffix("×1")
