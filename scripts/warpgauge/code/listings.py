"""One kernel's instructions in both builds, side by side."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from warpgauge.code import mix
from warpgauge.code.disassembly import INSTRUCTION_BYTES, CannotDisassemble, disassemble_in_place
from warpgauge.code.kernels import Kernel
from warpgauge.code.line_tables import source_lines
from warpgauge.code.names import shortened, template_of
from warpgauge.code.pairing import Pair
from warpgauge.code.places import users_lines
from warpgauge.errors import WarpgaugeError

_MOST_NAMED = 5
# Registers are allocated anew after any edit, so they do not count as a difference.
_REGISTER = re.compile(r"\bU?[RPB]\d+")
_ADDRESS = re.compile(r"0x[0-9a-f]+$")
_NAMES_AN_ADDRESS = ("BRA", "BSSY", "CALL.REL", "LEPC", "WARPSYNC.COLLECTIVE")


class _Row(NamedTuple):
    text: str = ""
    opcode: str = ""
    meaning: str = ""


def side_by_side(pairs: Sequence[Pair], wanted: str) -> Iterator[str]:
    """For each architecture of the kernel that `wanted` names."""
    for pair in _chosen(pairs, wanted):
        old, new = (list(_rows(each)) if each else [] for each in (pair.old, pair.new))
        width = max((len(each.text) for each in old), default=0)
        for which, kernel in (("left, old", pair.old), ("right, new", pair.new)):
            yield f"{which}: " + (f"{kernel.name}  {kernel.architecture}" if kernel else "none")
        opcodes = [each.opcode for each in old], [each.opcode for each in new]
        for _, i1, i2, j1, j2 in SequenceMatcher(None, *opcodes).get_opcodes():
            for a, b in zip_longest(old[i1:i2], new[j1:j2], fillvalue=_Row()):
                mark = " " if a.meaning == b.meaning else "|"
                mark = ">" if not a.text else "<" if not b.text else mark
                yield f"{a.text:<{width}} {mark} {b.text}".rstrip()
        yield ""


def _chosen(pairs: Sequence[Pair], wanted: str) -> list[Pair]:
    """By the whole name, or else the name without its arguments, or else any part of it."""
    for names_it in (
        lambda name: wanted == name,
        lambda name: f"::{template_of(name)}".endswith(f"::{wanted}"),
        lambda name: wanted in name,
    ):
        found = [pair for pair in pairs if any(names_it(each.name) for each in pair.kernels)]
        # A lambda that moved has left its name to another.
        found = [pair for pair in found if names_it(pair.kernels[-1].name)] or found
        names = sorted(shortened({pair.kernels[-1].name for pair in found}).values())
        if len(names) > 1:
            listed = "; ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED))
            raise WarpgaugeError(f"--listing: {wanted!r} fits {len(names)} kernels: {listed}")
        if found:
            return found
    raise WarpgaugeError(f"--listing: no kernel's name holds {wanted!r}")


def _rows(kernel: Kernel) -> Iterator[_Row]:
    for part in kernel.parts:
        if part.name:
            title = f"{shortened([part.name])[part.name]}:"
            yield _Row(title, title, title)
        try:
            code = disassemble_in_place(kernel.architecture, part.function)
        except CannotDisassemble as error:
            raise WarpgaugeError(f"--listing: {kernel.architecture}: {error}") from error
        for position, (each, chain) in enumerate(
            zip(code, source_lines(part.function), strict=True)
        ):
            if mix.runs(each):
                text = f"{each.predicate} {each.opcode} {', '.join(each.operands)}".strip()
                meaning = _REGISTER.sub("", text)
                if each.opcode.startswith(_NAMES_AN_ADDRESS):
                    meaning = _ADDRESS.sub("", meaning)
                where = "".join(
                    f"  // {posixpath.basename(line.file)}:{line.line}"
                    for line in users_lines(chain)[:1]
                )
                text = f"{position * INSTRUCTION_BYTES:04x}  {text}{where}"
                yield _Row(text, each.opcode, meaning)
