"""Finds the source lines behind each difference.

An edit renumbers the lines below it, and the builds may lie in different folders. So the lines of
two builds are matched by the instructions that they became.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from warpgauge.code import mix
from warpgauge.code.disassembly import Instruction
from warpgauge.code.equivalence import Disassembled
from warpgauge.code.line_tables import Chain, source_lines
from warpgauge.code.model import Difference, Line, Place

# A difference's subject, beside the classes of the instruction mix.
OPERANDS = "operands"
_MOST_PLACES = 3
_FARTHEST_PARTNER = 20  # In lines with code.
_TOOLKIT_HEADER = re.compile(
    r"/targets/[^/]+/include/|/cuda[-\d.]*/include/|^/usr/include/|-packages/(nvidia|triton)/"
)
# These come and go with the allocation of registers.
_BOOKKEEPING = ("MOV", "UMOV", "IMAD.MOV", "HFMA2.MMA", "CS2R", "R2UR", "LDC", "ULDC", "S2")
_REGISTER = re.compile(r"\bU?[RPB]\d+")


class SourceMap:
    """The instructions of one build of a kernel, by the user's own line that they came from."""

    def __init__(self, parts: Sequence[Disassembled], weights: Sequence[int] = ()) -> None:
        """`weights` say how often each instruction ran. Without them, each counts once."""
        lines = [chain for each in parts for chain in source_lines(each.part.function)]
        own = {chain: users_lines(chain) for chain in set(lines)}
        self.chains = [own[chain] for chain in lines]
        self.weights = weights or [1] * len(lines)
        self.code: dict[Chain, list[tuple[Instruction, int]]] = defaultdict(list)
        code = (instruction for each in parts for instruction in each.code)
        for chain, instruction, weight in zip(self.chains, code, self.weights, strict=True):
            if chain and mix.runs(instruction):
                self.code[chain].append((instruction, weight))
        self.in_order = sorted(
            self.code, key=lambda chain: [(_base(e), e.line) for e in reversed(chain)]
        )

    def outline(self, chain: Chain) -> Counter[str]:
        """What a line is recognised by."""
        opcodes = (each.opcode for each, _ in self.code[chain])
        kept = (each.partition(".")[0] for each in opcodes if not each.startswith(_BOOKKEEPING))
        return Counter([*kept, *map(_base, chain)])

    def count(self, chain: Chain, key: Callable[[Instruction], Hashable]) -> Counter[Hashable]:
        """A line's instructions, by those keys that are true."""
        counts: Counter[Hashable] = Counter()
        for instruction, weight in self.code.get(chain, ()):
            if kind := key(instruction):
                counts[kind] += weight
        return counts


def first_line(chains: Iterable[Chain]) -> Place | None:
    """Of a kernel whose instructions came from these."""
    return next((Place(users_lines(each)[-1:]) for each in chains if each), None)


def users_lines(chain: Chain) -> Chain:
    """Without the lines of the toolkit's headers, unless there are no others."""
    return tuple(each for each in chain if not _TOOLKIT_HEADER.search(each.file)) or chain


def is_toolkits(place: Place) -> bool:
    """Triton does not record from where its own functions were inlined."""
    return bool(_TOOLKIT_HEADER.search(place.lines[0].file))


def with_places(
    differences: Sequence[Difference], old: SourceMap, new: SourceMap
) -> Iterator[Difference]:
    if not (kernel := first_line(new.chains)):
        yield from differences
        return
    partners = list(partners_of(old, new))
    files = {_base(line): line.file for chain in new.in_order for line in chain}

    def place(before: Chain, after: Chain) -> Place:
        # The old build's folder may be gone.
        gone = (Line(files.get(_base(each), each.file), each.line) for each in before)
        return Place(after) if after else Place(tuple(gone), is_old=True)

    for difference in differences:
        places = []
        if isinstance(difference.subject, tuple):
            chains = Counter(filter(None, map(new.chains.__getitem__, difference.subject)))
            places = [Place(chain) for chain, _ in chains.most_common()]
        elif difference.subject:
            places = [place(*each) for each in _changed(difference.subject, partners, old, new)]
        # One line that was inlined in many places is named once.
        distinct: dict[object, Place] = {}
        for each in sorted(places, key=is_toolkits) or [kernel]:
            distinct.setdefault((each.lines[0], each.is_old), each)
        yield replace(difference, places=tuple(distinct.values())[:_MOST_PLACES])


def _base(line: Line) -> str:
    return posixpath.basename(line.file)


def partners_of(old: SourceMap, new: SourceMap) -> Iterator[tuple[Chain, Chain]]:
    """Every line of either build, with the other's. That is empty where there is none."""
    a, b = ([side.outline(chain) for chain in side.in_order] for side in (old, new))
    before, after = ([frozenset(each.items()) for each in side] for side in (a, b))
    for i1, i2, j1, j2 in _stretches(before, after):
        if i2 - i1 == j2 - j1:
            yield from zip(old.in_order[i1:i2], new.in_order[j1:j2], strict=True)
            continue
        candidates = sorted(
            (-(a[i] & b[j]).total() / (a[i] | b[j]).total(), abs(j - near), i, j)
            for i in range(i1, i2)
            for near in [j1 + (i - i1) * (j2 - j1) // (i2 - i1)]
            for j in range(max(j1, near - _FARTHEST_PARTNER), min(j2, near + _FARTHEST_PARTNER))
        )
        free_old, free_new = set(range(i1, i2)), set(range(j1, j2))
        for *_, i, j in candidates:
            if i in free_old and j in free_new:
                free_old.remove(i)
                free_new.remove(j)
                yield old.in_order[i], new.in_order[j]
        yield from ((old.in_order[i], ()) for i in sorted(free_old))
        yield from (((), new.in_order[j]) for j in sorted(free_new))


def _stretches(a: Sequence[Hashable], b: Sequence[Hashable]) -> Iterator[tuple[int, int, int, int]]:
    """The starts and ends, in both, of what is equal and of what lies between."""
    last_i = last_j = 0
    for i, j, size in SequenceMatcher(None, a, b).get_matching_blocks():
        # Within the code, one equal line may be so by chance, and would shift all its neighbours.
        if size != 1 or (i, j) in ((0, 0), (len(a) - 1, len(b) - 1)):
            yield last_i, i, last_j, j
            last_i, last_j = i + size, j + size
            yield i, last_i, j, last_j


def _changed(
    subject: str, partners: list[tuple[Chain, Chain]], old: SourceMap, new: SourceMap
) -> list[tuple[Chain, Chain]]:
    """The lines whose instructions of this class changed as the kernel's did, the most first."""
    key = _counted_as(subject)
    counts = [(old.count(before, key), new.count(after, key)) for before, after in partners]
    growth = sum(after.total() - before.total() for before, after in counts)
    scores = [
        (after - before).total() * (growth >= 0) + (before - after).total() * (growth <= 0)
        for before, after in counts
    ]
    if not any(scores):  # As many as before, which then run differently.
        scores = [
            after.total() * (subject not in (OPERANDS, mix.INSTRUCTIONS)) for _, after in counts
        ]
    ranked = sorted(zip(scores, partners, strict=True), key=lambda each: -each[0])
    return [pair for score, pair in ranked if score]


def _counted_as(subject: str) -> Callable[[Instruction], Hashable]:
    if subject == OPERANDS:
        return lambda each: each.jump is None and _without_registers(each)
    return lambda each: subject in mix.subjects(each.opcode) and each.opcode


@cache
def _without_registers(instruction: Instruction) -> str:
    return instruction.opcode + _REGISTER.sub("", "".join(instruction.operands))
