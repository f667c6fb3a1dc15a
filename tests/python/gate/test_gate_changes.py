"""What the gate does with fingerprints, on the real runner with made-up times."""

from dataclasses import replace

import pytest

import gated
import gated_program
from gated import POLICY, compare_kept, timing_calls
from warpgauge.commands import gating

pytestmark = pytest.mark.usefixtures("needs_cupti", "without_ncu")
TIMES = {"add/64": 90.0, "add/256": 40.0, "sum/64": 50.0, "dot/64": 9.0}
CODE = {"add": "a", "sum": "s", "dot": "d"}


def gate(tmp_path, *flags, times=TIMES, code=CODE, code_before=CODE, hides=None):
    sides = {"base": {"code": code_before}, "cand": {"code": code, "hides": hides}}
    return gated.gate(tmp_path, *flags, before=TIMES, times=times, **sides)


def timed(tmp_path):
    """How many of the candidate's processes timed each key."""
    calls = [each for each in timing_calls(tmp_path) if each["name"] == "cand"]
    return {key: sum(key in call["measured"] for call in calls) for key in TIMES}


def test_a_small_passing_gate_traces_nothing(tmp_path):
    assert gate(tmp_path).code == 0
    assert not any("--kernels-only" in call["flags"] for call in gated_program.calls(tmp_path))


def test_a_regression_is_explained_and_compare_repeats_it(tmp_path):
    result = gate(tmp_path, times=TIMES | {"sum/64": 55.0})
    assert "the cause is unknown" in result.worst["causes"][0]["what"]
    assert "install Nsight Compute" in result.document["notes"][-1]
    again = compare_kept(tmp_path)
    assert again.document["verdicts"] == result.document["verdicts"]


def test_a_large_suite_follows_changed_code_and_still_fails_on_equal_code(tmp_path, monkeypatch):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", replace(POLICY, large_round_s=0))
    result = gate(tmp_path, times=TIMES | {"sum/64": 51.0}, code=CODE | {"dot": "other"})
    assert (result.code, result.worst["name"].split("/")[0]) == (1, "sum")
    assert timed(tmp_path) == {"add/64": 2, "add/256": 2, "sum/64": 5, "dot/64": 5}


def test_changed_only_measures_changed_workloads_and_says_what_it_skipped(tmp_path):
    result = gate(
        tmp_path, "--changed-only", times=TIMES | {"sum/64": 55.0}, code=CODE | {"sum": "other"}
    )
    assert result.verdicts == ["regression"]
    assert result.worst["causes"][0]["what"] == "the machine code changed"
    assert "skipped 3 configurations" in result.document["notes"][1]
    assert "add/n:1000, dot/n:1000" in result.document["notes"][1]


def test_changed_only_passes_equal_builds_on_their_quickest_workload(tmp_path):
    assert gate(tmp_path, "--changed-only").code == 0
    assert {key for key, count in timed(tmp_path).items() if count} == {"dot/64"}


def test_changed_only_still_misses_a_removed_benchmark(tmp_path):
    times = {key: time for key, time in TIMES.items() if key != "sum/64"}
    result = gate(tmp_path, "--changed-only", times=times)
    assert (result.code, result.verdicts[0]) == (3, "missing")


def test_changed_only_skips_nothing_for_a_binary_that_cannot_trace(tmp_path):
    result = gate(tmp_path, "--changed-only", hides="--kernels-only")
    assert result.verdicts == ["same"] * 4
    assert "skipped nothing" in result.document["notes"][1]


def test_changed_only_measures_what_left_an_empty_trace(tmp_path):
    code = CODE | {"sum": None}
    slower = TIMES | {"sum/64": 55.0}
    result = gate(tmp_path, "--changed-only", times=slower, code=code, code_before=code)
    assert (result.code, result.worst["name"].split("/")[0]) == (1, "sum")
