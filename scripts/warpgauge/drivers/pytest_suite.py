"""Runs the tests that use pytest-benchmark's fixture or ours, through a plugin of the gate's."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from warpgauge.drivers.command import Command
from warpgauge.drivers.shared_code import Loaded
from warpgauge.drivers.tool import MEASURES_NOTHING, WRITES_ITS_OWN, Found, Tool
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats import converting
from warpgauge.formats.converting import Row
from warpgauge.formats.reading import read_document
from warpgauge.model.axes import Axes, split_axes

TOOL = "pytest-benchmark"
_PLUGIN = Path(__file__).parent / "plugin/warpgauge_gate_plugin.py"
_TESTS_FAILED, _NO_TESTS = 1, 5
_KEYWORD = re.compile(r"[\w:+.\[\]/-]+")


class _Test(msgspec.Struct):
    fixtures: list[str]
    # What our marker calls it.
    name: str | None
    # None for a value that has no lasting name.
    parameters: dict[str, int | str | None]
    median_s: float | None = None
    failed: str | None = None
    skipped: str | None = None


class _Answer(msgspec.Struct):
    root: str
    sources: list[str]
    tests: dict[str, _Test]
    collected: list[str]


class PytestSuite(Tool):
    refused = {  # noqa: RUF012
        "--warpgauge-out-dir": WRITES_ITS_OWN,
        "--collect-only": MEASURES_NOTHING,
        "--co": MEASURES_NOTHING,
    }

    def started_as(self, command: Command) -> Command:
        folder = self.scratch / "plugin"
        folder.mkdir()
        shutil.copy(_PLUGIN, folder)
        words = [
            f"{word}{os.pathsep}{folder}" if word.startswith("PYTHONPATH=") else word
            for word in command.words
        ]
        path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(folder)]))
        started = replace(command, words=(*words, "-p", _PLUGIN.stem))
        return started.with_environment(PYTHONPATH=path, WARPGAUGE_PYTEST_FOLDER=str(self.scratch))

    def run(self, names: Set[str] | None) -> Found:
        wanted = None if names is None else self._tests_for(names)
        if wanted is None and self.share is not None:
            wanted = [each for each in self._collected if _function_of(each) in self.share]
        answer = self._ask_for(wanted)
        self.loaded = Loaded(Path(answer.root), set(answer.sources))
        found = self._of_our_fixture(answer.tests)
        for test_id, test in answer.tests.items():
            found.rows.extend(self._other_rows(test_id, test, found.rows))
        if wanted is None and not any(each.get("real_time") for each in found.rows):
            self._require_a_failure(answer.tests.values())
        return found

    def units(self) -> set[str]:
        """Its test functions, since only a result tells which parameters make a curve."""
        return set(map(_function_of, self._collected))

    @cached_property
    def _collected(self) -> list[str]:
        return self._ask_for([]).collected

    def _ask_for(self, wanted: list[str] | None) -> _Answer:
        (self.scratch / "request.json").write_text(json.dumps(wanted))
        (self.scratch / "answer.json").unlink(missing_ok=True)
        shutil.rmtree(self.scratch / "fixture", ignore_errors=True)
        ended = self.program.run(self.flags, quotes_output=True)
        if ended.status in (_TESTS_FAILED, _NO_TESTS) and (self.scratch / "answer.json").exists():
            ended = ended._replace(status=0)
        return msgspec.convert(self.results_in(self.scratch / "answer.json", ended), _Answer)

    def once(self, name: str) -> list[str] | None:
        """Our own fixture repeats its work whatever it is told."""
        return None if name in self._test_ids else [*self.flags, f"--warpgauge-once={name}"]

    def selecting(self, names: Iterable[str]) -> list[str]:
        tests = [each.rpartition("::")[2] for each in self._tests_for(names)]
        words = (each if _KEYWORD.fullmatch(each) else each.partition("[")[0] for each in tests)
        # Of two -k, the later holds.
        return [*self.forwarded, "-k", " or ".join(dict.fromkeys(words))]

    def _tests_for(self, names: Iterable[str]) -> list[str]:
        return sorted({each for name in names for each in self._test_ids.get(name, [name])})

    @cached_property
    def _test_ids(self) -> dict[str, list[str]]:
        """For each row of our fixture, the tests that may have written it."""
        return {}

    def _of_our_fixture(self, tests: dict[str, _Test]) -> Found:
        file = next((self.scratch / "fixture").glob("*.json"), None)
        if not file:
            return Found({}, [])
        document = read_document(file)
        rows = [each for each in document["benchmarks"] if each["run_type"] == "iteration"]
        ours = {key: each for key, each in tests.items() if "gpu_benchmark" in each.fixtures}
        for row in rows:
            if row["name"] not in self._test_ids:
                writers = [key for key, each in ours.items() if _may_have_written(key, each, row)]
                self._test_ids[row["name"]] = writers or list(ours)
        return Found(document["context"], rows)

    def _other_rows(self, test_id: str, test: _Test, rows: list[Row]) -> list[Row]:
        """A test may fail after it was timed. Its row then fails too."""
        own = [each for each in rows if self._test_ids.get(each["name"]) == [test_id]]
        if test.failed is not None:
            outcome = converting.failed(test.failed)
            for row in own:
                row.update({} if row.get("error_occurred") else outcome)
        elif test.skipped is not None:
            outcome = converting.skipped(test.skipped)
        elif test.median_s is not None:
            return [_named(test_id, test) | converting.timed(test.median_s * 1e6)]
        else:
            return []
        return [] if own else [_named(test_id, test) | outcome]

    def _require_a_failure(self, tests: Iterable[_Test]) -> None:
        """Where no test has a time, and none says why by failing."""
        tests = list(tests)
        if any(each.failed is not None for each in tests):
            return
        skip = next((each.skipped for each in tests if each.skipped), "")
        why = self.command.settings.hidden_in(skip) or (
            "no test used the fixture benchmark or gpu_benchmark; --as command times its kernels"
        )
        code = ExitCode.NO_GPU if "no usable GPU" in skip else ExitCode.BROKEN
        raise WarpgaugeError(f"{self.command.subject} measured nothing: {why}", code)


def _function_of(test_id: str) -> str:
    return test_id.partition("[")[0]


def _named(test_id: str, test: _Test) -> Row:
    """Only a test whose other parameters are all plain can have a curve."""
    benchmark, _, label = test_id.partition("[")
    axes: Axes = {axis: value for axis, value in test.parameters.items() if value is not None}
    workload, tuning = split_axes(axes)
    if len(axes) < len(test.parameters):
        blocks = set(map(str, tuning.values()))
        workload["id"] = "-".join(each for each in label[:-1].split("-") if each not in blocks)
    return converting.named(test_id, benchmark, workload, tuning) | {"tool": TOOL}


def _may_have_written(test_id: str, test: _Test, row: Row) -> bool:
    """bindings/warpgauge_bindings/pytest_session.py names the rows."""
    file, *scopes = test_id.partition("[")[0].split("::")
    name = test.name or ".".join([*Path(file).with_suffix("").parts, *scopes])
    axes: dict[str, Any] = row["workload"] | row["tuning"]
    return row["benchmark"] == name and all(
        value is None or str(axes.get(axis)) == str(value)
        for axis, value in test.parameters.items()
    )
