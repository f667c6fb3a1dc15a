"""The rows that one program wrote on one card, kept so that a round costs only what it adds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

from warpgauge.drivers.driver import Output
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.merging import Row, merge_documents, merged_context
from warpgauge.formats.own import read_ours
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.measurement import GRAPH
from warpgauge.model.run import Run
from warpgauge.text import some_of


class Rows:
    def __init__(self, first: Output, marks: Mapping[str, Any]) -> None:
        """`marks` go into the context. `first` is yet to be added."""
        # What the program calls its result file.
        self.file_name = first.file_name
        self._path, self._marks = Path(first.run.path), dict(marks)
        self._build, self._card = first.run.build, first.run.card
        self._contexts: list[dict[str, Any]] = []
        # By run name, each with the position of its process's context.
        self._rows: dict[str, list[tuple[int, Row]]] = defaultdict(list)
        # By run name, which plain benchmarks can share.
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
                self._rows[run_name] = [it for it in earlier if it[1].get("timer") != GRAPH]
        for row in output.document["benchmarks"] or []:
            if (run_name := str(row.get("run_name") or row["name"])) in kept:
                numbered = row | {"gate_round": round_number}
                self._rows[run_name].append((len(self._contexts), numbered))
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
        context = merged_context(self._documents([])) | self._marks
        rows = [row for run_name in self._unread for _, row in self._rows[run_name]]
        run = read_ours({"context": context, "benchmarks": rows}, self._path)
        self._read |= {run_name: [] for run_name in self._unread}
        for each in run.configurations.values():
            self._read[each.run_name].append(each)
        self._unread = {}
        self._notes |= dict.fromkeys(run.notes)
        run.configurations = {each.name: each for read in self._read.values() for each in read}
        run.notes = list(self._notes)
        return run

    def document(self, context: Mapping[str, Any]) -> dict[str, Any]:
        """The processes as one result file, with `context` added."""
        rows = (each for its_rows in self._rows.values() for each in its_rows)
        return merge_documents(self._documents(rows), self._marks | dict(context))

    def _documents(self, rows: Iterable[tuple[int, Row]]) -> list[dict[str, Any]]:
        documents: list[dict[str, Any]] = [{"context": c, "benchmarks": []} for c in self._contexts]
        for position, row in rows:
            documents[position]["benchmarks"].append(row)
        return documents

    def _require_same_program(self, run: Run) -> None:
        if run.build != self._build:
            raise WarpgaugeError(f"{run.path} was rebuilt while the gate ran")
        # Plain BENCHMARK()s measured on their own name no card.
        if run.card and self._card and run.card != self._card:
            raise WarpgaugeError(f"{run.path} moved to another card; pass -- --devices N")
