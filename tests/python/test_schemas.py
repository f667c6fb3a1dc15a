"""The JSON Schemas in the reference describe the files that are really written.

The tests of diff, history, bisect, the scorecard and traced commands hold their own files to them.
"""

import json
import subprocess
import sys

import pytest
from programs import program, run

import gated
from pipeline import ROOT
from schemas import SCHEMAS, mismatches
from warpgauge.cli import main

pytestmark = pytest.mark.usefixtures("private_locks")


def read(path):
    return json.loads(path.read_text())


def test_they_are_up_to_date(tmp_path):
    script = ROOT / "scripts/support/write_schemas.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    written, stored = ({p.name: read(p) for p in each.iterdir()} for each in (tmp_path, SCHEMAS))
    assert stored == written, f"run {script.name}"


def test_a_wrong_type_and_an_unknown_field_are_found():
    row = {"name": "a", "real_time": "fast", "colour": 1}
    found = mismatches("results", {"context": {"warpgauge_schema": 1}, "benchmarks": [row]})
    assert len(found) == 2


def test_a_sweep(scripted):
    result = scripted("^curve|^library|^fragile|^hates_graphs", "--timer=graph", "--processes=2")
    document = result.document
    del document["context"]["library"], document["context"]["team"]  # The program's own.
    assert mismatches("results", document) == []


def test_a_sweep_that_a_gpu_measured():
    assert mismatches("results", read(ROOT / "reports/baseline/nvidia-h200.json")) == []


def test_a_gates_results_and_verdicts(tmp_path):
    times = {"add/64": 90.0, "add/256": 80.0, "sum/64": "it broke", "sum/128": 50.0}
    result = gated.gate(tmp_path, times=times)
    assert {"regression", "failed", "new"} <= set(result.verdicts)
    assert result.document["curves"]
    assert mismatches("verdicts", result.document) == []
    assert mismatches("results", gated.kept(tmp_path, "candidate")) == []


def test_a_capture_its_results_and_their_wisdom(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPGAUGE_KERNEL_CACHE", str(tmp_path / "cache"))
    subprocess.run([program("tests/scripted_tune"), "write", tmp_path, "1"], check=True)
    capture = tmp_path / "fill_100.json"
    assert mismatches("capture", read(capture)) == []
    tuned = run("tests/scripted_tune", tmp_path / "out", str(capture), "--axis=a=5")
    assert mismatches("results", tuned.document) == []
    assert main(["wisdom", str(tmp_path / "out"), f"--out={tmp_path}"]) == 0
    header, record = map(json.loads, (tmp_path / "fill.wisdom").read_text().splitlines())
    assert mismatches("wisdom-header", header) + mismatches("wisdom-record", record) == []
