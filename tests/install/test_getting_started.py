"""Runs the commands of docs/getting-started.md, taken from the page, on a copy of its project.

Each shell block there has a name after `sh`. The fixture `project` stands in for the `copy`
block, with an installation of this build. With $TUTORIAL_OUTPUT_DIR set, the GPU steps leave
their output and the plot there, for the page.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from programs import run, skip_unless_required

from pipeline import ROOT

EXAMPLE = ROOT / "examples/getting-started"
PAGE = (ROOT / "docs/getting-started.md").read_text()
BLOCKS = re.findall(r"^```(\w*) ?(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
STEPS = {name: text for language, name, text in BLOCKS if language == "sh"}
WARPGAUGE = f'warpgauge() {{ {shlex.quote(sys.executable)} -m warpgauge "$@"; }}\n'


@pytest.fixture
def project(toolchain, prefix, tmp_path, monkeypatch):
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    return shutil.copytree(EXAMPLE, tmp_path / "gelu")


def follow(step, project, exit_code=0):
    """Runs one block of the page, and returns what it printed on standard output."""
    command = ["bash", "-ec", WARPGAUGE + STEPS[step]]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return done.stdout


def keep(name, content):
    if out := os.environ.get("TUTORIAL_OUTPUT_DIR"):
        Path(out, f"getting-started-{name}").write_bytes(content)


def test_the_page_has_only_these_steps_and_quotes_the_project():
    names = [name for language, name, _ in BLOCKS if language == "sh"]
    assert names == ["copy", "build", "sweep", "edit", "gate", "draw", "diff"]
    sources = "".join(path.read_text() for path in EXAMPLE.iterdir() if path.is_file())
    quoted = [text for language, _, text in BLOCKS if language in ("cpp", "cmake")]
    assert quoted
    assert [text for text in quoted if text not in sources] == []


@pytest.mark.skipif(
    not all(map(find_spec, ("elftools", "pydemumble"))), reason="the extra `diff` is not installed"
)
def test_diff_explains_the_edit(project):
    follow("build", project)
    follow("edit", project)
    explanation = follow("diff", project)
    assert explanation.startswith("changed  gelu(")
    assert "worse  fp64 instructions 0 → " in explanation


def test_a_gpu_gives_a_curve_and_a_failing_gate(project, tmp_path):
    if run("warpgauge_spin", tmp_path / "probe", "--benchmark_dry_run").code == 4:
        skip_unless_required("no GPU")
    follow("build", project)
    keep("sweep.txt", follow("sweep", project).encode())
    (results,) = project.glob("results/*.json")
    rows = json.loads(results.read_text())["benchmarks"]
    assert {row["verification"] for row in rows if row["run_type"] == "iteration"} == {"passed"}
    (curve,) = project.glob("report/*-curve.png")

    follow("edit", project)
    verdicts = follow("gate", project, exit_code=1)
    keep("gate.txt", verdicts.encode())
    keep("draw.txt", follow("draw", project).encode())
    keep("curve.png", curve.read_bytes())
    assert verdicts.startswith("Look first at gelu/")
    assert re.search(r"fp64 instructions 0 → |the machine code changed", verdicts)
    assert "Regression" in (project / "report/index.html").read_text()
