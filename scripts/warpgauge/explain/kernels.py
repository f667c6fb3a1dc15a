"""Pairs the kernels that two builds launched for one configuration."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from warpgauge.model.inventory import Kernel, Operation
from warpgauge.model.kernel_names import bare_name


class Launches:
    """Every launch of one kernel."""

    def __init__(self, operations: list[Operation]) -> None:
        self.operations = operations
        self.count = sum(each.count for each in operations)
        self.time_us = sum(each.time_us for each in operations)
        self.longest = max(operations, key=lambda each: each.time_us)
        assert self.longest.kernel
        # Its variants may share the name.
        self.kernel: Kernel = self.longest.kernel


@dataclass
class Pairing:
    common: list[tuple[Launches, Launches]]
    removed: list[Launches]
    added: list[Launches]

    @property
    def replacement(self) -> tuple[Launches, Launches] | None:
        """Where one kernel does the job of one other."""
        is_swap = len(self.removed) == len(self.added) == 1
        return (self.removed[0], self.added[0]) if is_swap else None

    @property
    def compared(self) -> list[tuple[Launches, Launches]]:
        return [*self.common, *filter(None, [self.replacement])]


def pair_kernels(before: Iterable[Operation], after: Iterable[Operation]) -> Pairing:
    """By their names, and then those left that differ only in parameters or template arguments."""
    old, new = _by_name(before), _by_name(after)
    common = [(old.pop(name), new.pop(name)) for name in list(new) if name in old]
    for name in list(new):
        namesakes = [[n for n in side if bare_name(n) == bare_name(name)] for side in (old, new)]
        if all(len(each) == 1 for each in namesakes):
            common.append((old.pop(namesakes[0][0]), new.pop(name)))
    return Pairing(common, list(old.values()), list(new.values()))


def has_same_code(before: Kernel, after: Kernel) -> bool:
    if before.fingerprint is None:
        return False
    only_moved = after.compared_with == before.fingerprint and not after.differences
    return only_moved or before.fingerprint == after.fingerprint


def _by_name(operations: Iterable[Operation]) -> dict[str, Launches]:
    grouped = defaultdict(list)
    for each in operations:
        if each.kernel:
            grouped[each.kernel.name].append(each)
    return {name: Launches(launches) for name, launches in grouped.items()}
