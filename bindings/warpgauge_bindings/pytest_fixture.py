"""The object that the fixture gpu_benchmark gives a test."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from warpgauge_bindings.case import Case, Returned

_P = ParamSpec("_P")
_T = TypeVar("_T")


class GpuBenchmark:
    """Times one piece of work for a test."""

    def __init__(self, measure: Callable[[Callable[[Case], object]], None]) -> None:
        self._measure = measure
        self._used = False

    def __call__(self, work: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Times `work(*args, **kwargs)`, and returns what its last call returned."""
        returned: list[Returned] = []
        self.case(lambda case: returned.append(case.run(work, *args, **kwargs)))
        result: _T = returned[-1]._latest()
        return result

    def case(self, body: Callable[[Case], object]) -> None:
        """Times what a benchmark's body describes, with its checks and resets."""
        if self._used:
            raise RuntimeError("a test can time one thing: parametrize it to time more")
        self._used = True
        self._measure(body)
