"""Reads PTX far enough to prove that a kernel's source did not change.

When a variable moves, ptxas may choose other instructions: an array at offset 0 needs no addition.
Machine code alone cannot tell that from an edit. PTX, which names variables, can.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.kernels import Kernel
from warpgauge.code.names import readable
from warpgauge.code.variables import names_source

_TARGET = re.compile(r"\n\s*\.target\s+(sm_\w+)")
_KERNEL = re.compile(r"\.entry\s+([\w$]+)\s*(?:\([^)]*\))?[^;{]*\{")
_VISIBLE_FUNCTION = re.compile(r"\.visible\s+\.func\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{")
_FUNCTION = re.compile(r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)(?=[^;{]*\{)")
_BRACE = re.compile(r"[{}]")
_VARIABLE = re.compile(
    r"^(?:\.\w+ +)*?(\.(?:global|const|shared)\s[^;=\[]*?)([\w$]+)\s*([\[=][^;]*)?;", re.MULTILINE
)
_NOISE = re.compile(r"//.*|^\s*\.loc\b.*|^\$L__(?:tmp|func_)\w+:", re.MULTILINE)
_NUMBERED_THROUGH_THE_FILE = re.compile(r"\$L__|\$str|__local_depot|__unnamed_|prototype_")
_TOKEN = re.compile(r"[\w$]+|\S")


class Module:
    """The PTX of one source file for one architecture."""

    def __init__(self, file: Path) -> None:
        self._text = file.read_text("utf-8", errors="replace")
        target = _TARGET.search("\n" + self._text)
        self.architecture = target[1] if target else "sm_0"

    def exported(self) -> list[str]:
        """The symbols of its kernels, or of its functions if it has none."""
        return _KERNEL.findall(self._text) or _VISIBLE_FUNCTION.findall(self._text)

    @cached_property
    def functions(self) -> dict[str, str]:
        """From the parameters to the closing brace, by readable name."""
        text, functions = _NOISE.sub("", self._text), {}
        for found in _FUNCTION.finditer(text):
            depth, end = 0, len(text)
            for brace in _BRACE.finditer(text, found.end()):
                if (depth := depth + (1 if brace[0] == "{" else -1)) == 0:
                    end = brace.end()
                    break
            functions[readable(found[1])] = text[found.end() : end]
        return functions

    @cached_property
    def _functions_and_data(self) -> dict[str, str]:
        data = {
            readable(symbol): "" if _names_source(symbol, value) else declaration + value
            for declaration, symbol, value in _VARIABLE.findall(self._text)
        }
        return data | self.functions

    def digest(self, roots: list[str], *, with_data: bool) -> bytes:
        """Of these functions and all that they reach. The first one's name does not count."""
        bodies = self._functions_and_data if with_data else self.functions
        reached = [each for each in roots if each in bodies]
        numbers = {roots[0]: 0}
        tokens: list[object] = []
        for name in reached:  # Grows as callees are found.
            for token in _TOKEN.findall(bodies[name]):
                symbol, _, parameter = token.partition("_param_")
                symbol = readable(symbol)
                if symbol == roots[0] or _NUMBERED_THROUGH_THE_FILE.match(token):
                    tokens += [numbers.setdefault(symbol, len(numbers)), parameter]
                else:
                    tokens += [symbol, parameter]
                if symbol in bodies and symbol not in reached:
                    reached.append(symbol)
        return hashlib.sha256(repr(tokens).encode()).digest()


def source_digests(
    files: Iterable[Path], kernels: Collection[Kernel]
) -> dict[tuple[str, int], set[bytes]]:
    """By name and compute capability: a digest of each copy, with the functions that it calls."""
    wanted = {(each.name, capability_of(each.architecture)): each for each in kernels}
    digests = defaultdict(set)
    for module in map(Module, files):
        capability = capability_of(module.architecture)
        for name in module.functions:
            if kernel := wanted.get((name, capability)):
                roots = [name, *kernel.parts[0].calls]
                digests[name, capability].add(module.digest(roots, with_data=False))
    return dict(digests)


def _names_source(symbol: str, value: str) -> bool:
    if not _NUMBERED_THROUGH_THE_FILE.match(symbol):
        return False
    numbers = re.findall(r"\d+", value.partition("=")[2])
    return names_source(symbol, bytes(int(each) % 256 for each in numbers).rstrip(b"\0") + b"\0")
