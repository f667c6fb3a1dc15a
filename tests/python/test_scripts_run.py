"""scripts/run in a copy of the checkout, whose warpgauge_bench is a stand-in with made-up times."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import fake_binary
import synthetic

TIMES = {"scale/32": 400.0, "scale/256": 100.0}
PROJECT = """cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
add_custom_target(warpgauge_bench COMMAND cp "${CMAKE_SOURCE_DIR}/bench" warpgauge_bench VERBATIM)
add_custom_target(unwanted ALL COMMAND false)
"""


class Checkout:
    def __init__(self, root):
        self.root = root
        self.latest = root / "reports/latest"

    def record(self, times=TIMES, **context):
        rows = synthetic.curve({int(key.split("/")[1]): time for key, time in times.items()})
        synthetic.write_result(self.root / "reports/baseline/gpu.json", rows, **context)

    def run(self, *flags, times=TIMES, **behaviour):
        fake_binary.install(self.root / "bench", times, **behaviour)
        environment = os.environ | {"PYTHON": sys.executable, "PIP_NO_INDEX": "1"}
        environment.pop("WARPGAUGE_BUILD_DIR", None)
        command = [self.root / "scripts/run", "--processes", "1", *flags]
        return subprocess.run(
            command, cwd=self.root.parent, env=environment, capture_output=True, text=True
        )

    def verdicts(self):
        document = json.loads((self.latest / "verdicts.json").read_text())
        return [each["verdict"] for each in document["verdicts"]]


@pytest.fixture
def checkout(tmp_path, pytestconfig):
    root = tmp_path / "a checkout"
    shutil.copytree(pytestconfig.rootpath / "scripts", root / "scripts")
    shutil.copy(pytestconfig.rootpath / "pyproject.toml", root)
    (root / "CMakeLists.txt").write_text(PROJECT)
    return Checkout(root)


def test_a_slower_kernel_exits_1_and_stale_files_go(checkout):
    checkout.record()
    stale = synthetic.write_result(checkout.latest / "other.json", [], gpu_name="Other")
    result = checkout.run(times=TIMES | {"scale/256": 150.0})
    assert result.returncode == 1, result.stderr
    assert checkout.verdicts() == ["regression", "same"]
    assert (checkout.latest / "index.html").is_file()
    assert not stale.exists()
    assert not (checkout.root / ".venv").exists()


@pytest.mark.parametrize("part", ["--benchmark_filter=block:32/", "--shard=1/2"])
def test_a_part_is_judged_against_that_part(checkout, part):
    checkout.record()
    result = checkout.run(part)
    assert result.returncode == 0, result.stdout + result.stderr
    assert checkout.verdicts() == ["same"]


def test_a_configuration_that_vanished_from_a_whole_run_exits_3(checkout):
    checkout.record()
    assert checkout.run(times={"scale/256": 100.0}).returncode == 3
    assert "missing" in checkout.verdicts()


@pytest.mark.parametrize(("time", "status"), [(100.0, 0), ("wrong output", 3)])
def test_another_gpu_has_no_verdicts(checkout, time, status):
    checkout.record(gpu_name="Another GPU")
    result = checkout.run(times={"scale/256": time})
    assert result.returncode == status
    assert "To record one: cp " in result.stderr
    assert (checkout.latest / "index.html").is_file()
    assert not (checkout.latest / "verdicts.json").exists()


def test_another_cache_mode_is_drawn_but_not_judged(checkout):
    checkout.record()
    result = checkout.run("--cache=hot")
    assert result.returncode == 2
    assert "different cache modes" in result.stderr
    assert (checkout.latest / "index.html").is_file()


def test_without_a_gpu_the_recorded_results_are_drawn(checkout):
    checkout.record()
    result = checkout.run(stop=(1, 4))
    assert result.returncode == 0
    assert "there is no GPU" in result.stderr
    assert "Recorded results" in (checkout.latest / "index.html").read_text()
    assert not list(checkout.latest.glob("*.json"))


def test_help_keeps_the_last_report(checkout):
    kept = synthetic.write_result(checkout.latest / "gpu.json", [])
    result = checkout.run("--help")
    assert (result.returncode, kept.exists()) == (0, True)
    assert "--benchmark_filter" in result.stdout


def test_a_failed_build_is_not_a_regression(checkout):
    (checkout.root / "CMakeLists.txt").write_text(PROJECT.replace("cp ", "false "))
    result = checkout.run()
    assert result.returncode == 2
    assert "the build failed" in result.stderr


def test_a_run_leaves_the_scorecard_and_the_users_files(checkout):
    checkout.record()
    pool = synthetic.write_result(checkout.latest / "scorecard/pool.json", synthetic.rows([1]))
    mine = [checkout.latest / name for name in ("notes.json", "photo.png")]
    for path in mine:
        path.write_text("mine")
    for _ in range(2):
        assert checkout.run().returncode == 0
        assert checkout.verdicts() == ["same", "same"]
    assert pool.exists() and [path.read_text() for path in mine] == ["mine", "mine"]
