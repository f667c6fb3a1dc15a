"""Gates and records a real Google Benchmark program, with no GPU."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from judged import judge
from pipeline import commit_all
from warpgauge.cli import main
from warpgauge.drivers.executables import Executable


def gate(tmp_path, program, settings, *flags):
    return judge(tmp_path, "gate", program, f"{settings} {program}", *flags)


def folder_of(program, name, *paths):
    for path in (Path(name, each) for each in paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(program, path)
    return name


def test_a_slowdown_is_found_and_the_kind_is_named(tmp_path, google_benchmark, capsys):
    result = gate(tmp_path, google_benchmark, "SUM_US=55", "--all")
    assert (result.code, result.verdicts) == (1, ["regression", "same", "same"])
    assert [each["workload"] for each in result.curves("best")] == ["add"]
    said = capsys.readouterr()
    assert "as a Google Benchmark program" in said.err
    assert "unknown cards" not in said.out
    again = re.search(r"  warpgauge (gate .*)", said.out)[1].replace("=...", "=55")
    assert judge(tmp_path, *shlex.split(again)).verdicts == ["regression"]


def test_a_slowdown_in_some_repetitions_does_not_hide_behind_the_fastest(
    tmp_path, google_benchmark
):
    worst = gate(tmp_path, google_benchmark, "EVERY_OTHER_US=50").worst
    assert (worst["name"], worst["verdict"]) == ("sum/manual_time", "regression")
    assert worst["change"] == pytest.approx(0, abs=1e-6)


def test_a_program_without_cuda_is_not_filed_under_a_card(tmp_path, google_benchmark, fake_card):
    assert gate(tmp_path, google_benchmark, "").code == 0
    assert Path("warpgauge-gate/candidate/cpu.json").exists()
    assert fake_card.read_text() == "0\n"


def test_flags_select_after_the_dashes_or_within_the_command(tmp_path, google_benchmark):
    assert len(gate(tmp_path, google_benchmark, "", "--", "--benchmark_filter=add").verdicts) == 2
    command = f"{google_benchmark} --benchmark_filter=sum"
    assert len(judge(tmp_path, "gate", command, command).verdicts) == 1


@pytest.mark.parametrize(
    ("settings", "flags", "code", "cause"),
    [
        ("SUM_US=0", [], 3, "wrong sum"),
        ("CRASH=1", [], 3, "killed by signal 6"),
        ("", ["--", "--benchmark_filter=nothing"], 3, "no benchmark matches"),
        ("", ["--", "--no-such-flag"], 3, "unrecognized command-line flag"),
        ("", ["--", "--benchmark_out=x.json"], 2, "--out-dir"),
        ("", ["--range", "step"], 2, "--as command"),
    ],
)
def test_what_goes_wrong_is_named(tmp_path, google_benchmark, capsys, settings, flags, code, cause):
    assert gate(tmp_path, google_benchmark, settings, *flags).code == code
    assert cause in "".join(capsys.readouterr())


def test_a_folder_is_gated_as_one_and_nothing_else_in_it_runs(tmp_path, google_benchmark, capsys):
    old = folder_of(google_benchmark, "old", "a/bench", "b/bench", "gone")
    new = folder_of(google_benchmark, "new", "a/bench", "b/bench")
    shutil.copy(shutil.which("false"), "new/tool")
    Path("new/script").write_text("#!/bin/sh\ntouch ran\n")
    Path("new/script").chmod(0o755)
    result = judge(tmp_path, "gate", old, new, "--", "--benchmark_filter=sum")
    assert {each["name"]: each["verdict"] for each in result.document["verdicts"]} == {
        "gone/sum/manual_time": "missing",
        "a/bench/sum/manual_time": "same",
        "b/bench/sum/manual_time": "same",
    }
    assert not Path("ran").exists()
    assert "warpgauge gate old new" in capsys.readouterr().out


def test_sides_of_two_kinds_are_refused(tmp_path, google_benchmark, capsys):
    assert judge(tmp_path, "gate", google_benchmark, "true").code == 2
    assert "and true is a plain command; --as" in capsys.readouterr().err


def test_what_record_writes_serves_the_other_commands(tmp_path, google_benchmark):
    head = commit_all(tmp_path)
    for name, time in (("old", 50), ("new", 60)):
        words = ["env", f"SUM_US={time}", str(google_benchmark)]
        assert main(["record", "--out-dir", name, "--processes", "3", "--", *words]) == 0
    document = json.loads(Path("new/cpu.json").read_text())
    assert (document["context"]["git_commit"], document["context"]["processes"]) == (head, 3)
    assert "SUM_US" not in json.dumps(document)
    assert judge(tmp_path, "compare", "old", "new").verdicts == ["regression", "same", "same"]
    assert main(["report", "new", "--out", "report"]) == 0
    subprocess.run([google_benchmark, "--benchmark_min_time=0.001", "--benchmark_out=own.json"])
    assert judge(tmp_path, "compare", "own.json", "old").code == 2  # Another method.


def test_record_replaces_no_other_file_and_fails_with_the_program(google_benchmark):
    assert main(["record", "--out-dir=a", "--", "env", "SUM_US=0", str(google_benchmark)]) == 3
    Path("a/cpu.json").write_text("mine")
    assert main(["record", "--out-dir=a", "--", str(google_benchmark)]) == 2
    assert Path("a/cpu.json").read_text() == "mine"


def test_ci_measure_gates_it_and_a_base_that_does_not_build_is_no_pass(tmp_path, google_benchmark):
    Path(".gitignore").write_text("warpgauge-ci\n")
    commit_all(tmp_path)
    for time in (50, 60):
        Path("bench.sh").write_text(f'#!/bin/sh\nSUM_US={time} exec {google_benchmark} "$@"\n')
        Path("bench.sh").chmod(0o755)
        commit_all(tmp_path)
    job = ["ci-measure", "--binary=bench.sh", "--build=true"]
    assert [main([*job, *base]) for base in ([], ["--base=HEAD^"], ["--base=HEAD^^"])] == [0, 1, 3]


def test_workloads_are_spread_over_the_cards(tmp_path, google_benchmark, fake_card, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setattr(Executable, "uses_cuda", True)
    result = gate(tmp_path, google_benchmark, "SUM_US=55", "--devices=0,1")
    assert (result.code, result.verdicts) == (1, ["regression", "same", "same"])
    files = sorted(Path("warpgauge-gate/baseline").iterdir())
    found = [{row["benchmark"] for row in json.loads(f.read_text())["benchmarks"]} for f in files]
    assert found == [{"add"}, {"sum"}]
