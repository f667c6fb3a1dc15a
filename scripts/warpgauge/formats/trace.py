"""Reads what the injected library wrote for each process of one run, and joins it.

src/trace/injected/summary.cpp is the writer. These files are never kept.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec
from msgspec.structs import astuple

from warpgauge.formats.fields import FormatError
from warpgauge.model.inventory import Operation

_FORMAT = 2


class Account(msgspec.Struct):
    """The whole run's work, or that of all the NVTX ranges of one name."""

    # How long the GPU worked, and the time from the first launch to the last of each visit.
    busy_ns: int
    span_ns: int
    first_ns: int
    last_ns: int
    visits: int
    operations: tuple[Operation, ...]

    @property
    def launches(self) -> int:
        return sum(each.count for each in self.operations if each.kernel)

    def count(self, kind: str) -> int:
        return sum(each.count for each in self.operations if each.kind == kind)


class Costs(msgspec.Struct):
    """Of the whole. Those of several processes add up, even their peaks."""

    host_ns: int
    peak_memory_bytes: int
    host_copies: int
    compilations: int


class Card(msgspec.Struct, frozen=True, order=True):
    name: str
    uuid: str
    compute_capability: str
    sm_count: int


class Trace(msgspec.Struct):
    whole: Account
    costs: Costs
    ranges: dict[str, Account]
    has_too_many_names: bool
    driver_version: str
    # Those on which a kernel ran.
    cards: list[Card]


class _Head(msgspec.Struct):
    format: int
    problem: str = ""


def read_trace(text: bytes) -> Trace:
    """Raises FormatError for a trace that is not whole."""
    try:
        head = msgspec.json.decode(text, type=_Head)
        if head.format != _FORMAT:
            raise FormatError("the tracing library is of another version of warpgauge")
        if head.problem:
            raise FormatError(head.problem)
        return msgspec.json.decode(text, type=Trace)
    except msgspec.DecodeError:
        raise FormatError(
            "one of its processes was killed or replaced before it could write its records"
        ) from None


def joined(traces: Sequence[Trace], is_one_visit: bool) -> Trace:
    """`is_one_visit` says that the whole is the run itself, and no selected range."""
    whole = _joined([each.whole for each in traces])
    if is_one_visit:
        whole.span_ns = whole.last_ns - whole.first_ns
    names = sorted({name for each in traces for name in each.ranges})
    return Trace(
        whole,
        Costs(*map(sum, zip(*(astuple(each.costs) for each in traces), strict=True))),
        {n: _joined([each.ranges[n] for each in traces if n in each.ranges]) for n in names},
        any(each.has_too_many_names for each in traces),
        traces[0].driver_version,
        sorted({card for each in traces for card in each.cards}),
    )


def _joined(accounts: Sequence[Account]) -> Account:
    worked = [each for each in accounts if each.last_ns]
    first_ns = min((each.first_ns for each in worked), default=0)
    last_ns = max((each.last_ns for each in worked), default=0)
    return Account(
        sum(each.busy_ns for each in accounts),
        # Processes may run side by side or one after the other.
        min(sum(each.span_ns for each in accounts), last_ns - first_ns),
        first_ns,
        last_ns,
        sum(each.visits for each in accounts),
        _tallied(operation for each in accounts for operation in each.operations),
    )


def _tallied(operations: Iterable[Operation]) -> tuple[Operation, ...]:
    """In an order that is the same for two runs of the same work."""
    sums: dict[str, Operation] = {}
    for each in operations:
        kernel = each.kernel and (each.kernel.name, each.kernel.registers)
        key = repr(
            (each.kind, kernel, each.grid, each.block, each.cluster, each.dynamic_shared_bytes)
        )
        known = sums.get(key, Operation(each.kind, 0))
        sums[key] = replace(
            each,
            count=known.count + each.count,
            time_us=round(known.time_us + each.time_us, 3),
            bytes=(known.bytes or 0) + (each.bytes or 0) or None,
        )
    total_us = sum(each.time_us for each in sums.values())
    return tuple(
        replace(each, share=round(each.time_us / total_us, 3)) if each.time_us else each
        for _, each in sorted(sums.items())
    )
