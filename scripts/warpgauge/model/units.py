"""The units of metrics, as they are printed and as a user writes them."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from warpgauge.text import format_bytes, format_time

# A comma may only set off thousands, so that "0,5" is not taken for 5.
_AMOUNT = re.compile(
    r"\s*((?:[1-9]\d{0,2}(?:,\d{3}){1,6}|\d{1,21})(?:\.\d*)?(?:e[-+]?\d{1,2})?)\s*(\S*)\s*"
)


class Unit(NamedTuple):
    # In the files that we write.
    name: str
    format: Callable[[float], str]
    # What may follow a number, and what that multiplies it by.
    sizes: Mapping[str, float]
    example: str

    def parse(self, text: str) -> float | None:
        """Takes whatever `format` gives."""
        match = _AMOUNT.fullmatch(text)
        if not match or match[2] not in self.sizes:
            return None
        return float(match[1].replace(",", "")) * self.sizes[match[2]]


MICROSECONDS = Unit(
    "us",
    format_time,
    {"ns": 1e-3, "us": 1, "µs": 1, "μs": 1, "ms": 1e3, "s": 1e6},
    'a time such as "40.2 us"',
)
BYTES = Unit(
    "bytes",
    format_bytes,
    {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30},
    'a size such as "64 MiB"',
)
COUNT = Unit("count", "{:,.0f}".format, {"": 1}, "a number such as 2")
NUMBER = Unit("number", "{:.7g}".format, {"": 1}, 'a number such as "0.5773503"')
