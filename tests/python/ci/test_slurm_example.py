"""examples/shards/slurm.sh, with stand-ins for sbatch and for the benchmark binary."""

import os
import subprocess
import sys

import pytest

import fake_binary
import synthetic
from pipeline import ROOT

SBATCH = """#!/bin/sh
while [ "$1" != --wrap ]; do shift; done
for task in $TASKS; do SLURM_ARRAY_TASK_ID=$task sh -c "$2 --processes 1"; done
"""


@pytest.mark.parametrize(("tasks", "status", "said"), [("1 2", 0, "2 same"), ("1", 3, "shard 2")])
def test_shards_are_judged_as_one_run(tmp_path, tasks, status, said):
    stand_in = fake_binary.install(tmp_path / "stand-in", {"a/256": 10.0, "b/256": 10.0})
    programs = {
        "sbatch": SBATCH,
        "warpgauge": f'#!/bin/sh\nexec "{sys.executable}" -m warpgauge "$@"\n',
        # A real binary names each shard's file apart.
        "a bench": f'#!/bin/sh\n"{stand_in}" "$@"\nmv "$2/gpu.json" "$2/$SLURM_ARRAY_TASK_ID.json"',
    }
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    rows = synthetic.rows([10.0], "a") + synthetic.rows([10.0], "b")
    synthetic.write_result(tmp_path / "baseline.json", rows)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "scripts")}
    result = subprocess.run(
        [ROOT / "examples/shards/slurm.sh", "a bench", "baseline.json", "the sweep", "2"],
        cwd=tmp_path,
        env=os.environ | variables | {"TASKS": tasks},
        capture_output=True,
        text=True,
    )
    assert result.returncode == status, result.stderr
    assert said in result.stdout
    assert (tmp_path / "the sweep/report/index.html").is_file()
