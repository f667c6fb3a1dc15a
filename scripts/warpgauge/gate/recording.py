"""Measures one side of a gate, and keeps what its processes wrote."""

from collections.abc import Callable, Iterable, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any, TypeVar

from warpgauge.code.architectures import capability_of
from warpgauge.drivers.binary import Binary
from warpgauge.drivers.command import Command
from warpgauge.drivers.timers import Timers
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.inventory import inventory_document
from warpgauge.formats.merging import merge_documents
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.inventory import Inventory
from warpgauge.model.run import Run
from warpgauge.outputs import GATE_RESULTS

_Side = TypeVar("_Side")


class Recording:
    def __init__(self, binary: Binary, timers: Timers, names: list[str] | None = None) -> None:
        """`names` replaces the selection that the binary's flags make."""
        self._binary = binary
        self._timers = timers
        self._names = names
        self._documents: list[dict[str, Any]] = []
        # What the binary calls its result file. Empty before its first process.
        self.file_name = ""
        # The whole selection, as the first process found it.
        self._selection: dict[str, Configuration] = {}
        # What tracing found. These configurations' times are not for judging.
        self.traced: dict[str, Configuration] = {}
        self.inventory: Inventory = {}
        self.trace_failure = ""

    @property
    def executable(self) -> Path | None:
        """The file that holds its kernels. A script's are elsewhere."""
        return None if self._binary.resident else self._binary.command.binary

    @property
    def command(self) -> Command:
        return self._binary.command

    @property
    def compute_capability(self) -> int:
        """90 for 9.0."""
        card = self._documents[0]["context"].get("gpu") or {}
        return capability_of(card.get("compute_capability", "0"))

    @property
    def can_trace(self) -> bool:
        return self._binary.offers("--kernels-only")

    def trace(self, wanted: Set[str] | None) -> None:
        """Records what these, or all, launch. A failure only leaves them out of the inventory."""
        if wanted is not None and not (wanted := wanted - self.traced.keys()):
            return
        try:
            for flags in self._binary.flags.selecting(self._to_name(wanted)):
                self.traced |= self._binary.run_once([*flags, "--kernels-only"])[2].configurations
        except WarpgaugeError as error:
            self.trace_failure = str(error)
        for name, each in self.traced.items():
            if each.operations is not None:
                self.inventory.setdefault(name, each.operations)
            elif each.status is Status.FAILED:
                self.trace_failure = each.message

    def profiling_command(self, wanted: Set[str]) -> list[str]:
        """It launches each once."""
        flags = self._binary.flags.selecting(self._to_name(wanted))[0]
        return [*self._binary.command.words, *flags, "--profile", "--plain-buffers"]

    def leave_out(self, names: Set[str]) -> None:
        """Narrows the selection, before anything is measured."""
        if names:
            listed = self._binary.list_names(self._binary.flags.selecting(None)[0])
            self._names = [name for name in listed if name not in names]

    def measure(self, wanted: Set[str] | None) -> list[Run]:
        runs = []
        for flags in self._binary.flags.selecting(self._to_name(wanted)):
            file_name, document, run = self._binary.run_once(self._timers.added_to(flags))
            if not self._documents:
                self.file_name = file_name
            elif run.gpu_name is None:
                # Plain BENCHMARK()s measured on their own name no card.
                run.context = {**self._documents[0]["context"], **run.context}
            if wanted is None:
                self._selection |= run.configurations
            else:
                document, run = _only(wanted, document, run)
            self._timers.observe(run)
            self._documents.append(document)
            runs.append(run)
        return runs

    def pose_as_shard_of(self, other: "Recording") -> None:
        """Takes the other's shard and file name, so that all shards' files compare as one run."""
        self.file_name = other.file_name
        self._documents[0]["context"]["shard"] = other._documents[0]["context"].get("shard")

    def save(self, path: Path, context: Mapping[str, Any]) -> Path:
        """Writes the processes as one result file, with `context` added."""
        documents = [
            each | {"benchmarks": list(filterfalse(self._timers.is_superseded, _rows(each)))}
            for each in self._documents
        ]
        merged = merge_documents(documents, context)
        if self.inventory:
            merged["inventory"] = inventory_document(self.inventory)
        GATE_RESULTS.write_json(path, merged, indent=None)
        return path

    def _to_name(self, wanted: Set[str] | None) -> list[str] | None:
        """The names for the filter, or None where the user's own selection serves."""
        selection = self._selection.values()
        if wanted is None or all(c.name in wanted or c.status is Status.SKIPPED for c in selection):
            return self._names
        # A row that only the heuristic adds has no listed name. It comes with its whole curve.
        curves = {_curve(c) for c in selection if c.heuristic_only and c.name in wanted}
        names = [
            c.run_name
            for c in selection
            if not c.heuristic_only
            and (c.name in wanted or (c.status is not Status.FAILED and _curve(c) in curves))
        ]
        return list(dict.fromkeys(names))


def on_both(act: Callable[[_Side], object], sides: Iterable[_Side]) -> None:
    """At once, so that one starts up while the other has its turn on the card."""
    with ThreadPoolExecutor() as executor:
        list(executor.map(act, sides))


def _rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    return document["benchmarks"] or []


def _curve(configuration: Configuration) -> tuple[str, str]:
    """What the configurations have in common that differ only in their block."""
    block_axes = configuration.block_axes
    others = {axis: value for axis, value in configuration.tuning.items() if axis not in block_axes}
    return configuration.benchmark, repr(configuration.workload | others)


def _only(wanted: Set[str], document: dict[str, Any], run: Run) -> tuple[dict[str, Any], Run]:
    """Drops times that were not asked for, which would be a further look at a settled verdict."""
    run_names = {
        each.run_name
        for name, each in run.configurations.items()
        if name in wanted or each.status is Status.FAILED
    }
    kept = {name: each for name, each in run.configurations.items() if each.run_name in run_names}
    rows = [row for row in _rows(document) if row.get("run_name", row["name"]) in run_names]
    return document | {"benchmarks": rows}, replace(run, configurations=kept)
