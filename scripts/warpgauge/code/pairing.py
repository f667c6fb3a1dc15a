"""Decides which kernel of the old build each kernel of the new build is compared with."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.architectures import capability_of
from warpgauge.code.kernels import Kernel
from warpgauge.code.names import split_parameters, template_of, without_ordinals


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
        is_equal = old and new and old.fingerprint == new.fingerprint
        return bool(is_equal and not self.has_other_parameters)

    @property
    def has_other_parameters(self) -> bool:
        """Under a name that is otherwise the same."""
        old, new = (split_parameters(without_ordinals(self.kernels[i].name)) for i in (0, -1))
        return old != new and old[0] == new[0]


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

    # A lambda's name holds its number, so it may have passed to another lambda.
    def name_if_lasting(kernel: Kernel) -> Hashable:
        is_lasting = without_ordinals(kernel.name) == kernel.name
        return kernel.name if is_lasting else (kernel.name, kernel.fingerprint)

    pairs: list[Pair] = []
    removed, added = _distinct(old), _distinct(new)
    for key in (lambda each: (each.architecture, name_if_lasting(each)), name_if_lasting):
        groups = _grouped(removed, added, key)
        pairs += [pair for both in groups if all(both) for pair in _pair_copies(*both, distance)]
        removed, added = _unpaired(removed, pairs), _unpaired(added, pairs)
    # A kernel that the other build has for another architecture has not been replaced.
    before, after = ({name_if_lasting(each) for each in side} for side in (old, new))
    pairs += _replacements(
        [each for each in removed if name_if_lasting(each) not in after],
        [each for each in added if name_if_lasting(each) not in before],
    )
    return [
        *pairs,
        *(Pair(each, None) for each in _unpaired(removed, pairs)),
        *(Pair(None, each) for each in _unpaired(added, pairs)),
    ]


def _replacements(removed: list[Kernel], added: list[Kernel]) -> list[Pair]:
    """The surest signs first: equal code before similar code, within a template and then beyond."""
    steps: list[Callable[[Kernel], Hashable]] = [
        lambda each: (template_of(each.name), each.entry.code_digest),
        lambda each: split_parameters(without_ordinals(each.name))[0],
        lambda each: template_of(each.name),
        lambda each: each.entry.code_digest,
        lambda each: None,
    ]
    pairs: list[Pair] = []
    for key in steps:
        are_kin = key is not steps[-1]
        for old, new in filter(all, _grouped(removed, added, key)):
            if are_kin and len(old) == len(new) == 1:
                pairs.append(Pair(old[0], new[0]))
            else:
                # Most comparisons end without scipy, which is slow to load.
                from warpgauge.code.replacements import nearest

                pairs += [Pair(old[i], new[j]) for i, j in nearest(old, new, are_kin=are_kin)]
        removed, added = _unpaired(removed, pairs), _unpaired(added, pairs)
    return pairs


def _unpaired(kernels: list[Kernel], pairs: list[Pair]) -> list[Kernel]:
    taken = {id(each) for pair in pairs for each in pair.kernels}
    return [each for each in kernels if id(each) not in taken]


def _grouped(
    old: list[Kernel], new: list[Kernel], key: Callable[[Kernel], Hashable]
) -> Iterable[tuple[list[Kernel], list[Kernel]]]:
    groups: dict[Hashable, tuple[list[Kernel], list[Kernel]]] = defaultdict(lambda: ([], []))
    for side, kernels in enumerate((old, new)):
        for each in kernels:
            groups[capability_of(each.architecture), each.entry.is_kernel, key(each)][side].append(
                each
            )
    return groups.values()


def _distinct(copies: list[Kernel]) -> list[Kernel]:
    return list({(e.architecture, e.name, e.fingerprint): e for e in copies}.values())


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
