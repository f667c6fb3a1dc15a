"""`warpgauge gate`, on the real runner with made-up times."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gated_program
import synthetic
from gated import TIMES, compare_kept, gate, kept, measured, timing_calls
from judged import judge
from warpgauge.commands import gating
from warpgauge.drivers import flags as gate_flags
from warpgauge.formats.reading import parse_runs
from warpgauge.gate.kept_files import SIDES, KeptFiles
from warpgauge.gate.rounds import Policy

pytestmark = pytest.mark.usefixtures("without_ncu")
NOISY = {"noise": {"add/64": 0.05}}
FALLS_BACK = {"time_us": 90, "timer_fallback": "it launches on another stream"}


def test_clear_verdicts_take_five_rounds_in_balanced_order(tmp_path):
    result = gate(tmp_path, times=TIMES | {"sum/64": 55.0})
    assert (result.verdicts, result.code) == (["regression", "same", "same"], 1)
    assert "".join(call["name"][0] for call in timing_calls(tmp_path)) == "bccbbccbbc"
    assert measured(tmp_path) == [list(TIMES)] * 10


def test_only_the_unsettled_is_measured_again_and_compare_agrees(tmp_path):
    result = gate(tmp_path, times=TIMES | {"sum/64": 55.0}, base=NOISY, cand=NOISY)
    assert measured(tmp_path) == [list(TIMES)] * 10 + [["add/64"]] * 4
    again = compare_kept(tmp_path)
    assert again.code == result.code == 1
    for part in ("verdicts", "curves"):
        assert again.document[part] == result.document[part]

    document = kept(tmp_path, "candidate")
    rows = [
        row for row in document["benchmarks"] if row["run_name"].startswith("add/n:1000/block:64")
    ]
    assert [row.get("repetition_index", row.get("aggregate_name")) for row in rows] == [
        *range(7),
        *("mean", "median", "stddev", "cv"),
    ]
    assert len({row["process_id"] for row in rows[:7]}) == document["context"]["processes"] == 7
    assert document["workloads"][0]["plateau"] == ["add/n:1000/block:256/manual_time"]


def test_a_failure_gives_the_command_that_gates_just_that_again(tmp_path, capsys):
    gate(tmp_path, "--threshold", "2%", "--", "--cache", "hot", times=TIMES | {"sum/64": 55.0})
    printed = capsys.readouterr()
    assert printed.err.endswith("as a warpgauge benchmark (--as chooses another kind)\n")
    _, command, *words = shlex.split(printed.out.partition("again:\n")[2].splitlines()[0])
    again = judge(tmp_path, command, "--out-dir", tmp_path / "again", *words)
    assert (again.verdicts, again.worst["threshold"]) == (["regression"], 0.02)
    assert "hot" in timing_calls(tmp_path)[-1]["flags"]


def test_a_spent_budget_stops_after_the_two_rounds_that_an_interval_needs(tmp_path):
    result = gate(tmp_path, "--budget", "0.001", times=TIMES | {"sum/64": 60.0})
    assert (result.code, result.worst["processes"]) == (1, [2, 2])


def test_later_rounds_replace_the_filter_and_the_shard_and_keep_other_flags(tmp_path):
    forwarded = ["--benchmark_filter=block:64", "--shard=1/1", "--devices", "1", "--cache", "hot"]
    gate(tmp_path, "--", *forwarded, base=NOISY, cand=NOISY)
    _, first, *_, last = (call["flags"][5:-2] for call in timing_calls(tmp_path))
    common = ["--devices", "1", "--cache", "hot"]
    assert first == [*common, "--counts", "--benchmark_filter=block:64", "--shard", "1/1"]
    assert last == [*common, "--benchmark_filter=^(add/n:1000/block:64/manual_time)$"]


def test_a_gate_on_one_shard_has_lost_nothing(tmp_path):
    result = gate(tmp_path, "--", "--shard", "2/2")
    assert (result.verdicts, result.code) == (["same"], 0)


def test_shards_agree_when_the_binaries_list_different_benchmarks(tmp_path):
    common = {"sum/64": 50.0, "dot/64": 9.0, "max/64": 9.0}
    times = {"new/64": 5.0, "add/64": 90.0} | common
    found = []
    for shard in ("1/2", "2/2"):
        result = gate(tmp_path, "--", "--shard", shard, times=times, before=TIMES | common)
        verdicts = result.document["verdicts"]
        found.append({(each["name"].split("/")[0], each["verdict"]) for each in verdicts})
    assert not found[0] & found[1]
    assert any(each >= {("add", "missing"), ("add", "same")} for each in found)
    whole = judge(tmp_path, "compare", *sorted((tmp_path / "kept").iterdir()), "--allow-missing")
    assert (sorted(whole.verdicts), whole.code) == (["missing", "new", *["same"] * 4], 0)


def test_names_are_spread_over_processes_when_one_filter_would_be_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr(gate_flags, "MAX_FILTER_CHARACTERS", 40)
    noisy = {"noise": {"add/64": 0.05, "sum/64": 0.05}}
    result = gate(tmp_path, base=noisy, cand=noisy)
    assert measured(tmp_path)[-2:] == [["add/64"], ["sum/64"]]
    assert result.worst["processes"] == [7, 7]


def test_a_heuristic_row_is_measured_again_through_its_curve(tmp_path):
    behaviour = NOISY | {"heuristic": "add/64"}
    result = gate(tmp_path, base=behaviour, cand=behaviour)
    assert measured(tmp_path)[-1] == ["add/256", "add/64"]
    assert sorted(each["processes"][0] for each in result.document["verdicts"]) == [5, 5, 7]


def test_a_two_dimensional_heuristic_row_is_asked_for_through_its_own_curve_alone():
    def row(name, columns, rows, **fields):
        tuning = {"columns": columns, "rows": rows}
        return synthetic.rows([9], name, tuning=tuning, block_axes=list(tuning), **fields)[0]

    rows = [row("blur", 8, 8), row("blur", 8, 128, heuristic_only=True)]
    rows += [row("blur", 16, 8), row("other", 8, 8)]
    (run,) = parse_runs(synthetic.document(rows), Path())
    selection = list(map(gate_flags.Selected.of, run.configurations.values()))
    assert gate_flags.names_to_select({rows[1]["name"]}, selection) == [rows[0]["name"]]


def kept_timers(tmp_path, side):
    """Each configuration's timer, process by process."""
    timers = {}
    for row in kept(tmp_path, side)["benchmarks"]:
        if row["run_type"] == "iteration":
            key = f"{row['benchmark']}/{row['tuning']['block']}"
            timers.setdefault(key, []).append(row.get("timer"))
    return timers


