import os
import signal

import pytest
from programs import finish, start, wait_for

pytestmark = pytest.mark.usefixtures("private_locks")

BENCH = "tests/scripted_bench"


def test_each_fault_fails_its_configuration_alone(scripted):
    result = scripted("^fault", "--timeout=1", "--processes=2")
    assert result.code == 3
    assert result.document["context"]["completed"]
    causes = {
        "wrong": "scripted wrong",
        "fatal": "scripted fatal",
        "crash": "signal 11",
        "exit": "exited with status 0",
        "hang": "timed out after 1 s",
    }
    for kind, cause in causes.items():
        row = result.row(f"fault/kind:{kind}")
        assert row["error_occurred"]
        assert cause in row["error_message"]
        assert row.get("timed_out", False) == (kind == "hang")
        assert (row["real_time"], row["cpu_time"]) == (0, 0)
    assert result.row("fault/kind:skip")["skip_message"] == "scripted skip"
    before, after = result.rows("fault/kind:before"), result.rows("fault/kind:after")
    assert len(before) == len(after) == 2
    assert before[0]["process_id"] != after[0]["process_id"]
    assert result.document["workloads"][0]["plateau"] == [before[0]["name"], after[0]["name"]]
    assert "verification FAILED for 1 of" in result.out


def test_a_skip_alone_passes(scripted):
    result = scripted("kind:skip")
    assert result.code == 0
    assert "skipped kind=skip: scripted skip" in result.out


def test_references_are_outside_the_time_out(scripted):
    assert scripted("slow_reference", "--timeout=1", "--processes=1").code == 0


def test_a_lost_context_ends_an_in_process_run_with_its_results(scripted):
    result = scripted("kind:(before|fatal|after)", "--in-process")
    assert result.code == 3
    assert not result.document["context"]["completed"]
    assert [row["tuning"]["kind"] for row in result.rows()] == ["before", "fatal"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_what_was_measured(tmp_path, number):
    process = start(BENCH, tmp_path, "--benchmark_filter=kind:(before|hang|after)")
    wait_for(process, "hanging")
    os.killpg(process.pid, number)
    result = finish(process, tmp_path)
    assert result.code == 128 + number
    assert [row["tuning"]["kind"] for row in result.rows()] == ["before"]
    assert not result.document["context"]["completed"]


def test_runs_take_turns_and_a_killed_supervisor_gives_its_turn_up(tmp_path, scripted):
    holder = start(BENCH, tmp_path / "a", "--benchmark_filter=kind:hang")
    wait_for(holder, "hanging")
    other_card = scripted("library", "--devices=1", "--processes=1")
    assert "taking turns" not in other_card.err
    waiter = start(BENCH, tmp_path / "b", "--benchmark_filter=library", "--processes=1")
    wait_for(waiter, "taking turns")
    assert not list((tmp_path / "b").iterdir())
    holder.kill()
    finish(holder, tmp_path / "a")
    assert finish(waiter, tmp_path / "b").code == 0


def test_a_killed_run_does_not_leave_an_older_runs_file(scripted):
    older = scripted("library", "--processes=1")
    process = start(BENCH, older.directory, "--benchmark_filter=kind:(before|hang)")
    wait_for(process, "hanging")
    process.kill()
    assert not finish(process, older.directory).document["context"]["completed"]


@pytest.mark.parametrize(("redirection", "code"), [("2>&1 | true", 0), (">/dev/full", 2)])
def test_lost_output_does_not_cost_the_file(scripted, redirection, code):
    shell = ["bash", "-o", "pipefail", "-c", f'"$@" {redirection}', "bash"]
    result = scripted("library", wrapper=shell)
    assert result.code == code
    assert result.document["context"]["completed"]


def test_a_missing_device_exits_4(scripted):
    assert scripted("library", "--devices=7").code == 4


@pytest.mark.parametrize("flags", [(), ("--in-process",)])
def test_plain_benchmarks_run_as_usual(scripted, flags):
    result = scripted("plain_fine", "--benchmark_repetitions=3", *flags)
    assert result.code == 0
    assert "plain_fine/iterations:7_mean" in result.out
    assert [row["iterations"] for row in result.rows()] == [7, 7, 7]
    assert len({row["process_id"] for row in result.rows()}) == 1


def test_a_plain_error_exits_3(scripted):
    result = scripted("plain_error")
    assert result.code == 3
    assert result.rows()[0]["error_message"] == "scripted error"


def test_a_plain_crash_leaves_a_valid_file(scripted):
    result = scripted("plain_(fine|throws)|library", "--processes=1")
    assert result.code == 3
    assert "no result" in result.rows("plain_throws")[0]["error_message"]
    assert "scripted exception" in result.err
    assert len(result.rows("plain_fine")) == 1
    assert len(result.rows("library")) == 2
