"""Uses the PTX beside the machine code to prove that a kernel's source did not change.

When a variable moves, ptxas may choose other instructions: an array at offset 0 needs no addition.
Machine code alone cannot tell that from an edit. PTX, which names variables, can.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.kernels import Kernel
from warpgauge.code.names import readable

_TARGET = re.compile(r"^\.target\s+(sm_\w+)", re.MULTILINE)
_DEFINITION = re.compile(
    r"^(?:\.\w+ +)*?\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)([^;{]*\{.*?^\}$)(?=\s*(?:^\.|\Z))",
    re.MULTILINE | re.DOTALL,
)
_NOISE = re.compile(r"//.*|^\s*\.loc\b.*", re.MULTILINE)
_NUMBERED_THROUGH_THE_FILE = re.compile(r"\$L__|\$str|__local_depot|__unnamed_|prototype_")
_TOKEN = re.compile(r"[\w$]+|\S")


def source_digests(
    files: Iterable[Path], kernels: Collection[Kernel]
) -> dict[tuple[str, int], set[bytes]]:
    """By name and compute capability: a digest of each copy, with the functions that it calls."""
    wanted = {(each.name, capability_of(each.architecture)): each for each in kernels}
    digests = defaultdict(set)
    for file in files:
        text = _NOISE.sub("", file.read_text("utf-8", errors="replace"))
        target = _TARGET.search(text)
        capability = capability_of(target[1]) if target else 0
        bodies = {readable(found[1]): found[2] for found in _DEFINITION.finditer(text)}
        for name in bodies:
            if kernel := wanted.get((name, capability)):
                digests[name, capability].add(_digest([name, *kernel.parts[0].calls], bodies))
    return dict(digests)


def _digest(roots: list[str], bodies: dict[str, str]) -> bytes:
    reached = [each for each in roots if each in bodies]
    numbers: dict[str, int] = {}
    tokens: list[object] = []
    for name in reached:  # Grows as callees are found.
        for token in _TOKEN.findall(bodies[name]):
            if _NUMBERED_THROUGH_THE_FILE.match(token):
                tokens.append(numbers.setdefault(token, len(numbers)))
                continue
            symbol, _, parameter = token.partition("_param_")
            symbol = readable(symbol)
            tokens += [symbol, parameter]
            if symbol in bodies and symbol not in reached:
                reached.append(symbol)
    return hashlib.sha256(repr(tokens).encode()).digest()