@pytest.mark.parametrize(
    ("base", "flags", "timers"),
    [
        ({}, [], ["graph"] * 3),
        ({"hides": "--timer"}, [], ["events"] * 3),
        ({}, ["--timer=events"], ["events"] * 3),
        ({}, ["--events-for", "^sum"], ["graph", "graph", "events"]),
    ],
)
def test_the_finest_timer_of_both_binaries_is_used_unless_one_is_named(
    tmp_path, base, flags, timers
):
    result = gate(tmp_path, "--", *flags, base=base)
    assert result.verdicts == ["same"] * 3
    assert list(kept_timers(tmp_path, "candidate").values()) == [[each] * 5 for each in timers]


@pytest.mark.parametrize(
    ("before", "after"), [(FALLS_BACK, FALLS_BACK), (90, FALLS_BACK), ([90, 90, FALLS_BACK], 90)]
)
def test_a_fallback_on_one_side_moves_both_to_events(tmp_path, before, after):
    result = gate(tmp_path, before=TIMES | {"add/64": before}, times=TIMES | {"add/64": after})
    assert result.verdicts == ["same"] * 3
    for side in SIDES:
        timers = {key: set(each) for key, each in kept_timers(tmp_path, side).items()}
        assert timers == {"add/64": {"events"}, "add/256": {"graph"}, "sum/64": {"graph"}}
    assert min(min(each["processes"]) for each in result.document["verdicts"]) == 5
    assert "it launches on another stream" in " ".join(result.document["notes"])
    again = compare_kept(tmp_path)
    assert again.document["verdicts"] == result.document["verdicts"]


def test_too_many_fallbacks_for_one_pattern_move_their_benchmarks_to_events(tmp_path, monkeypatch):
    monkeypatch.setattr(gate_flags, "MAX_FILTER_CHARACTERS", 40)
    times = TIMES | dict.fromkeys(["add/64", "add/256"], FALLS_BACK)
    result = gate(tmp_path, before=times, times=times)
    assert timing_calls(tmp_path)[-1]["flags"][-2:] == ["--events-for", "^(add)/"]
    assert result.verdicts == ["same"] * 3


