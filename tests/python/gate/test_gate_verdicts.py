"""`warpgauge gate` where a slower or less checked candidate could slip through."""

import shlex
from dataclasses import replace

import pytest

from gated import POLICY, compare_kept, gate, measured
from judged import judge
from warpgauge.commands import gating

pytestmark = pytest.mark.usefixtures("without_ncu")


def gate_one(tmp_path, before, after, *flags, **behaviour):
    """The kernel `k`, beside one that stays as it is."""
    sides = {"before": {"a/64": 20, "k/64": before}, "times": {"a/64": 20, "k/64": after}}
    return gate(tmp_path, "--markdown", tmp_path / "pr.md", *flags, **sides, **behaviour)


def shown(tmp_path, capsys):
    """The terminal's text, and the comment's without its escapes."""
    return capsys.readouterr().out, (tmp_path / "pr.md").read_text().replace("\\", "")


@pytest.mark.parametrize(
    ("before", "after", "code", "reason"),
    [
        (5, {"time_us": 54, "held": False}, 1, "blocks_host"),
        (1000, {"time_us": 1000, "mean_factor": 1.095}, 1, "slower"),
        ({"time_us": 30, "contended": True}, 28, 0, "baseline_contended"),
        ("timed out", {"error": "wrong output", "wrong": True}, 3, "wrong_output"),
        (1.5, [2.9, None], 3, "only_baseline"),
        (20, {"time_us": 10, "checked": False}, 3, "check_lost"),
    ],
)
def test_the_verdict_has_its_reason_and_the_printed_command_repeats_it(
    tmp_path, capsys, before, after, code, reason
):
    result = gate_one(tmp_path, before, after)
    assert (result.code, result.worst["reason"]) == (code, reason)
    assert compare_kept(tmp_path).worst["reason"] == reason
    lines = capsys.readouterr().out.splitlines()
    if code and not isinstance(after, list):
        _, command, *words = shlex.split(next(x for x in lines if "warpgauge gate" in x))
        again = judge(tmp_path, command, "--out-dir", tmp_path / "again", *words)
        assert (again.code, again.worst["reason"]) == (code, reason)


def test_the_reason_stands_beside_the_row(tmp_path, capsys):
    gate_one(tmp_path, 20, 22)
    for text in shown(tmp_path, capsys):
        assert any(
            "k/n:1000/block:64" in line and "slower beyond noise" in line
            for line in text.split("\n")
        )


def test_a_kernel_that_is_slow_in_half_of_its_processes_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", replace(POLICY, most_rounds=16))
    assert gate_one(tmp_path, 20, [20, 60] * 8).code == 1


def test_one_slow_process_keeps_the_gate_measuring_and_is_never_headed_passed(tmp_path, capsys):
    result = gate_one(tmp_path, 20, [20, 100, 20, 20] * 2)
    assert (result.worst["reason"], measured(tmp_path)[-1]) == ("reads_slower", ["k/64"])
    assert result.document["summary"] == "Inconclusive: 1 inconclusive, 1 same"
    assert not any("Passed" in text for text in shown(tmp_path, capsys))


@pytest.mark.parametrize(
    ("warning", "code"),
    [
        ("buffer 3 is an output without expect()", 3),
        ("all zeros would pass the check of buffer 2", 3),
        ("checked on one set of inputs, since other values gave: a crash", 3),
        ("the work changes buffer 1, which is an input, so later launches see other data", 3),
        ("occupancy is an estimate", 0),
    ],
)
def test_a_new_warning_is_shown_everywhere_and_a_weaker_check_fails(
    tmp_path, capsys, warning, code
):
    warned = {"time_us": 10, "warnings": [warning]}
    result = gate_one(tmp_path, 20, warned, "--budget", "1e-3")
    assert (result.code, result.worst["warnings"]) == (code, [warning])
    assert all(warning in text for text in shown(tmp_path, capsys))
    assert gate_one(tmp_path, warned, warned, "--budget", "1e-3").code == 0


def test_a_first_check_does_not_excuse_work_that_starts_to_change_its_input(tmp_path):
    warned = {"warnings": ["the work changes buffer 1, which is an input"]}
    assert gate_one(tmp_path, {"checked": False}, warned, "--budget", "1e-3").code == 3


def test_an_output_that_was_never_checked_is_said_to_be_so(tmp_path, capsys):
    result = gate_one(tmp_path, *({"time_us": each, "checked": False} for each in (200, 1)))
    assert (result.code, result.worst["warnings"]) == (0, ["its output is not checked"])
    assert all("its output is not checked" in text for text in shown(tmp_path, capsys))
