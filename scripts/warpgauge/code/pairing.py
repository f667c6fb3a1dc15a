"""Decides which kernel of the old build each kernel of the new build is compared with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.kernels import Kernel
from warpgauge.code.names import split_parameters


class Pair(NamedTuple):
    old: Kernel | None
    new: Kernel | None
    # One side has more kernels of this name than the other. This is one of the spare ones, with
    # the nearest on the other side, which has a partner already.
    spare: Kernel | None = None

    @property
    def kernels(self) -> list[Kernel]:
        return [each for each in (self.old, self.new) if each]

    @property
    def is_identical(self) -> bool:
        old, new = self.old, self.new
        return bool(old and new and (old.name, old.fingerprint) == (new.name, new.fingerprint))


def pair_kernels(old: list[Kernel], new: list[Kernel]) -> list[Pair]:
    neighbours: dict[Path, set[str]] = defaultdict(set)
    for kernel in (*old, *new):
        neighbours[kernel.unit].add(kernel.name)

    def distance(before: Kernel, after: Kernel) -> tuple[bool, bool, int, int]:
        return (
            before.fingerprint != after.fingerprint,
            before.entry.code_digest != after.entry.code_digest,
            len(neighbours[before.unit] ^ neighbours[after.unit]),
            abs(before.entry.code_size - after.entry.code_size),
        )

    pairs, removed, added = [], [], []
    for before, after in _grouped(old, new, lambda name: name):
        if len(before) == len(after) == 1:
            pairs.append(Pair(before[0], after[0]))
        elif before and after:
            pairs += _pair_copies(_distinct(before), _distinct(after), distance)
        else:
            removed += _distinct(before)
            added += _distinct(after)
    # A kernel whose parameters changed has another symbol, but its author sees the same kernel.
    for before, after in _grouped(removed, added, lambda name: split_parameters(name)[0]):
        if len({each.name for each in before}) == len({each.name for each in after}) == 1:
            pairs += _pair_copies(before, after, distance)
        else:
            pairs += [Pair(each, None) for each in before] + [Pair(None, each) for each in after]
    return pairs


def _grouped(
    old: list[Kernel], new: list[Kernel], key: Callable[[str], str]
) -> Iterable[tuple[list[Kernel], list[Kernel]]]:
    groups: dict[tuple[str, str], tuple[list[Kernel], list[Kernel]]] = defaultdict(lambda: ([], []))
    for side, kernels in enumerate((old, new)):
        for kernel in kernels:
            groups[kernel.architecture, key(kernel.name)][side].append(kernel)
    return groups.values()


def _distinct(copies: list[Kernel]) -> list[Kernel]:
    return list({each.fingerprint: each for each in copies}.values())


def _pair_copies(
    old: list[Kernel], new: list[Kernel], distance: Callable[[Kernel, Kernel], tuple[int, ...]]
) -> Iterator[Pair]:
    """For one name in several translation units: the nearest first, and ties in linking order."""
    candidates = sorted(
        (distance(before, after), i, j)
        for i, before in enumerate(old)
        for j, after in enumerate(new)
    )
    free_old, free_new = set(range(len(old))), set(range(len(new)))
    for _, i, j in candidates:
        if i in free_old and j in free_new:
            free_old.remove(i)
            free_new.remove(j)
            yield Pair(old[i], new[j])
    for _, i, j in candidates:
        if i in free_old or j in free_new:
            yield Pair(old[i], new[j], spare=old[i] if i in free_old else new[j])
            free_old.discard(i)
            free_new.discard(j)
