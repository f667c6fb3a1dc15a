"""Pairs kernels that lost their partner of the same name with those that took their place."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from warpgauge.code.disassembly import INSTRUCTION_BYTES
from warpgauge.code.kernels import Kernel
from warpgauge.code.names import split_parameters, template_of, without_ordinals

# Distances are the share of the counted things that two kernels do not have in common.
_ALIKE_NAMES, _ALIKE_CODE = 0.5, 0.2
_SIGNS_NEEDED = 2
_TIE_BREAK, _FORBIDDEN = 0.01, 1e3
_COLUMNS = 256
_NOP = 0x18  # An instruction's first byte is most of its operation.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

_Matrix = NDArray[np.float64]


def nearest(
    old: Sequence[Kernel], new: Sequence[Kernel], *, are_kin: bool
) -> list[tuple[int, int]]:
    """Indices of the pairs. Unless they are known to be kin, kernels must resemble each other."""
    sides = old, new
    code = _distances([[_operations(each) for each in side] for side in sides])
    cost = code + _distances(_telling_tokens(sides))
    for field in ("name", "architecture", "fingerprint"):
        cost += _TIE_BREAK * _differ([[getattr(each, field) for each in side] for side in sides])
    if not are_kin:
        names = _distances([[_words(each) for each in side] for side in sides])
        parameters = 1 - _differ([[_parameters(each) for each in side] for side in sides])
        is_only_choice = len(old) == len(new) == 1
        signs = parameters + (names <= _ALIKE_NAMES) + (code <= _ALIKE_CODE) + is_only_choice
        cost = np.where(signs >= _SIGNS_NEEDED, cost + names, _FORBIDDEN)
    rows, columns = linear_sum_assignment(cost)
    return [(i, j) for i, j in zip(rows, columns, strict=True) if cost[i, j] < _FORBIDDEN]


def _operations(kernel: Kernel) -> Counter[Hashable]:
    counts: Counter[Hashable] = Counter()
    for part in kernel.parts:
        counts.update(part.function.code()[::INSTRUCTION_BYTES])
    del counts[_NOP]
    return counts


def _words(kernel: Kernel) -> Counter[Hashable]:
    words = _WORD.findall(template_of(kernel.name).rpartition("::")[2])
    return Counter(each.lower() for each in words if each.lower() != "kernel")


def _parameters(kernel: Kernel) -> Hashable:
    listed = without_ordinals(split_parameters(kernel.name)[1])
    return listed, kernel.entry.launch_terms.get("bytes of parameters")


def _telling_tokens(sides: Sequence[Sequence[Kernel]]) -> list[list[Counter[Hashable]]]:
    """Words of the names, and pairs of them. What all share or one side lacks tells nothing."""

    def tokens(kernel: Kernel) -> set[Hashable]:
        words = re.findall(r"\w+", without_ordinals(kernel.name))
        return {*words, *pairwise(words)}

    old, new = ([tokens(each) for each in side] for side in sides)
    telling = (set().union(*old) & set().union(*new)) - set.intersection(*old, *new)
    return [[Counter(sorted(each & telling, key=str)) for each in side] for side in (old, new)]


def _distances(sides: list[list[Counter[Hashable]]]) -> _Matrix:
    columns: dict[Hashable, int] = {}
    matrices = [np.zeros((len(side), _COLUMNS)) for side in sides]
    for matrix, side in zip(matrices, sides, strict=True):
        for row, counts in zip(matrix, side, strict=True):
            for key, count in counts.items():
                row[columns.setdefault(key, len(columns) % _COLUMNS)] += count
    # Two empty rows give NaN.
    distances: _Matrix = np.nan_to_num(cdist(*matrices, "braycurtis"), nan=1.0)
    return distances


def _differ(sides: list[list[Hashable]]) -> _Matrix:
    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(each, len(numbers)) for each in side] for side in sides)
    differ: _Matrix = np.not_equal.outer(old, new).astype(np.float64)
    return differ
