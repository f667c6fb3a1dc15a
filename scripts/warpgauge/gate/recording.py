"""One side of a gate: what its processes measured and traced."""

from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from warpgauge.drivers.driver import Driver
from warpgauge.errors import WarpgaugeError
from warpgauge.files import json_pieces
from warpgauge.formats.inventory import inventory_document
from warpgauge.formats.pooling import pool_runs
from warpgauge.gate.phases import Phases
from warpgauge.gate.rows import Rows
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.inventory import Inventory
from warpgauge.model.run import Group
from warpgauge.outputs import GATE_RESULTS


class Recording:
    def __init__(self, driver: Driver, gate_id: str, phases: Phases) -> None:
        self.driver = driver
        # By `Output.lane`. Each becomes a file.
        self.lanes: dict[int, Rows] = {}
        # What tracing found. These configurations' times are not for judging.
        self.traced: dict[str, Configuration] = {}
        self.inventory: Inventory = {}
        self.trace_failure = ""
        self._marks = {"gate_schedule": {"gate_id": gate_id}}
        self._phases = phases
        self._results: Group | None = None

    def measure(self, names: Set[str] | None, round_number: int) -> None:
        asked = [self.results().configurations[name] for name in names or ()]
        with self._phases.within("measuring"):
            outputs = self.driver.measure(names)
        self._results = None
        for output in outputs:
            if output.lane not in self.lanes:
                self.lanes[output.lane] = Rows(output, self._marks)
            self.lanes[output.lane].add(output, names, round_number)
        returned = {
            name
            for output in outputs
            for name, each in output.run.configurations.items()
            if each.status is not Status.SKIPPED
        }
        for rows in self.lanes.values():
            rows.forget(each for each in asked if each.name not in returned)
        for output in outputs:
            output.run.release()

    def results(self) -> Group:
        if not self._results:
            (self._results,) = pool_runs(rows.run() for rows in self.lanes.values())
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

    def save(self, lane: int, path: Path, context: Mapping[str, Any]) -> None:
        """Writes the lane's processes as one result file, with `context` added."""
        elsewhere = {
            name
            for other, rows in self.lanes.items()
            if other != lane
            for name in rows.run().configurations
        }
        merged = self.lanes[lane].document(context)
        if inventory := {k: v for k, v in self.inventory.items() if k not in elsewhere}:
            merged["inventory"] = inventory_document(inventory)
        GATE_RESULTS.write(path, json_pieces(merged))
