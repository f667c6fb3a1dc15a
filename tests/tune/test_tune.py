"""warpgauge_tune's decisions, on scripted_tune.cpp's made-up times."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from programs import finish, program, run, start, wait_for

from warpgauge import cli

pytestmark = pytest.mark.usefixtures("private_locks")

TUNE = "tests/scripted_tune"
BEST = "fill/x_:100/y:1/z:1/block:128/a:5/x:1"


@pytest.fixture(autouse=True)
def shared_compile_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WARPGAUGE_KERNEL_CACHE", str(tmp_path_factory.getbasetemp() / "kernels"))


def write_capture(directory, spare_values=1):
    subprocess.run([program(TUNE), "write", directory, str(spare_values)], check=True)
    return str(directory / "fill_100.json")


@pytest.fixture
def capture(tmp_path):
    return write_capture(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def best_of(result):
    return result.document["workloads"][0]["best"].removesuffix("/manual_time")


def test_losers_are_dropped_and_finalists_confirmed(capture, out):
    result = run(TUNE, out, capture)
    assert (result.code, best_of(result)) == (0, BEST)
    assert result.rows()[0]["marks"] == ["default"]
    assert {row["tuning"]["block"] for row in result.rows()} == {64, 128}
    finalists = [row for row in result.rows() if row["real_time"] and not row.get("dropped")]
    assert sorted(row["tuning"]["a"] for row in finalists) == [5, 5, 5, 6, 6, 6]
    assert len({row["process_id"] for row in finalists}) == 3
    assert len(result.row(BEST.replace("a:5", "a:8"))["rounds"]) == 1
    assert "nine" in result.row(BEST.replace("a:5", "a:9"))["skip_message"]
    assert "18 configurations tried, 14 dropped early" in result.out


def test_the_result_file_is_an_ordinary_one(capture, out, tmp_path):
    run(TUNE, out, capture)
    run(TUNE, tmp_path / "again", capture)
    assert cli.main(["compare", str(out), str(tmp_path / "again")]) == 0
    assert cli.main(["wisdom", str(out), "--out", str(tmp_path)]) == 0
    header, record = map(json.loads, (tmp_path / "fill.wisdom").read_text().splitlines())
    assert dict(zip(header["tunable_parameters"], record["config"], strict=True)) == {
        "block": 128,
        "a": 5,
        "x": 1,
    }
    assert record["problem_size"] == [100, 1, 1]


def test_it_survives_crashes(capture, out):
    result = run(TUNE, out, capture, env={"SCRIPTED_FAULT": "crash"})
    assert (result.code, best_of(result)) == (3, BEST)
    assert [row["tuning"]["a"] for row in result.rows() if row.get("error_occurred")] == [4, 4]


def test_it_resumes_after_an_interruption(capture, out):
    process = start(TUNE, out, capture, env={"SCRIPTED_FAULT": "hang"})
    wait_for(process, "hanging")
    os.killpg(process.pid, signal.SIGINT)
    interrupted = finish(process, out)
    kept = {row["name"]: row["process_id"] for row in interrupted.rows()}
    assert (interrupted.code, len(kept)) == (130, 3)
    resumed = run(TUNE, out, capture)
    assert (resumed.code, best_of(resumed)) == (0, BEST)
    assert all([row["process_id"] for row in resumed.rows(name)] == [kept[name]] for name in kept)


def test_resuming_retries_time_outs_and_keeps_the_date(capture, out):
    flags = (capture, "--axis=a=4,5", "--processes=1")
    assert run(TUNE, out, *flags, "--timeout=0.2", env={"SCRIPTED_FAULT": "hang"}).code == 3
    (file,) = out.iterdir()
    document = json.loads(file.read_text())
    document["context"]["date"] = "2020-01-01T00:00:00+00:00"
    file.write_text(json.dumps(document))
    resumed = run(TUNE, out, *flags)
    assert (resumed.code, resumed.document["context"]["date"]) == (0, document["context"]["date"])


def test_captures_share_a_directory(capture, out, tmp_path):
    other = tmp_path / "fill_200.json"
    other.write_text(
        json.dumps({**json.loads(Path(capture).read_text()), "problem_size": [200, 1, 1]})
    )
    assert [run(TUNE, out, each, "--axis=a=5").code for each in (capture, str(other))] == [0, 0]
    assert cli.main(["compare", str(out), str(out)]) == 0
    assert cli.main(["wisdom", str(out), "--out", str(tmp_path)]) == 0
    assert len((tmp_path / "fill.wisdom").read_text().splitlines()) == 3


def test_a_changed_header_is_another_job(capture, out, tmp_path):
    header = tmp_path / "extra.cuh"
    header.write_text("// first")
    document = json.loads(Path(capture).read_text())
    document["kernel"]["source"] = f'#include "{header}"\n' + document["kernel"]["source"]
    document["kernel"]["compile_flags"].append("-std=c++11")
    Path(capture).write_text(json.dumps(document))
    assert run(TUNE, out, capture, "--axis=a=5").code == 0
    header.write_text("// second")
    assert run(TUNE, out, capture, "--axis=a=5").code == 2


def test_another_jobs_results_are_not_overwritten_unasked(capture, out):
    before = run(TUNE, out, capture).document
    refused = run(TUNE, out, capture, "--cache=hot")
    assert refused.code == 2
    assert "--restart" in refused.err
    assert refused.document == before
    assert run(TUNE, out, capture, "--cache=hot", "--restart").document["context"]["cache"] == "hot"


def test_a_large_space_needs_a_budget_which_can_be_raised(tmp_path, out):
    capture = write_capture(tmp_path, 4000)
    refused = run(TUNE, out, capture)
    assert refused.code == 2
    assert "--budget" in refused.err
    for budget in (20, 100):
        result = run(TUNE, out, capture, f"--budget={budget}")
        assert len({row["name"] for row in result.rows()}) == budget
    assert best_of(result) == BEST


def test_axes_can_be_narrowed_but_not_widened(capture, out):
    assert run(TUNE, out, capture, "--axis=a=20").code == 2
    assert run(TUNE, out, capture, "--axis=a=20", "--budget=5").code == 2
    assert {row["tuning"]["a"] for row in run(TUNE, out, "--axis", "a=1,3", capture).rows()} == {
        1,
        3,
    }


def test_configurations_that_share_their_code_compile_once(capture, out):
    env = {"WARPGAUGE_KERNEL_CACHE": "off", "WARPGAUGE_LOG": "debug"}
    result = run(TUNE, out, capture, "--jobs=4", "--axis=a=5,6", env=env)
    assert "4 configurations tried" in result.out
    assert [result.err.count(f"compiling fill<{a}>") for a in (5, 6)] == [1, 1]


def test_it_survives_a_compiler_that_crashes(capture, out):
    result = run(TUNE, out, capture, "--jobs=1", env={"SCRIPTED_FAULT": "compiler"})
    assert (result.code, best_of(result)) == (0, BEST)
    assert "the compiler was killed" in result.row(BEST.replace("a:5", "a:2"))["skip_message"]


def test_when_nothing_compiles_the_run_fails(capture, out):
    result = run(TUNE, out, capture, "--axis=a=9")
    assert result.code == 3
    assert "no configuration could be measured" in result.err


def test_bad_captures_are_named(capture, out, tmp_path):
    missing = run(TUNE, out, str(tmp_path / "absent.json"))
    assert missing.code == 2
    assert "absent.json" in missing.err
    array = next(tmp_path.glob("*.bin"))
    array.write_bytes(b"1234")
    damaged = run(TUNE, out, capture)
    assert damaged.code == 2
    assert array.name in damaged.err


def test_without_a_gpu_it_exits_4(capture, out):
    assert run("warpgauge_tune", out, capture, env={"CUDA_VISIBLE_DEVICES": ""}).code == 4


def test_a_run_time_benchmark_lists_its_tunables_without_a_gpu(tmp_path):
    listed = run("tests/runtime_bench", tmp_path, "--benchmark_list_tests")
    assert listed.out.split() == [
        f"scale/n:1000003/threads:{threads}/kind:{kind}/manual_time"
        for threads in (64, 256, 2048)
        for kind in range(5)
        if threads == 256 or kind == 0
    ]
