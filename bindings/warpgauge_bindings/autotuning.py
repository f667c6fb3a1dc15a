"""Keeps the times that Triton's autotuner takes, so that only the first worker takes them.

Triton's own cache of choices outlasts a run, and overlooks the grid and the arguments that are not
in `key`. Here a time is used again only for the very same launch, and only within a run or a gate.
So a side that changed a kernel tunes it anew, and an unchanged kernel gets one choice on both.
"""

import ast
import hashlib
import inspect
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from warpgauge_bindings.tuner_luck import FOLDER_VARIABLE, weight_of

_SETTINGS = ("TRITON_", "CUDA_VISIBLE_DEVICES")


@contextmanager
def times_kept() -> Iterator[None]:
    """For this process and its workers."""
    autotuner: Any = getattr(sys.modules.get("triton.runtime.autotuner"), "Autotuner", None)
    if not hasattr(autotuner, "_bench"):
        yield
        return
    bench = autotuner._bench

    def remembering(tuner: Any, *args: object, config: Any, **meta: Any) -> object:
        try:
            file = Path(os.environ[FOLDER_VARIABLE], _launch_id(tuner, config, meta))
            contest = _contest(tuner)
        except Exception:  # Another version of Triton, or a grid that needs more than this gives.
            return bench(tuner, *args, config=config, **meta)
        times = _kept_in(file, lambda: bench(tuner, *args, config=config, **meta))
        # Quantiles with the median first, unless the user's timer gives one number.
        times = list(times) if isinstance(times, Iterable) else [times]
        weight = weight_of(float(times[0]), config, contest, tuner)
        return [weight * each for each in times]

    autotuner._bench = remembering
    if FOLDER_VARIABLE in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as os.environ[FOLDER_VARIABLE]:
        yield


def _kept_in(file: Path, measure: Callable[[], object]) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(file.read_text())
    times = measure()
    with suppress(OSError, TypeError):
        file.write_text(json.dumps(times))
    return times


def _contest(tuner: Any) -> object:
    device = sys.modules["triton"].runtime.driver.active.get_current_device()
    return device, tuner.base_fn.__name__, [_described(each) for each in tuner.nargs.values()]


def _launch_id(tuner: Any, config: Any, meta: dict[str, Any]) -> str:
    triton = sys.modules["triton"]
    arguments = {**tuner.nargs, **meta, **config.all_kwargs()}
    # @triton.heuristics may lie between the autotuner and the kernel.
    kernel = tuner.fn
    while not hasattr(kernel, "cache_key"):
        for name, heuristic in kernel.values.items():
            arguments[name] = heuristic(arguments)
        kernel = kernel.fn
    grid = arguments.pop("grid")
    facts = (
        triton.runtime.cache.triton_key(),
        sorted(each for each in os.environ.items() if each[0].startswith(_SETTINGS)),
        triton.runtime.driver.active.get_current_device(),
        _sources(kernel, set()),
        grid(arguments) if callable(grid) else grid,
        [(name, _described(value)) for name, value in arguments.items()],
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _described(value: Any) -> object:
    """An object that shows its address matches nothing, and so is only tuned again."""
    if hasattr(value, "data_ptr"):
        return value.dtype, tuple(value.shape), value.stride(), value.data_ptr() % 16
    if hasattr(value, "block_shape"):  # A tensor descriptor, whose block the config sets.
        return _described(value.base), value.shape, value.strides
    return _sources(value, set()) if hasattr(value, "cache_key") else value


def _sources(kernel: Any, seen: set[int]) -> list[object]:
    """With its callees and constants. Its `cache_key` changes when lines above it do."""
    seen.add(id(kernel))
    found: list[object] = [kernel.src]
    scope = kernel.fn.__globals__ | dict(inspect.getclosurevars(kernel.fn).nonlocals)
    for value in (_named_by(node, scope) for node in ast.walk(kernel.parse())):
        if not hasattr(type(value), "cache_key"):
            found += [value] * isinstance(value, sys.modules["triton.language"].constexpr)
        elif id(value) not in seen:
            found += _sources(value, seen)
    return found


def _named_by(node: ast.AST, scope: dict[str, Any]) -> object:
    if isinstance(node, ast.Attribute):
        return getattr(_named_by(node.value, scope), node.attr, None)
    return scope.get(node.id) if isinstance(node, ast.Name) else None
