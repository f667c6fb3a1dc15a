"""Kernels' demangled names, which can run to thousands of characters, cut down for a reader."""

import re
from functools import lru_cache

_LONGEST_NAME = 48
_LONGEST_ARGUMENTS = 44
# The last word of each qualified name.
_WORD = re.compile(r"\b[A-Za-z_]\w*\b(?!::)")
_COMMON_WORDS = {
    "array",
    "bool",
    "char",
    "const",
    "false",
    "int",
    "long",
    "true",
    "unsigned",
    "void",
}


@lru_cache(maxsize=1024)
def short_name(name: str) -> str:
    """Without its parameters. Of long template arguments, the first names stay.

    Those tell apart the uses of a generic kernel, as in `elementwise_kernel<erf_kernel…>`.
    """
    plain = _without(r"\([^()]*\)", _plain(name))
    if len(plain) <= _LONGEST_NAME:
        return plain
    # A lambda is known by the function that it stands in.
    arguments = re.sub(r"::(operator const|operator|\{lambda#\d+\})", "", plain.partition("<")[2])
    words = [each for each in dict.fromkeys(_WORD.findall(arguments)) if each not in _COMMON_WORDS]
    while len(", ".join(words)) > _LONGEST_ARGUMENTS:
        words.pop()
    return bare_name(name).rpartition("::")[2] + f"<{', '.join(words)}…>" * bool(words)


def bare_name(name: str) -> str:
    """Without its parameters and template arguments."""
    return _without(r"\([^()]*\)|<[^<>]*>", _plain(name))


def _plain(name: str) -> str:
    return name.removeprefix("void ").replace("(anonymous namespace)::", "")


def _without(brackets: str, name: str) -> str:
    """Removes what matches, from the inside out."""
    while (shorter := re.sub(brackets, "", name)) != name:
        name = shorter
    return name
