"""Which of a kernel's hardware counters moved, and what that means."""

from collections.abc import Iterator, Mapping

from warpgauge.model.cause import Cause, Likelihood

Counters = Mapping[str, float]

_ACCESSES = {
    access: tuple(
        f"l1tex__t_{unit}_pipe_lsu_mem_global_op_{op}.sum" for unit in ("sectors", "requests")
    )
    for access, op in (("load", "ld"), ("store", "st"))
}
_CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"
_SHARED_ACCESSES = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
_ACTIVE_THREADS = "smsp__thread_inst_executed_per_inst_executed.ratio"
EXECUTED = "smsp__inst_executed.sum"
_AMOUNTS = {EXECUTED: "instructions executed", "dram__bytes.sum": "DRAM bytes"}
_PERCENTAGES = {
    "sm__warps_active.avg.pct_of_peak_sustained_active": "achieved occupancy",
    "l1tex__t_sector_hit_rate.pct": "L1 hit rate",
    "lts__t_sector_hit_rate.pct": "L2 hit rate",
}
DURATION = "gpu__time_duration.sum"
METRICS = (
    *(metric for pair in _ACCESSES.values() for metric in pair),
    *(_CONFLICTS, _SHARED_ACCESSES, _ACTIVE_THREADS, *_AMOUNTS, *_PERCENTAGES, DURATION),
)
# Smaller moves are common between two runs of one kernel, or cost little.
_RATIO = 1.25
_PERCENTAGE_POINTS = 15
# The DRAM's counter also sees the profiler's own traffic.
_SMALLEST_AMOUNT = 1e5


def counter_causes(before: Counters, after: Counters, slower: bool) -> Iterator[Cause]:
    """Only the moves that go the way of the time, in the counters that both sides have."""
    known = before.keys() & after.keys()
    good, bad = (before, after) if slower else (after, before)

    def cause(what: str, metric: str, form: str, likelihood: Likelihood) -> Cause:
        return Cause(what, form.format(before[metric]), form.format(after[metric]), likelihood)

    for access, (sectors, requests) in _ACCESSES.items():
        if not known >= {sectors, requests}:
            continue
        each = [side[sectors] / max(side[requests], 1) for side in (before, after)]
        # Wider accesses also have more sectors a request, but no more in all.
        if (
            good[requests]
            and bad[sectors] > _RATIO * good[sectors]
            and each[slower] > _RATIO * each[not slower]
        ):
            what = f"{'uncoalesced' if slower else 'coalesced'} {access}s: sectors per request"
            yield Cause(what, f"{each[0]:.1f}", f"{each[1]:.1f}", Likelihood.CLEAR_COUNTER)
    if known >= {_CONFLICTS, _SHARED_ACCESSES}:
        extra = bad[_CONFLICTS] - good[_CONFLICTS]
        if extra > (_RATIO - 1) * max(good[_SHARED_ACCESSES], bad[_SHARED_ACCESSES] - extra, 1):
            what = "shared-memory bank conflicts"
            yield cause(what, _CONFLICTS, "{:,.0f}", Likelihood.CLEAR_COUNTER)
    if _ACTIVE_THREADS in known and good[_ACTIVE_THREADS] > _RATIO * bad[_ACTIVE_THREADS]:
        what = "divergence: active threads per warp"
        yield cause(what, _ACTIVE_THREADS, "{:.1f}", Likelihood.CLEAR_COUNTER)
    for metric, what in _AMOUNTS.items():
        if metric in known and bad[metric] > max(_RATIO * good[metric], _SMALLEST_AMOUNT):
            yield cause(what, metric, "{:,.0f}", Likelihood.COUNTER)
    for metric, what in _PERCENTAGES.items():
        # ncu gives hit rates far above 100% for tiny kernels.
        if metric in known and bad[metric] + _PERCENTAGE_POINTS < good[metric] <= 100:
            yield cause(what, metric, "{:.0f}%", Likelihood.COUNTER)
