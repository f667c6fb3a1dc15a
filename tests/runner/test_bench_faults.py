import json
import os
import signal

import pytest
from programs import finish, run, start, wait_for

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


def test_killed_runs_set_the_last_good_file_aside_until_one_completes(scripted):
    older = scripted("library", "--processes=1")
    (path,) = older.directory.glob("*.json")
    good = path.read_text()
    for _ in range(2):
        process = start(BENCH, older.directory, "--benchmark_filter=kind:(before|hang)")
        wait_for(process, "hanging")
        process.kill()
        assert not finish(process, older.directory).document["context"]["completed"]
        assert path.with_suffix(".json.previous").read_text() == good
    run(BENCH, older.directory, "--benchmark_filter=library", "--processes=1")
    assert list(older.directory.iterdir()) == [path]


def test_jobs_on_two_cards_of_one_model_keep_a_file_each(tmp_path):
    def cards():
        files = tmp_path.glob("*.json")
        return {path.name: json.loads(path.read_text())["context"]["gpu_uuid"] for path in files}

    slow = start(BENCH, tmp_path, "--benchmark_filter=slow_reference", "--processes=1")
    run(BENCH, tmp_path, "--benchmark_filter=library", "--processes=1", "--devices=1")
    finish(slow, tmp_path)
    both = cards()
    assert sorted(both.values()) == ["GPU-0-scripted", "GPU-1-scripted"]
    for device in "01":
        run(BENCH, tmp_path, "--benchmark_filter=library", "--processes=1", "--devices", device)
    assert cards() == both


def test_a_new_build_replaces_the_file_of_an_old_one_on_another_card(tmp_path):
    old = run(BENCH, tmp_path, "--benchmark_filter=library", "--processes=1")
    (path,) = tmp_path.glob("*.json")
    path.write_text(path.read_text().replace(old.document["context"]["binary_hash"], "older"))
    new = run(BENCH, tmp_path, "--benchmark_filter=library", "--processes=1", "--devices=1")
    assert new.document["context"]["gpu_uuid"] == "GPU-1-scripted"


def test_work_that_exits_in_a_capture_is_timed_with_events_from_then_on(scripted):
    result = scripted("hates_graphs|library/n:100", "--timer=graph", "--processes=2")
    assert result.code == 0
    assert [row["timer"] for row in result.rows("library")] == ["graph", "graph"]
    rows = result.rows("hates_graphs")
    assert [row["timer"] for row in rows] == ["events"] * 2
    assert all("cannot be captured" in row["timer_fallback"] for row in rows)
    assert "crashed" not in result.out + result.err
    assert "CUDA events timed 1 of the configurations" in result.out


def test_a_crash_after_the_first_graph_is_not_forgiven(scripted):
    result = scripted("crashes_late", "--timer=graph")
    assert "signal 11" in result.row("doubtful/kind:crashes_late")["error_message"]


def test_an_output_that_ignores_the_inputs_passes_unless_it_was_remembered(scripted):
    constant = scripted("kind:constant", "--processes=2")
    assert [(row["verification"], row.get("warnings")) for row in constant.rows()] == [
        ("passed", None)
    ] * 2
    assert scripted("kind:remembers").row("doubtful/kind:remembers")["verification"] == "failed"


def test_work_that_cannot_bear_other_values_passes_with_a_weaker_check(scripted):
    result = scripted("needs_its_values", "--processes=2")
    assert (result.code, len(result.rows())) == (0, 2)
    assert result.rows()[0]["warnings"][0].startswith("checked on one set of inputs")


def test_stray_work_that_only_the_trace_sees_takes_the_times_away(scripted, needs_cupti):
    result = scripted("kind:strays", "--processes=2")
    assert result.code == 3
    assert "about 3 µs of the work" in result.row("doubtful/kind:strays")["error_message"]


@pytest.mark.parametrize("flags", [(), ("--in-process",)])
def test_a_bug_in_opening_the_card_is_not_taken_for_no_gpu(scripted, flags):
    result = scripted("library", *flags, env={"SCRIPTED_OPEN_BUG": "1"})
    assert (result.code, "scripted bug" in result.err) == (3, True)


def test_a_file_of_the_users_is_never_replaced(scripted, tmp_path):
    (own,) = scripted("library", "--processes=1").directory.iterdir()
    notes = tmp_path / "notes.txt"
    for path, flags in ((notes, [f"--benchmark_out={notes}"]), (own, [])):
        path.write_text("mine")
        result = scripted("library", "--processes=1", *flags)
        assert (result.code, str(path) in result.err, path.read_text()) == (2, True, "mine")


@pytest.mark.parametrize("form", ["json", "csv", "console"])
@pytest.mark.parametrize("names", ["library", "plain_fine"])
def test_earlier_output_is_replaced(scripted, tmp_path, names, form):
    flags = (f"--benchmark_out={tmp_path / 'times'}", f"--benchmark_out_format={form}")
    assert [scripted(names, "--processes=1", *flags).code for _ in range(2)] == [0, 0]


def test_events_for_overrides_the_timer(scripted):
    result = scripted("library", "--timer=graph", "--events-for=n:200/", "--processes=1")
    assert [row["timer"] for row in result.rows()] == ["graph", "events"]


def test_a_process_that_would_distort_the_graph_timer_is_replaced(scripted):
    first, second = scripted("wears_process", "--timer=graph", "--processes=1").rows()
    assert first["process_id"] != second["process_id"]
    assert "needs_fresh_process" not in second


def test_a_program_without_code_for_the_card_exits_3(scripted):
    result = scripted("library", env={"SCRIPTED_WRONG_BUILD": "1"})
    assert (result.code, "scripted wrong build" in result.err) == (3, True)


def test_a_benchmark_can_refuse_the_heuristic(scripted):
    assert [row["tuning"] for row in scripted("one_block", "--processes=1").rows()] == [
        {"block": 64}
    ]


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
