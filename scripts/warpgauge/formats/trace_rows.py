"""Writes one traced run as rows of our result file: the whole, its ranges and its kernels."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from warpgauge.formats.converting import Row, named, timed
from warpgauge.formats.trace import Account, Trace
from warpgauge.model.inventory import Operation
from warpgauge.model.kernel_names import short_name
from warpgauge.model.part import KERNEL, RANGE

TOOL = "trace"
_WHOLE = "command"

Operations = tuple[Operation, ...]


def rows_of(trace: Trace, only_range: str | None) -> Iterator[tuple[Row, Operations]]:
    """Each with what it launched. Work that took no time has no row."""
    whole = trace.whole
    name = _WHOLE if only_range is None else f"{RANGE}/{only_range}"
    facts = {"verification": "none", "includes_setup": only_range is None}
    yield _account_row(name, whole) | facts | _costs(trace), whole.operations

    def part(kind: str, job: str) -> Row:
        return {"part": {"kind": kind, "job": job, "whole_us": whole.busy_ns / 1e3}}

    for name, each in trace.ranges.items():
        if each.busy_ns:
            row = _account_row(f"{RANGE}/{name}", each)
            yield row | part(RANGE, str(each.visits)), each.operations
    kernels: dict[str, Operations] = defaultdict(tuple)
    for operation in whole.operations:
        if operation.kernel:
            kernels[operation.kernel.name] += (operation,)
    # Where any kernel came, went or runs more often, work may have moved between them all.
    job = _digest(sorted((name, _count(launches)) for name, launches in kernels.items()))
    for name, launches in kernels.items():
        if any(each.time_us for each in launches):
            yield _kernel_row(name, launches) | part(KERNEL, job), launches


def _row(name: str, time_us: float) -> Row:
    return named(name, name, {}, {}) | timed(round(time_us, 3)) | {"iterations": 1, "tool": TOOL}


def _account_row(name: str, account: Account) -> Row:
    span = {"span_us": account.span_ns / 1e3} if account.span_ns else {}
    return _row(name, account.busy_ns / 1e3) | span | {"launches": account.launches}


def _costs(trace: Trace) -> Row:
    return {
        "host_us": trace.costs.host_ns / 1e3,
        "peak_memory_bytes": trace.costs.peak_memory_bytes,
        "synchronisations": trace.whole.count("synchronisation"),
        "host_copies": trace.costs.host_copies,
        "allocations": trace.whole.count("allocation"),
        "compilations": trace.costs.compilations,
    }


def _kernel_row(full_name: str, launches: Operations) -> Row:
    """It describes the shape that took longest."""
    longest = max(launches, key=lambda each: each.time_us)
    assert longest.kernel
    # Overloads and long instances share a short name, and a row's name must not depend on others.
    is_whole = short_name(full_name) == full_name
    name = f"{KERNEL}/{short_name(full_name)}" + f"#{_digest(full_name)[:6]}" * (not is_whole)
    facts: dict[str, Any] = {
        "kernel": full_name,
        "launches": _count(launches),
        # Each shape counts alike, so that it does not depend on how often each was launched.
        "launch_us": round(fmean(each.time_us / each.count for each in launches), 3),
        "grid": longest.grid and list(longest.grid),
        "block": longest.block and list(longest.block),
        "registers": longest.kernel.registers,
        "static_shared_bytes": longest.kernel.static_shared_bytes,
        "dynamic_shared_bytes": longest.dynamic_shared_bytes,
        "local_bytes": longest.kernel.local_bytes,
        "occupancy": longest.occupancy,
        "occupancy_limit": longest.occupancy_limit,
    }
    known = {key: value for key, value in facts.items() if value is not None}
    return _row(name, sum(each.time_us for each in launches)) | known


def _count(launches: Operations) -> int:
    return sum(each.count for each in launches)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
