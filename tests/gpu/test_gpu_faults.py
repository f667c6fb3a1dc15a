"""Each fault, on the benchmarks of faults.cu."""

import os
import re
import signal
import subprocess

import pytest
from programs import finish, program, run, start, wait_for

BENCH = "tests/faults_bench"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return run(BENCH, tmp_path_factory.mktemp("faults"), "--processes=2", "--timeout=1")


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("fault/kind:wrong", r"index 4321 is 42\.5, expected -?\d\.\d+ \(1 wrong of 10007\)"),
        ("fault/kind:unwritten", r"index 10006 is -?nan \(never written\)"),
        ("fault/kind:own_stream", "non-blocking stream"),
        ("fault/kind:damages_input", "index 0 is 18"),
        ("fault/kind:illegal", "illegal memory access|signal 6"),  # AMD's runtime aborts
        ("fault/kind:crash", "signal 11"),
        ("fault/kind:throws", "thrown by the body"),
        ("fault/kind:slow", "timed out after 1 s"),
        ("wrong_in_place", "index 100 is"),
        ("intermittent/turn:2", "index 7 is"),
        ("expects_poison", "never written"),
    ],
)
def test_fails_with_its_cause(result, name, pattern):
    assert re.search(pattern, result.row(name)["error_message"])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("fault/kind:too_large", "does not fit in GPU memory"),
        ("fault/kind:bounds", "launch bounds allow 64"),
        ("oversized/by:launch/block:2048", "2048 threads per block, and this GPU allows 1024"),
        ("oversized/by:callable/block:2048", "cannot launch"),
    ],
)
def test_is_skipped_with_its_reason(result, name, reason):
    assert reason in result.row(name)["skip_message"]


def test_the_sweep_goes_on_and_only_right_configurations_rank(result):
    assert result.code == 3
    assert result.document["context"]["completed"]
    good = [f"fault/kind:{kind}/manual_time" for kind in ("before", "between", "after")]
    for name in good:
        assert [row["verification"] for row in result.rows(name)] == ["passed", "passed"]
    summary = result.document["workloads"][0]
    assert {summary["best"], summary["worst"], *summary["plateau"]} <= set(good)


def test_ctrl_c_keeps_what_was_measured(tmp_path):
    process = start(BENCH, tmp_path, "--benchmark_filter=kind:(before|slow)")
    wait_for(process, "slow begins")
    os.killpg(process.pid, signal.SIGINT)
    interrupted = finish(process, tmp_path)
    assert interrupted.code == 130
    assert [row["verification"] for row in interrupted.rows()] == ["passed"]
    assert not interrupted.document["context"]["completed"]


def test_two_runs_take_turns(tmp_path):
    # With a second process for tracing, either run might have to wait.
    flags = ("--processes=1", "--no-kernels", "--benchmark_min_time=0.2")
    started = {name: start("warpgauge_spin", tmp_path / name, *flags) for name in "ab"}
    results = [finish(process, tmp_path / name) for name, process in started.items()]
    assert [each.code for each in results] == [0, 0]
    assert sum("taking turns" in each.err for each in results) == 1
    for each in results:
        contended = [turn["contended"] for row in each.rows() for turn in row["rounds"]]
        assert sum(contended) < 0.1 * len(contended)


def test_other_work_on_the_card_is_reported(tmp_path):
    with subprocess.Popen([program("tests/busy_card")], stderr=subprocess.PIPE, text=True) as other:
        wait_for(other, "busy")
        shared = run("warpgauge_spin", tmp_path, "--processes=1")
        other.kill()
    assert all(row["contended_rounds"] for row in shared.rows())
    assert "other work was running on the card" in shared.out
