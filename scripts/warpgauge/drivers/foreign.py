"""The driver for other people's harnesses: one program, or a folder of them as one."""

import uuid
from collections.abc import Iterable, Sequence, Set
from pathlib import Path
from typing import Any

from warpgauge.drivers import tracer
from warpgauge.drivers.card import Card
from warpgauge.drivers.command import Command
from warpgauge.drivers.driver import Again, Output
from warpgauge.drivers.executables import binary_hash
from warpgauge.drivers.shared_code import note_shared
from warpgauge.drivers.tool import Tool
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.converting import Row
from warpgauge.formats.inventory import inventory_document
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration

# Tracing takes a process for each configuration.
_MOST_TRACED = 6


class Foreign:
    def __init__(self, command: Command, tools: dict[str, Tool], card: Card | None) -> None:
        """`tools` are by the text with which their names begin, which is empty for a lone one."""
        self.command, self.tools, self._card = command, tools, card
        self._context: dict[str, Any] = {}
        # Name -> its program's prefix, and its latest row.
        self._known: dict[str, tuple[str, Row]] = {}

    def measure(self, names: Set[str] | None) -> list[Output]:
        used = [prefix for prefix, tool in self.tools.items() if tool.share != set()]
        chosen = dict.fromkeys(used) if names is None else self.by_program(names)
        process_id, rows = uuid.uuid4().hex, []
        self._context.pop("warnings", None)
        for prefix, its_names in chosen.items():
            is_all = its_names is None or its_names >= self._runnable(prefix)
            found = self.tools[prefix].run(None if is_all else its_names)
            self._context |= found.context
            for row in found.rows:
                row |= {key: prefix + row[key] for key in ("name", "run_name", "benchmark")}
                rows.append(row | {"process_id": process_id})
                self._known[row["name"]] = prefix, rows[-1]
        if names is None and not rows and all(t.share is None for t in self.tools.values()):
            raise WarpgaugeError(
                f"{self.command.subject} measured nothing: no benchmark matches", ExitCode.BROKEN
            )
        return [self._output({"benchmarks": rows})]

    def units(self) -> set[tuple[str, str]]:
        """What may run on different cards, each with its program's prefix."""
        return {(prefix, unit) for prefix, tool in self.tools.items() for unit in tool.units()}

    def keep_only(self, units: Sequence[tuple[str, str]]) -> None:
        for prefix, tool in self.tools.items():
            tool.share = {unit for its, unit in units if its == prefix}

    def by_program(self, names: Iterable[str]) -> dict[str, set[str]]:
        """The names as their programs know them."""
        found: dict[str, set[str]] = {prefix: set() for prefix in self.tools}
        for name in self._known.keys() & set(names):
            prefix = self._known[name][0]
            found[prefix].add(name.removeprefix(prefix))
        return {prefix: each for prefix, each in found.items() if each}

    @property
    def can_trace(self) -> bool:
        return bool(self._card)

    def trace(self, names: Set[str] | None) -> list[Output]:
        """The first of each benchmark, whose configurations mostly share their cause."""
        firsts: dict[str, str] = {}
        for name in sorted(names or ()):
            firsts.setdefault(self._known[name][1]["benchmark"], name)
        inventory = {}
        for name in list(dict.fromkeys([*firsts.values(), *sorted(names or ())]))[:_MOST_TRACED]:
            prefix = self._known[name][0]
            tool = self.tools[prefix]
            if flags := tool.once(name.removeprefix(prefix)):
                command = tool.program.command
                inventory[name] = tracer.operations_of(command, flags, tool.timeout_s)
        rows = [self._known[name][1] for name in inventory]
        return [self._output({"benchmarks": rows, "inventory": inventory_document(inventory)})]

    @property
    def code_files(self) -> list[Path]:
        executable = self.tools[""].executable if "" in self.tools else None
        return executable.code_files if executable else []

    def profiling_command(self, names: Set[str]) -> list[str]:
        return []

    def leave_out(self, names: Set[str]) -> None:
        """Nothing is known to be unchanged, since the whole selection is never traced."""

    def stop(self) -> None:
        for tool in self.tools.values():
            tool.program.stop()

    def _runnable(self, prefix: str) -> set[str]:
        rows = (row for its, row in self._known.values() if its == prefix)
        return {row["name"].removeprefix(prefix) for row in rows if not row.get("skipped")}

    def _output(self, parts: dict[str, Any]) -> Output:
        return Output.of({"context": self._described(), **parts}, self.command)

    def _described(self) -> dict[str, Any]:
        context = {"gpu_name": self._card.name} if self._card else {}
        context |= {key: value for key, value in self._context.items() if value is not None}
        if self._card and context["gpu_name"] == self._card.name:
            context.setdefault("gpu_uuid", self._card.uuid)
        if executables := [each.executable for each in self.tools.values() if each.executable]:
            context["binary_hash"] = binary_hash(executables)
        # It names a program that can be run as it stands.
        context.pop("executable", None)
        if self.command.binary and "" in self.tools:
            context["executable"] = str(self.command.binary)
        return context


def annotate_sides(old: Foreign, new: Foreign, comparison: Comparison) -> None:
    for prefix in sorted(old.tools.keys() & new.tools.keys()):
        before, after = old.tools[prefix].loaded, new.tools[prefix].loaded
        if before and after:
            note_shared(comparison, before, after, new.command.settings)
    asked = [each.asked_for for side in (old, new) for each in side.tools.values()]
    for name in dict.fromkeys(name for each in asked for name in each):
        if not any(each.get(name) for each in asked):
            comparison.problems.append(f"Neither side has a benchmark called {name}.")


def again_for(old: Foreign, new: Foreign, chosen: Sequence[Configuration]) -> Again:
    """Of a folder, it runs only the program of the first."""
    names = [each.name for each in chosen]
    prefix = next(iter(new.by_program(names[:1]) or old.by_program(names[:1])))
    if prefix not in old.tools.keys() & new.tools.keys():
        return Again(old.command, new.command, next(iter(new.tools.values())).forwarded)
    known = [(each.by_program(names).get(prefix, set()), each.tools[prefix]) for each in (new, old)]
    its_names, tool = max(known, key=lambda each: len(each[0]))
    flags = tool.selecting(sorted(its_names))
    return Again(old.tools[prefix].command, new.tools[prefix].command, flags)
