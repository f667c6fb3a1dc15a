"""The scripts in examples/shards with benchmarks of made-up times, on a real Slurm."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import fake_binary
import gated_program
import synthetic
from pipeline import ROOT

CLUSTER = Path(__file__).with_name("slurm_cluster.sh")
# sh does not read bash's quoting of a tab, and Slurm expands %j in a log's name.
SWEEP = "the 'sweep'\tµ $HOME %j"
SBATCH = """#!/bin/sh
while [ "${1#--}" != "$1" ]; do shift; done
for task in $TASKS; do SLURM_ARRAY_TASK_ID=$task sh "$@"; done
"""


def install(directory, name, text):
    (directory / name).write_text(text)
    (directory / name).chmod(0o755)


@pytest.fixture
def sweep(tmp_path):
    stand_in = fake_binary.install(tmp_path / "stand-in", {"a/256": 10.0, "b/256": 10.0})
    install(tmp_path, "warpgauge", f'#!/bin/sh\nexec "{sys.executable}" -m warpgauge "$@"\n')
    bench = f'#!/bin/sh\necho "GPU $CUDA_VISIBLE_DEVICES"\nexec "{stand_in}" --processes 1 "$@"\n'
    install(tmp_path, "a bench", bench)
    rows = synthetic.rows([10.0], "a") + synthetic.rows([10.0], "b")
    synthetic.write_result(tmp_path / "baseline.json", rows)

    def run(*prefix, words=("slurm.sh", "a bench", "baseline.json"), **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM", "SBATCH"))}
        paths = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.run(
            [*prefix, ROOT / "examples/shards" / words[0], *words[1:], SWEEP, "2"],
            cwd=tmp_path,
            env=inherited | paths | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run


@pytest.fixture
def gate(sweep, tmp_path):
    gated_program.install(tmp_path / "old/a bench", {"a/64": 10, "b/64": 10})
    gated_program.install(tmp_path / "new/a bench", {"a/64": 10, "b/64": 12})
    return partial(sweep, words=("slurm_gate.sh", "old/a bench", "new/a bench"))


def on_a_real_slurm(example, tmp_path_factory):
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    programs = ("sbatch", "slurmctld", "slurmd", "munged", "ip", "unshare")
    if missing := [name for name in programs if not shutil.which(name, path=path)]:
        pytest.skip(
            f"Slurm cannot start without {', '.join(missing)}: "
            "apt-get install slurmctld slurmd slurm-client munge iproute2"
        )
    state = tmp_path_factory.mktemp("slurm") / "state"  # Short, for the sake of a socket in it.
    result = example(CLUSTER, state)
    if not (state / "ready").exists():
        pytest.skip(f"Slurm cannot start here: {result.stderr.strip()}")
    return result


def test_a_gate_in_shards_on_a_real_slurm_has_one_verdict(gate, tmp_path, tmp_path_factory):
    result = on_a_real_slurm(gate, tmp_path_factory)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "1 regression, 1 same" in (tmp_path / SWEEP / "merged/summary.md").read_text()


def test_shards_on_a_real_slurm_are_judged_as_one_run(sweep, tmp_path, tmp_path_factory):
    result = on_a_real_slurm(sweep, tmp_path_factory)
    assert result.returncode == 0, result.stderr
    assert "2 same" in result.stdout
    assert (tmp_path / SWEEP / "report/index.html").is_file()
    for shard in (1, 2):
        assert (tmp_path / SWEEP / f"shard-{shard}.log").read_text() in ("GPU 0\n", "GPU 1\n")


@pytest.mark.parametrize(("tasks", "said"), [("1", "shard 2"), ("", "no shard left results")])
@pytest.mark.parametrize("example", ["sweep", "gate"])
def test_a_lost_shard_exits_3(request, example, tmp_path, tasks, said):
    install(tmp_path, "sbatch", SBATCH)
    result = request.getfixturevalue(example)(TASKS=tasks)
    assert result.returncode == 3, result.stderr
    assert said in result.stdout + result.stderr
