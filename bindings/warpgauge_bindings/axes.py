"""Axes whose values are any Python objects, and the numbers or text that stand for them."""

import enum
import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, TypeAlias

from warpgauge_bindings import _native

Label: TypeAlias = int | float | str
Pairs: TypeAlias = Sequence[tuple[str, Label]]
# Each axis with its values, or a list of the combinations that are wanted.
AxisValues: TypeAlias = Mapping[str, Any] | Iterable[Mapping[str, Any]]


def label_of(value: object) -> Label:
    """What stands for it in run names. Raises ValueError if that could change between runs."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, bool | str) or value is None:
        return str(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, tuple | list):
        return "x".join(str(label_of(each)) for each in value)
    if isinstance(value, Set):  # Its order differs between processes.
        return "+".join(sorted(str(label_of(each)) for each in value)) or "empty"
    text = getattr(value, "__name__", None) or str(value)
    if (hasattr(value, "__dlpack__") and not isinstance(value, type)) or "<" in text:
        raise ValueError(f"a {type(value).__name__} has no name: give the values as a dict by name")
    return text.removeprefix("torch.")


def listed(one_or_more: Any) -> list[Any]:
    """Text and a dict each count as one."""
    is_one = isinstance(one_or_more, str | Mapping) or not isinstance(one_or_more, Iterable)
    return [one_or_more] if is_one else list(one_or_more)


class Axes:
    """Those of one benchmark."""

    def __init__(self, workload: AxisValues | None = None, tune: AxisValues | None = None) -> None:
        self._values: dict[str, dict[Label, object]] = {}
        self._tables: list[tuple[list[str], bool, list[list[Label]]]] = []
        for axes, tuning in ((workload, False), (tune, True)):
            if isinstance(axes, Mapping):
                for axis, values in axes.items():
                    self._tables.append(([axis], tuning, [[x] for x in self._add(axis, values)]))
            elif axes is not None:
                self._add_combinations(list(axes), tuning)

    def declare_in(self, definition: _native.Definition) -> None:
        for names, tuning, rows in self._tables:
            # A value that --axis adds reaches the body as its label, so 'False' would be true.
            takes_others = len(names) == 1 and all(
                isinstance(value, str | numbers.Real) and _equal(label, value)
                for label, value in self._values.get(names[0], {}).items()
            )
            definition.add_axes(names, tuning, rows, takes_others)

    def values_of(self, pairs: Pairs) -> dict[str, Any]:
        """A value that --axis or the heuristic added is its own label."""
        return {axis: self._values[axis].get(label, label) for axis, label in pairs}

    def labels_of(self, settings: Mapping[str, Any]) -> Pairs:
        if not isinstance(settings, Mapping):
            raise TypeError(
                f"ship, ship_on and marks take a dict from axis to value, not {settings!r}"
            )
        return [(axis, self._find_label(axis, value)) for axis, value in settings.items()]

    def _find_label(self, axis: str, value: object) -> Label:
        known = self._values.get(axis, {})
        found = [label for label, each in known.items() if each is value or _equal(each, value)]
        return found[0] if found else label_of(value)

    def _add(self, axis: str, values: Any) -> list[Label]:
        if not isinstance(axis, str):
            raise TypeError(f"an axis is named by text, not by {axis!r}")
        if isinstance(values, Mapping):
            return [self._note(axis, value, label_of(name)) for name, value in values.items()]
        labels = [self._note(axis, value) for value in listed(values)]
        # A set's order differs between processes.
        return sorted(labels, key=repr) if isinstance(values, Set) else labels

    def _add_combinations(self, rows: list[Mapping[str, Any]], tuning: bool) -> None:
        if not rows:
            raise ValueError("a list of combinations is empty")
        if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            raise ValueError("a list of combinations must hold dicts with the same keys")
        names = list(rows[0])
        labels = [[self._note(axis, row[axis]) for axis in names] for row in rows]
        self._tables.append((names, tuning, labels))

    def _note(self, axis: str, value: object, label: Label | None = None) -> Label:
        try:
            label = label_of(value) if label is None else label
        except ValueError as error:
            raise ValueError(f"axis '{axis}': {error}") from None
        earlier = self._values.setdefault(axis, {}).setdefault(label, value)
        if earlier is not value and not _equal(earlier, value):
            raise ValueError(
                f"axis '{axis}': two values are called {label}: give the values as a dict by name"
            )
        return label


def _equal(one: object, other: object) -> bool:
    """An array's == gives an array, so arrays never are."""
    return (one == other) is True or (isinstance(one, numbers.Number) and bool(one == other))
