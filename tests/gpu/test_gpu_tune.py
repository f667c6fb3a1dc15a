"""Run-time kernels as benchmarks, and the loop from a capture to a tuned launch."""

import json
import subprocess

import pytest
from programs import cuda_only, program, run

from warpgauge import cli

BENCH = "tests/runtime_bench"

pytestmark = cuda_only


@pytest.fixture(autouse=True)
def private_directories(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPGAUGE_KERNEL_CACHE", str(tmp_path / "kernels"))
    monkeypatch.chdir(tmp_path)


def outcomes(result):
    """By kind, at the block size that has them all."""
    return {
        row["tuning"]["kind"]: row.get("error_message")
        or row.get("skip_message")
        or row["verification"]
        for row in result.rows()
        if row["tuning"]["threads"] == 256
    }


def assert_each_kind_is_recognised(result):
    found = outcomes(result)
    assert result.code == 3
    assert (found[0], found[4]) == ("passed", "passed")
    assert "wrong output" in found[1]
    assert "illegal" in found[2]
    assert "three" in found[3]


def test_a_run_time_kernel_is_an_ordinary_benchmark(tmp_path):
    result = run(BENCH, tmp_path / "out", "--processes=1")
    assert_each_kind_is_recognised(result)
    assert result.row("scale/n:1000003/threads:2048/kind:0")["skipped"]
    row = result.row("scale/n:1000003/threads:64/kind:0")
    assert (row["problem_size"], row["tunables"]) == ([1000003, 1, 1], ["threads", "kind"])
    assert row["grid"] == [15626, 1, 1]
    assert row["registers"] > 0


def test_a_capture_is_checked_against_its_output_with_a_tolerance(tmp_path):
    subprocess.run([program(BENCH), "capture", tmp_path], check=True)
    capture = str(tmp_path / "scale_1000003.json")
    assert_each_kind_is_recognised(
        run("warpgauge_tune", tmp_path / "strict", capture, "--processes=1")
    )
    flags = ("--relative-tolerance=0.01", "--axis=kind=1", "--processes=1")
    assert outcomes(run("warpgauge_tune", tmp_path / "loose", capture, *flags)) == {1: "passed"}


def test_the_application_launches_what_tuning_found(tmp_path, monkeypatch):
    def launch():
        return subprocess.run(
            [program("examples/tuned_launch")], capture_output=True, text=True, check=True
        ).stdout

    monkeypatch.setenv("WARPGAUGE_CAPTURE", "blur")
    assert "the defaults" in launch()
    tuned = run("warpgauge_tune", tmp_path / "out", "blur_4096x4096.json")
    assert tuned.code == 0
    assert len({row["name"] for row in tuned.rows() if row["verification"] == "passed"}) == 100
    assert cli.main(["wisdom", str(tmp_path / "out"), "--out", "."]) == 0
    header, record = map(json.loads, (tmp_path / "blur.wisdom").read_text().splitlines())
    winner = list(zip(header["tunable_parameters"], record["config"], strict=True))
    assert (
        "/".join(f"{name}:{value}" for name, value in winner)
        in tuned.document["workloads"][0]["best"]
    )
    after = launch()
    assert "blur.wisdom" in after
    assert all(f"{name}={value}" in after for name, value in winner)


def test_a_larger_budget_goes_on_searching(tmp_path, monkeypatch):
    def first_processes(budget):
        result = run("warpgauge_tune", tmp_path / "out", "blur_4096x4096.json", budget)
        assert result.code == 0
        rows = [row for row in result.rows() if row["repetition_index"] == 0]
        assert {row["verification"] for row in rows} == {"passed"}
        return {row["name"]: row["process_id"] for row in rows}

    monkeypatch.setenv("WARPGAUGE_CAPTURE", "blur")
    subprocess.run([program("examples/tuned_launch")], check=True)
    first, second = first_processes("--budget=10"), first_processes("--budget=30")
    assert (len(first), len(second)) == (10, 30)
    assert first.items() <= second.items()
