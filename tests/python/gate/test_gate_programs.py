"""`warpgauge gate` on programs that fail, hang or are interrupted."""

import os
import re
import signal
import tracemalloc

import pytest

from gated import compare_kept, gate, kept
from warpgauge.drivers import program
from warpgauge.gate.kept_files import SIDES


@pytest.fixture(autouse=True)
def signals_arrive():
    """A gate leaves ignored signals ignored, as they are under nohup or in a background job."""
    ignored = [n for n in (signal.SIGINT, signal.SIGHUP) if signal.getsignal(n) is signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, signal.default_int_handler)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


def assert_candidate_ended(tmp_path):
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "cand.pid").read_text()), 0)


@pytest.mark.parametrize(("status", "code"), [(4, 4), (2, 2), (1, 3), (0, 3), (-signal.SIGKILL, 3)])
def test_a_program_that_fails_is_quoted(tmp_path, capsys, status, code):
    assert gate(tmp_path, cand={"stop": (1, int(status))}).code == code
    assert re.search("cand .*: the cause", capsys.readouterr().err)


def test_exit_3_without_a_failed_row_is_not_ignored(tmp_path, capsys):
    assert gate(tmp_path, cand={"status": 3}).code == 3
    assert re.search("cand exited with 3: .*the cause", capsys.readouterr().err)


def test_a_program_that_hangs_is_named_and_then_stopped(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(program, "_NOTABLE_WAIT_S", 1)
    assert gate(tmp_path, "--process-timeout", "5", cand={"stop": (0, "hang")}).code == 3
    said = capsys.readouterr().err
    assert re.search("(?s)still waiting for .*cand after.*cand did not end within 5 s", said)
    assert_candidate_ended(tmp_path)


def test_only_the_end_of_a_flood_is_read(tmp_path, capsys):
    tracemalloc.start()
    try:
        assert gate(tmp_path, base={"stop": (1, "flood")}).code == 3
        assert tracemalloc.get_traced_memory()[1] < 48 * 2**20
    finally:
        tracemalloc.stop()
    assert capsys.readouterr().err.endswith("the end\n")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_before_the_first_round_stops_the_programs(tmp_path, name):
    assert gate(tmp_path, cand={"stop": (0, name)}).code == 130
    assert_candidate_ended(tmp_path)


@pytest.mark.parametrize("how", [130, "SIGTERM", "SIGHUP"])
def test_an_interruption_keeps_what_was_measured_as_incomplete(tmp_path, how):
    assert gate(tmp_path, cand={"stop": (3, how)}).code == 130
    assert kept(tmp_path, "candidate")["benchmarks"][0]["repetitions"] == 2
    assert compare_kept(tmp_path).code == 3


def test_a_gate_that_stops_early_sets_the_last_complete_results_aside(tmp_path):
    gate(tmp_path)
    complete = [kept(tmp_path, side) for side in SIDES]
    # The candidate's sixth call is its first of the second gate, and so on.
    for call, code in ((6, -int(signal.SIGSEGV)), (8, "SIGHUP")):
        assert gate(tmp_path, cand={"stop": (call, code)}).code in (3, 130)
        assert kept(tmp_path, "baseline")["context"]["completed"] is False
        assert [kept(tmp_path, f"previous/{side}") for side in SIDES] == complete
