"""Runs a script that calls our do_bench, whole, and reads what each call logged.

bindings/warpgauge_bindings/call_log.py is the other end.
"""

import json
from collections import defaultdict
from collections.abc import Set
from pathlib import Path
from typing import Any

from warpgauge.drivers.command import Command
from warpgauge.drivers.shared_code import Loaded
from warpgauge.drivers.tool import Found, Tool
from warpgauge.formats import converting
from warpgauge.model.axes import split_axes
from warpgauge.model.configuration import Workload

_NO_CALL = (
    "logged no call of do_bench, which needs warpgauge-bindings 0.3 or later; "
    "--as command times its kernels"
)


class DoBenchScript(Tool):
    def started_as(self, command: Command) -> Command:
        return command.with_environment(WARPGAUGE_CALL_LOG=str(self._log))

    @property
    def needs_card(self) -> bool:
        return True

    def run(self, names: Set[str] | None) -> Found:
        self._log.write_text("")
        ended = self.program.run(self.flags)
        calls = [json.loads(line) for line in self._log.read_text().splitlines()]
        if ended.status or not calls:
            raise ended.failure(self.command, _NO_CALL)
        self.loaded = Loaded(Path(calls[0]["script"]).parent, set(calls[0]["sources"]))
        by_place: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for call in calls:
            by_place[Workload(call["caller"], call["arguments"]).name].append(call)
        rows = [
            _row(call, number, len(alike))
            for alike in by_place.values()
            for number, call in enumerate(alike, 1)
        ]
        return Found(calls[0]["context"], rows)

    @property
    def _log(self) -> Path:
        return self.scratch / "calls.jsonl"


def _row(call: dict[str, Any], number: int, count: int) -> converting.Row:
    """The count is in the name, so that an added call cannot pair the others wrongly."""
    axes = call["arguments"] | ({"call": f"{number} of {count}"} if count > 1 else {})
    name = Workload(call["caller"], axes).name
    row = {key: value for key, value in call["row"].items() if key != "block_axes"}
    return row | converting.named(name, call["caller"], *split_axes(axes))
