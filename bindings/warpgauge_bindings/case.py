"""What a benchmark's body is given: one configuration, and the means to describe its work."""

import sys
import time
from collections.abc import Callable, KeysView, Sequence
from contextlib import ExitStack
from typing import Any, NoReturn, ParamSpec, TypeVar

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings._native import BufferKind
from warpgauge_bindings.arrays import arrays_in, read_device_array
from warpgauge_bindings.checks import Checks
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.free_memory import NAN_ALONE, FreeMemory
from warpgauge_bindings.launches import Extent, Launch, launch_of
from warpgauge_bindings.pooled_memory import memory_taken
from warpgauge_bindings.pools import Pools
from warpgauge_bindings.reachable import reachable_arrays, real_arguments

_P = ParamSpec("_P")
_T = TypeVar("_T")
_BODY_HAS_ENDED = "call this in the benchmark's body, not in its work"


class Returned:
    """Stands for what the work returns, in `Case.expect`. Index it to reach into a tuple."""

    def __init__(self, latest: Callable[[], Any]) -> None:
        self._latest = latest

    def __getitem__(self, key: object) -> "Returned":
        return Returned(lambda: self._latest()[key])

    def __iter__(self) -> NoReturn:
        raise TypeError("the work has not run yet: index what run() returns, as in result[0]")


class _Workload:
    """What the configurations of one workload share."""

    def __init__(self) -> None:
        self.pools = Pools()
        self.made: dict[tuple[int, object], Any] = {}

    def close(self) -> None:
        self.made.clear()
        self.pools.close()


