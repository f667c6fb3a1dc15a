"""Times one piece of work in this process, in the manner of Triton's do_bench."""

import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from warpgauge_bindings import _native, call_log
from warpgauge_bindings.axes import Axes
from warpgauge_bindings.case import Case
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.registration import Benchmark
from warpgauge_bindings.results import Results, html_table

_MS_PER_US = 1e-3
_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
}


class Milliseconds(float):
    """A float that a notebook shows as a table, with how it was measured."""

    facts: dict[str, str]

    def _repr_html_(self) -> str:
        return html_table([{"time (ms)": f"{self:.6f}", **self.facts}])


def measure_or_raise(benchmark: Benchmark, session: _native.Session) -> None:
    """For one configuration. What its code raised is raised again, and so is a skip."""
    guard = Guard(keeps_errors=True)
    benchmark._measure_in(session, guard)
    try:
        session.require_measured()
    except (RuntimeError, _native.Skip) as reported:
        raise guard.error or reported from None


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: Literal["min", "max", "mean", "median", "all"] = "mean",
    *,
    cache: Literal["cold", "hot"] = "cold",
    timer: Literal["events", "graph"] = "events",
) -> Any:
    """The time of `fn` on the GPU, in milliseconds, without the cost of launching it.

    It takes the arguments of triton.testing.do_bench, and returns what that would: a float, or a
    list for several `quantiles` and for "all". `warmup` and `rep` are in milliseconds too.
    """
    if return_mode not in (*_SUMMARIES, "all"):
        raise ValueError(f"return_mode is min, max, mean, median or all, not {return_mode!r}")
    leaves = list(grad_to_none or ())

    def work() -> object:
        for tensor in leaves:
            tensor.grad = None
        return fn()

    def body(case: Case) -> None:
        case.run(work)

    caller = sys._getframe(1)
    if is_gated := call_log.is_gated(caller):
        warmup, rep = min(warmup, call_log.GATED_WARMUP_MS), min(rep, call_log.GATED_REP_MS)
    session = _native.Session(
        [
            f"--benchmark_min_warmup_time={warmup / 1e3}",
            f"--benchmark_min_time={rep / 1e3}s",
            f"--cache={cache}",
            f"--timer={timer}",
            *["--counts"] * is_gated,
        ]
    )
    try:
        measure_or_raise(Benchmark("do_bench", body, Axes(), _watches_memory=False), session)
    except _native.Skip as skip:
        raise RuntimeError(str(skip)) from None
    if is_gated:
        call_log.log_call(caller, session)
    (row,) = Results(session).rows
    launches = [max(each, 0) * _MS_PER_US for each in session.launches_us()]
    if quantiles is not None:
        import numpy as np

        found = [_shown(each, row) for each in np.quantile(launches, quantiles)]
        return found[0] if len(found) == 1 else found
    if return_mode == "all":
        return launches
    return _shown(_SUMMARIES[return_mode](launches), row)


def _shown(milliseconds: float, row: dict[str, Any]) -> Milliseconds:
    shown = Milliseconds(milliseconds)
    shown.facts = {
        "spread (µs)": f"{row['spread_us']:.3f}",
        "samples": str(row["iterations"]),
        "timing": f"{row['timing']}, by {row['timer']}",
        "clock (MHz)": str(row["sm_clock_mhz"]),
    }
    return shown
