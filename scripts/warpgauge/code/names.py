"""Turns symbols into names that are readable, and equal in two builds of the same source."""

import re
from functools import cache

from pydemumble import demangle

# With -rdc, a static symbol gets the length and the text of a per-file hash in front.
_STATIC_PREFIX = re.compile(r"__nv_static_(\d+)_")
_PER_FILE_NAMESPACE = re.compile(r"\b_INTERNAL_\w+::")
# CUB and Thrust put their version and the build's architectures into an inline namespace.
_VERSION_NAMESPACE = re.compile(r"\b(?:(?:CUB|THRUST)_\d+_\w+|_V_\d+_SM_\w+)::")
# ptxas copies a callee into its caller's section, as $caller$callee.
_COPIED_CALLEE = re.compile(r"^\$[^$]+\$(?=.)")


@cache
def readable(symbol: str) -> str:
    symbol = _COPIED_CALLEE.sub("", symbol)
    if prefix := _STATIC_PREFIX.match(symbol):
        symbol = symbol[prefix.end() + int(prefix[1]) + 1 :]
    name: str = (symbol.startswith("_Z") and demangle(symbol)) or symbol
    return _VERSION_NAMESPACE.sub("", _PER_FILE_NAMESPACE.sub("", name))


def split_parameters(name: str) -> tuple[str, str]:
    """`f<int>(int*)` gives `f<int>` and `(int*)`. An extern "C" name has no parameters."""
    depth = 0
    if name.endswith(")"):
        for position in reversed(range(len(name))):
            depth += (name[position] == ")") - (name[position] == "(")
            if depth == 0:
                return name[:position], name[position:]
    return name, ""