class Case:
    """One configuration. `case["n"]` is the value of the axis n."""

    def __init__(self, values: dict[str, Any], handle: _native.CaseHandle, guard: Guard) -> None:
        #: While the work is being queued, the address of its stream. 0 is the default stream.
        self.stream = 0
        self._values = values
        self._open_handle: _native.CaseHandle | None = handle
        self._guard = guard
        self._workload = handle.keep_for_workload(_Workload)
        self._calls_of_once = 0
        self._kept: list[object] = []
        self._open_checks: Checks | None = Checks(handle, guard, self._kept)
        # What the work and the resets were made of.
        self._roots: list[tuple[str, object]] = []
        # What each step of the work returned last, in a list of one.
        self._results: list[list[object]] = []

    def __getitem__(self, axis: str) -> Any:
        if axis not in self._values:
            raise KeyError(f"no axis {axis!r}; there are {', '.join(self._values) or 'none'}")
        return self._values[axis]

    def __contains__(self, axis: str) -> bool:
        return axis in self._values

    def keys(self) -> KeysView[str]:
        """The axes' names, so that `**case` works."""
        return self._values.keys()

    def run(self, work: Callable[_P, object], /, *args: _P.args, **kwargs: _P.kwargs) -> Returned:
        """Declares the work to time. It is called many times, after the body has returned."""
        queue, latest = self._on_stream(work, args, kwargs)
        self._handle.add_work(queue)
        self._results.append(latest)
        self._keep_callers_variables()
        return Returned(lambda: latest[0])

    def launch(
        self,
        kernel: Any,
        grid: Extent,
        block: Extent,
        args: Sequence[object],
        shared_mem: int = 0,
    ) -> None:
        """Like `run`, for a kernel of CuPy, cuda.core or Numba.

        It adds occupancy and the heuristic's block size, and skips a shape that the GPU cannot
        launch. `shared_mem` is the dynamic shared memory of a block, in bytes.
        """
        launch = launch_of(kernel, grid, block, args, shared_mem)
        self._handle.describe(*launch.resources(), launch.grid, launch.block, shared_mem)
        launch.permit_shared_memory()
        # The arguments are passed so that its inputs are found.
        self.run(lambda *_: launch.queue(self.stream), *args)
        self._keep_callers_variables()

    def reset(self, work: Callable[_P, object], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        """Declares untimed work that comes before every launch."""
        self._handle.add_reset(self._on_stream(work, args, kwargs)[0])

    def input(self, array: _T, *, other: object = None, name: str = "") -> _T:
        """Names an array that the work only reads. It holds other values for one launch.

        Those are made from its own, unless `other` gives them. `name` is for messages.
        """
        self._checks.add_input(array, other, name)
        return array

    def output(self, array: _T, *, name: str = "") -> _T:
        """Names an array that the work overwrites, and that has no `expect`.

        A comparison then holds it against the baseline's, like an array that the work returns.
        """
        self._checks.add_written(BufferKind.output, array, name)
        return array

    def inout(self, array: _T, *, name: str = "") -> _T:
        """Gives the array its present contents back before every launch, for in-place work."""
        self._checks.add_written(BufferKind.inout, array, name)
        return array

    def zeroed(self, array: _T, *, name: str = "") -> _T:
        """Clears the array before every launch, for work that accumulates."""
        self._checks.add_written(BufferKind.zeroed, array, name)
        return array

    def expect(
        self,
        result: object,
        expected: object,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        relative_norm: float | None = None,
        name: str = "",
    ) -> None:
        """Checks `result` after the timed launches, and overwrites it before each.

        `expected` is an array, or a function that computes one from the inputs.
        Each element must lie within `atol + rtol * abs(expected)`, where the defaults depend on
        the type. Or else the norm of the error must lie within `relative_norm` of the norm.
        """
        if relative_norm is not None and (rtol, atol) != (None, None):
            raise ValueError("give relative_norm, or rtol and atol, but not both")
        if not all(each is None or each >= 0 for each in (rtol, atol, relative_norm)):
            raise ValueError("a tolerance must be 0 or more")
        array = result._latest if isinstance(result, Returned) else read_device_array(result)
        self._checks.expect(array, expected, (atol, rtol, relative_norm), name)

    def once(self, make: Callable[[], _T]) -> _T:
        """Calls `make` once for all configurations of a workload, outside the time-out."""
        self._calls_of_once += 1
        key = self._calls_of_once, getattr(make, "__code__", None)
        if key not in self._workload.made:
            self._workload.made[key] = self._handle.call_untimed(make)
        made: _T = self._workload.made[key]
        return made

    def bytes(self, count: float) -> None:
        """How many one launch reads and writes, for the bandwidth."""
        self._handle.set_bytes(float(count))

    def flops(self, count: float) -> None:
        self._handle.set_flops(float(count))

    def items(self, count: float) -> None:
        self._handle.set_items(float(count))

    def counter(self, name: str, value: float) -> None:
        """Adds a number of your own to the result file."""
        self._handle.set_counter(name, float(value))

    def skip(self, reason: str) -> NoReturn:
        raise _native.Skip(reason)

    @property
    def _handle(self) -> _native.CaseHandle:
        if self._open_handle is None:
            raise RuntimeError(_BODY_HAS_ENDED)
        return self._open_handle

    @property
    def _checks(self) -> Checks:
        if self._open_checks is None:
            raise RuntimeError(_BODY_HAS_ENDED)
        return self._open_checks

    def _describe_with(self, body: Callable[["Case"], object], watches_memory: bool) -> None:
        handle, checks = self._handle, self._checks
        try:
            end = ExitStack()
            handle.close_with_configuration(end)
            end.callback(self._kept.clear)
            pools = self._workload.pools
            if handle.lend_memory():
                for warning in pools.lend_until(end):
                    handle.warn(warning)
            digests = watches_memory and handle.checks()
            watches_memory = digests and _native.guard_bytes() != 0
            free = FreeMemory(pools.open_to_checks if watches_memory else list)
            end.callback(free.close)
            free.overwrite()  # An earlier configuration has left the right answer there.
            body(self)
            if checks.needs_inputs(digests):
                for name, array in reachable_arrays(self._roots, apart_from=(Case, Launch)):
                    checks.add_presumed_input(name, array)
            for number in real_arguments(self._roots):
                handle.add_real_argument(number)
            free.overwrite()  # So has the making of the reference.
            # The first call compiles and autotunes, which no timed or probed launch must do.
            self._open_handle = self._open_checks = None
            handle.launch_once()
            if handle.counts_memory() and (open_pools := pools.open_to_checks()):
                handle.set_pooled_memory(*memory_taken(open_pools, handle.launch_once))
            if digests and checks.expects_nothing and self._returned_arrays():
                # An element that the work leaves unwritten must not keep the last result.
                for latest in self._results:
                    latest[0] = None
                free.overwrite(NAN_ALONE)
                handle.launch_once()
                checks.digest_returned(self._returned_arrays())
            checks.follow_returned_arrays()
            guarded = self._guard.around
            handle.watch_first_launch(guarded(free.begin_watch), guarded(free.end_watch))
        finally:
            self._open_handle = self._open_checks = None
            self._roots.clear()

    def _returned_arrays(self) -> list[object]:
        return [array for (result,) in self._results for array in arrays_in(result)]

    def _keep_callers_variables(self) -> None:
        """The work may have only the address of an array, whose memory must then not be freed."""
        self._kept.extend(sys._getframe(2).f_locals.values())

    def _on_stream(
        self, work: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]
    ) -> tuple[Callable[[int], float], list[object]]:
        if not callable(work):
            raise TypeError("pass a function that queues the work, as in lambda: kernel(...)")
        numbered = ((f"argument {number}", each) for number, each in enumerate(args, 1))
        self._roots += [*numbered, *kwargs.items(), ("of the work", work)]
        latest: list[object] = [None]

        def queue(stream: int) -> float:
            latest[0] = None  # first, so that the allocator hands the same memory out again
            self.stream = stream
            with frameworks.current_stream(stream):
                started = time.perf_counter()
                latest[0] = work(*args, **kwargs)
                return time.perf_counter() - started

        return self._guard.around(queue), latest
