"""Finds the arrays that work can reach, which are its inputs unless the body names those itself."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from warpgauge_bindings.arrays import is_array
from warpgauge_bindings.identity import is_installed

# The nearest come first. A model of a thousand layers has fewer.
_MOST_OBJECTS = 50_000
_DEAD_ENDS = (type, ModuleType, FrameType, CodeType, str, bytes, int, float)


def reachable_arrays(
    roots: Iterable[tuple[str, object]], apart_from: tuple[type, ...]
) -> Iterator[tuple[str, object]]:
    """Each with the name of the last variable on the way to it."""
    waiting = deque(roots)
    seen: dict[int, object] = {}
    while waiting and len(seen) < _MOST_OBJECTS:
        name, value = waiting.popleft()
        # Not isinstance, which would run the code of a proxy.
        if id(value) in seen or issubclass(type(value), (*_DEAD_ENDS, *apart_from)):
            continue
        seen[id(value)] = value
        if is_array(value):
            yield name, value
        elif type(value) is FunctionType:
            waiting.extend(_variables_of(value, name))
        elif not _is_namespace(value):
            waiting.extend((name, part) for part in gc.get_referents(value)[:_MOST_OBJECTS])


def real_arguments(roots: Iterable[tuple[str, object]]) -> Iterator[float]:
    """The floats that the body passed to its work, or that the work took from the body."""
    for _, value in roots:
        near: list[Any] = [value]
        if type(value) is FunctionType:
            near = [each for _, each in _closure_of(value)]
        yield from (float(each) for each in near if issubclass(type(each), float | np.floating))


def _closure_of(function: FunctionType) -> Iterator[tuple[str, object]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            yield name, cell.cell_contents


def _is_namespace(value: object) -> bool:
    """A module's variables, as a Triton kernel holds them."""
    return type(value) is dict and "__builtins__" in value


def _variables_of(function: FunctionType, own_name: str) -> Iterator[tuple[str, object]]:
    code = function.__code__
    yield from _closure_of(function)
    yield own_name, (function.__defaults__, function.__kwdefaults__)
    if not is_installed(code.co_filename):  # A library's own arrays are no inputs.
        known = function.__globals__
        yield from ((name, known[name]) for name in _names_in(code) if name in known)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
