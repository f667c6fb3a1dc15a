"""Keeps includes running one way between the folders of src/, as CONTRIBUTING.md describes."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
BASE = ["common", "occupancy"]
LAYER = ["device", "device/cuda", "device/hip"]
HARNESS = [*BASE, *LAYER, "sweep", "measure", "results", "runner"]
LAUNCH_PARTS = ["support", "describe", "compile", "wisdom", "capture", "runtime"]
LAUNCH = [*BASE, *(f"launch/{part}" for part in LAUNCH_PARTS)]
# A folder may include itself and those before it in its list.
MAY_INCLUDE = {
    folder: order[: position + 1]
    for order in (HARNESS, LAUNCH)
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
