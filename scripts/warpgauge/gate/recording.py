"""One side of a gate: the rows that its processes wrote, from which all else is read."""

from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from warpgauge.drivers.driver import Driver, Output
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.inventory import inventory_document
from warpgauge.formats.merging import Row, merge_documents, merged_context
from warpgauge.formats.own import read_ours
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.inventory import Inventory
from warpgauge.model.measurement import GRAPH
from warpgauge.model.run import Group
from warpgauge.outputs import GATE_RESULTS
from warpgauge.text import some_of


class Recording:
    def __init__(self, driver: Driver, gate_id: str) -> None:
        self.driver = driver
        # What the program calls its result file. Empty before its first process.
        self.file_name = ""
        # What tracing found. These configurations' times are not for judging.
        self.traced: dict[str, Configuration] = {}
        self.inventory: Inventory = {}
        self.trace_failure = ""
        self._marks = {"gate_schedule": {"gate_id": gate_id}}
        self._documents: list[dict[str, Any]] = []
        self._results: Group | None = None

    def measure(self, names: Set[str] | None, round_number: int) -> None:
        asked = [self.results().configurations[name] for name in names or ()]
        outputs = self.driver.measure(names)
        for output in outputs:
            self._require_same_program(output)
            self._add(output, names, round_number)
        returned = {
            name
            for output in outputs
            for name, each in output.run.configurations.items()
            if each.status is not Status.SKIPPED
        }
        if vanished := [each for each in asked if each.name not in returned]:
            self._forget(vanished)
        self._results = None

    def results(self) -> Group:
        if not self._results:
            context = merged_context(self._documents) | self._marks
            rows = [row for each in self._documents for row in each["benchmarks"]]
            path = Path(self.driver.command.name)
            self._results = Group.of(read_ours({"context": context, "benchmarks": rows}, path))
        return self._results

    def trace(self, names: Set[str] | None) -> None:
        """Records what these, or all, launch. A failure only leaves them out of the inventory."""
        if names is not None and not (names := names - self.traced.keys()):
            return
        try:
            for output in self.driver.trace(names):
                self.traced |= output.run.configurations
        except WarpgaugeError as error:
            self.trace_failure = str(error)
        for name, each in self.traced.items():
            if each.operations is not None:
                self.inventory.setdefault(name, each.operations)
            elif each.status is Status.FAILED:
                self.trace_failure = each.message

    def save(self, path: Path, context: Mapping[str, Any]) -> Path:
        """Writes the processes as one result file, with `context` added."""
        merged = merge_documents(self._documents, self._marks | dict(context))
        if self.inventory:
            merged["inventory"] = inventory_document(self.inventory)
        GATE_RESULTS.write_json(path, merged, indent=None)
        return path

    def _require_same_program(self, output: Output) -> None:
        if not self._documents:
            self.file_name = output.file_name
            return
        first, run = self._documents[0]["context"], output.run
        if run.build != (first.get("binary_hash") or None):
            raise WarpgaugeError(f"{run.path} was rebuilt while the gate ran")
        # Plain BENCHMARK()s measured on their own name no card.
        if run.card and first.get("gpu_uuid", run.card) != run.card:
            raise WarpgaugeError(f"{run.path} moved to another card; pass -- --devices N")

    def _add(self, output: Output, names: Set[str] | None, round_number: int) -> None:
        """Times that were not asked for would be a further look at a settled verdict."""
        kept = {
            each.run_name: each
            for name, each in output.run.configurations.items()
            if names is None or name in names or each.status is Status.FAILED
        }
        # The timers read differently, so a configuration that falls back to events starts afresh.
        timers = {name: each.method.timer for name, each in kept.items() if each.measured}
        for document in self._documents:
            document["benchmarks"] = [
                row
                for row in document["benchmarks"]
                if row.get("timer") != GRAPH or timers.get(_run_name(row), GRAPH) == GRAPH
            ]
        rows = output.document["benchmarks"] or []
        rows = [row | {"gate_round": round_number} for row in rows if _run_name(row) in kept]
        self._documents.append({"context": output.document["context"], "benchmarks": rows})

    def _forget(self, vanished: list[Configuration]) -> None:
        """Too few times must not stand for one that the program no longer reports."""
        run_names = {each.run_name for each in vanished}
        for document in self._documents:
            rows = document["benchmarks"]
            document["benchmarks"] = [row for row in rows if _run_name(row) not in run_names]
        # The heuristic is free to choose another block, and a command other kernels.
        if lost := [c.short_name for c in vanished if not (c.heuristic_only or c.part)]:
            warning = f"it stopped reporting {some_of(lost)}"
            context = {"completed": False, "warnings": [warning]}
            self._documents.append({"context": context, "benchmarks": []})


def _run_name(row: Row) -> str:
    return str(row.get("run_name") or row["name"])
