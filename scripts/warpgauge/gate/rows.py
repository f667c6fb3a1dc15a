"""The rows that one program wrote on one card, kept so that a round costs only what it adds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from warpgauge.drivers.driver import Output
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.merging import Row, merged_context, merged_rows, workload_summaries
from warpgauge.formats.own import Stored, packed, read_ours, unpacked
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.measurement import GRAPH
from warpgauge.model.run import Run
from warpgauge.text import some_of


class _Kept(NamedTuple):
    # The position of its process's context.
    process: int
    is_by_graph: bool
    row: Stored


class Rows:
    def __init__(self, first: Output, marks: Mapping[str, Any]) -> None:
        """`marks` go into the context. `first` is yet to be added."""
        # What the program calls its result file.
        self.file_name = first.file_name
        self._path, self._marks = Path(first.run.path), dict(marks)
        self._build, self._card = first.run.build, first.run.card
        self._contexts: list[dict[str, Any]] = []
        # Both by run name, which plain benchmarks can share.
        self._rows: dict[str, list[_Kept]] = defaultdict(list)
        self._read: dict[str, list[Configuration]] = {}
        self._unread: dict[str, None] = {}
        self._notes: dict[str, None] = {}

    def add(self, output: Output, names: Set[str] | None, round_number: int) -> None:
        """Times that were not asked for would be a further look at a settled verdict."""
        self._require_same_program(output.run)
        kept = {
            each.run_name: each
            for name, each in output.run.configurations.items()
            if names is None or name in names or each.status is Status.FAILED
        }
        for run_name, each in kept.items():
            # The timers read differently, so one that falls back to events starts afresh.
            if (
                each.measured
                and each.method.timer != GRAPH
                and (earlier := self._rows.get(run_name))
            ):
                self._rows[run_name] = [it for it in earlier if not it.is_by_graph]
        for row in output.document["benchmarks"] or []:
            if (run_name := str(row.get("run_name") or row["name"])) in kept:
                stored = packed(row | {"gate_round": round_number})
                is_by_graph = row.get("timer") == GRAPH
                self._rows[run_name].append(_Kept(len(self._contexts), is_by_graph, stored))
                self._unread[run_name] = None
        self._contexts.append(output.document["context"])

    def forget(self, vanished: Iterable[Configuration]) -> None:
        """Too few times must not stand for one that the program no longer reports."""
        own = [each for each in vanished if each.run_name in self._rows]
        for each in own:
            for store in (self._rows, self._read, self._unread):
                store.pop(each.run_name, None)
        # The heuristic is free to choose another block, and a command other kernels.
        if lost := [c.short_name for c in own if not (c.heuristic_only or c.part)]:
            warning = f"it stopped reporting {some_of(lost)}"
            self._contexts.append({"completed": False, "warnings": [warning]})

    def run(self) -> Run:
        context = merged_context(self._contexts) | self._marks
        rows = [each.row for run_name in self._unread for each in self._rows[run_name]]
        run = read_ours({"context": context, "benchmarks": rows}, self._path)
        self._read |= {run_name: [] for run_name in self._unread}
        for each in run.configurations.values():
            self._read[each.run_name].append(each)
        self._unread = {}
        self._notes |= dict.fromkeys(run.notes)
        run.release()
        latest = {each.name: each for read in self._read.values() for each in read}
        return replace(run, configurations=latest, notes=list(self._notes))

    def document(self, context: Mapping[str, Any]) -> dict[str, Any]:
        """The processes as one result file, with `context` added. Its rows are an iterator."""
        return {
            "context": merged_context(self._contexts) | self._marks | dict(context),
            "benchmarks": self._merged_rows(),
            "workloads": workload_summaries(self.run()),
        }

    def _merged_rows(self) -> Iterator[Row]:
        for kept in self._rows.values():
            processes = groupby(kept, lambda each: each.process)
            yield from merged_rows((unpacked(each.row) for each in own) for _, own in processes)

    def _require_same_program(self, run: Run) -> None:
        if run.build != self._build:
            raise WarpgaugeError(f"{run.path} was rebuilt while the gate ran")
        # Plain BENCHMARK()s measured on their own name no card.
        if run.card and self._card and run.card != self._card:
            raise WarpgaugeError(f"{run.path} moved to another card; pass -- --devices N")