def test_a_baseline_that_times_out_once_excuses_nothing(tmp_path):
    baseline = gated_program.install(tmp_path / "a", TIMES | {"sum/64": ["timed out", 50.0]})
    candidate = gated_program.install(tmp_path / "b", TIMES | {"sum/64": 52.0})
    result = judge(tmp_path, "gate", baseline, candidate, "--out-dir", tmp_path / "kept")
    assert (result.code, result.worst["processes"]) == (1, [5, 6])


def test_a_baseline_that_keeps_failing_is_tried_twice(tmp_path):
    baseline = gated_program.install(tmp_path / "a", TIMES | {"sum/64": "timed out"})
    candidate = gated_program.install(tmp_path / "b", TIMES)
    result = judge(tmp_path, "gate", baseline, candidate, "--out-dir", tmp_path / "kept")
    assert (result.code, result.verdicts[0]) == (0, "new")
    calls = timing_calls(tmp_path)
    assert sum("sum/64" in each["measured"] for each in calls if each["name"] == "a") == 2


def test_plain_benchmarks_measured_again_on_their_own_stay_with_the_card(tmp_path):
    times = TIMES | {"plain/1": 9.0}
    binaries = [gated_program.install(tmp_path / n, times, noise={"plain/1": 0.05}) for n in "ab"]
    result = judge(tmp_path, "gate", *binaries, "--out-dir", tmp_path / "kept")
    assert (result.code, measured(tmp_path)[-1]) == (0, ["plain/1"])
    assert kept(tmp_path, "candidate")["context"]["processes"] == 7


def test_a_worse_shipped_block_fails_the_gate(tmp_path):
    result = gate(tmp_path, base={"shipped": "add/256"}, cand={"shipped": "add/64"})
    assert (set(result.verdicts), result.code) == ({"same"}, 1)


def test_a_failed_configuration_is_reported_and_not_retried(tmp_path):
    result = gate(tmp_path, times=TIMES | {"add/64": "timed out"})
    assert (result.code, result.worst["message"]) == (3, "timed out")
    assert sum("add/64" in keys for keys in measured(tmp_path)) == 2


def test_binaries_with_nothing_in_common_never_pass(tmp_path):
    result = gate(tmp_path, "--allow-missing", times={"other/64": 5.0})
    assert (result.code, len(measured(tmp_path))) == (3, 2)


def test_a_baseline_that_matches_nothing_is_named(tmp_path, capsys):
    assert gate(tmp_path, "--", "--benchmark_filter=new", times={"new/64": 5.0}).code == 3
    assert "base binary measured nothing" in capsys.readouterr().err


def test_gates_that_run_at_once_both_keep_their_results_and_a_later_one_replaces(tmp_path):
    def keep(files, text):
        files.path("baseline", "gpu.json").write_text(
            json.dumps({"context": {"gate_schedule": text}})
        )
        kept = [json.loads(path.read_text()) for path in (tmp_path / "baseline").iterdir()]
        return sorted(each["context"]["gate_schedule"] for each in kept)

    assert keep(KeptFiles(tmp_path, "0"), "earlier") == ["earlier"]
    os.utime(tmp_path / "baseline/gpu.json", (0, 0))
    first, second = KeptFiles(tmp_path, "1"), KeptFiles(tmp_path, "2")
    assert keep(first, "first") == ["first"]
    assert keep(second, "second") == ["first", "second"]


def test_what_is_unsettled_gets_its_rounds_after_the_time_is_spent(tmp_path, monkeypatch):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", Policy(seconds=1e-9, rounds=6))
    assert gate(tmp_path, base=NOISY, cand=NOISY).worst["processes"] == [6, 6]


@pytest.mark.parametrize("forwarded", [["--processes", "9"], ["--out-dir=x"], ["--devices", "0,1"]])
def test_flags_that_are_the_gates_own_are_refused_before_measuring(tmp_path, forwarded):
    assert (gate(tmp_path, "--", *forwarded).code, measured(tmp_path)) == (2, [])


def test_a_result_file_given_for_a_binary_points_to_compare(tmp_path, capsys):
    (tmp_path / "a.json").write_text("{}")
    assert judge(tmp_path, "gate", tmp_path / "a.json", tmp_path / "absent").code == 2
    assert "use warpgauge compare" in capsys.readouterr().err


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text(r"ab.[]{}()\*+?^$|<, /", min_size=1, max_size=6), min_size=2))
def test_a_filter_matches_its_names_and_no_other(names):
    left_out, *wanted = sorted(names)
    (pattern,) = gate_flags.exact_filters(wanted)
    assert all(re.search(pattern, name) for name in wanted)
    assert not re.search(pattern, left_out)
