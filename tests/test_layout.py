"""Keeps includes and imports running one way between folders, as CONTRIBUTING.md describes."""

import ast
import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
BASE = ["common", "occupancy"]
LAYER = ["device", "device/cuda", "device/hip"]
TRACE = [*BASE, *LAYER, "trace", "trace/injected"]
HARNESS = [*BASE, *LAYER, "sweep", "measure", "results", "runner"]
LAUNCH_PARTS = ["support", "describe", "compile", "wisdom", "capture", "runtime"]
LAUNCH = [*BASE, *(f"launch/{part}" for part in LAUNCH_PARTS)]
# A folder may include itself and those before it in its list.
MAY_INCLUDE = {
    folder: order[: position + 1]
    for order in (HARNESS, LAUNCH, TRACE)
    for position, folder in enumerate(order)
} | {"tune": [*HARNESS, *LAUNCH, "tune"]}
FILES = [path for path in SOURCE.rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")]


def folder_of(path):
    return path.parent.relative_to(SOURCE).as_posix()


def test_every_source_file_is_in_a_known_folder():
    assert {folder_of(path) for path in FILES} == set(MAY_INCLUDE)


def test_only_the_layer_knows_the_platform():
    own_names = re.compile(r"\b(?:cuda|hip)[A-Z]\w*\s*\(|__HIP|WARPGAUGE_HIP")
    knowing = {folder_of(path) for path in FILES if own_names.search(path.read_text())}
    assert knowing & set(HARNESS) == {"occupancy", "device/cuda", "device/hip"}


def test_includes_run_one_way():
    backwards = [
        f"{path.relative_to(SOURCE)} includes {header}"
        for path in FILES
        for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
        if folder_of(SOURCE / header) not in MAY_INCLUDE[folder_of(path)]
    ]
    assert backwards == []


PACKAGE = Path(__file__).parents[1] / "scripts" / "warpgauge"
# A folder may import itself, those before it, and the modules beside them but for `cli`.
PYTHON_ORDER = [
    *("model", "formats", "judge", "code", "drivers", "gate", "explain", "builds", "show"),
    *("bisection", "history", "wisdom", "scorecard", "ci", "commands", "cli", "__main__"),
]


def imports_of(path):
    """The full names of all that it imports, also inside functions."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def rank_of(part):
    return PYTHON_ORDER.index(part) if part in PYTHON_ORDER else -1


def test_every_python_folder_is_known():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(PYTHON_ORDER)


def test_imports_run_one_way():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).with_suffix("").parts[0]]
        for name in imports_of(path)
        if name.startswith("warpgauge.") and rank_of(name.split(".")[1]) > rank_of(own)
    ]
    assert backwards == []


def test_the_model_and_the_decisions_run_nothing_and_read_no_clock():
    pure = [*PACKAGE.glob("model/*.py"), *PACKAGE.glob("judge/*.py"), PACKAGE / "gate/rounds.py"]
    imported = {name.partition(".")[0] for path in pure for name in imports_of(path)}
    assert not imported & {"os", "random", "subprocess", "time"}
