"""What `warpgauge compare` prints and writes."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import foreign
from judged import compare, judge
from synthetic import curve, document, failed_rows, noisy, rows, write_json, write_result
from warpgauge import markdown
from warpgauge.commands import compare as compare_command


def test_the_worst_comes_first(tmp_path, capsys):
    baseline = curve({32: 40, 64: 40, 128: 40, 256: 40, 512: 40})
    candidate = curve({32: 40, 64: 30, 128: 44, 256: 60}) + failed_rows(tuning={"block": 512})
    result = compare(tmp_path, baseline, candidate, "--markdown", tmp_path / "pr.md")
    assert result.verdicts == ["failed", "regression", "regression", "improvement", "same"]
    for text in capsys.readouterr().out, (tmp_path / "pr.md").read_text():
        positions = [text.index(f"n:1000/block:{block}") for block in (512, 256, 128, 64, 32)]
        assert positions == sorted(positions)
        assert "an illegal memory access" in text
        assert "The threshold is 1%." in text


def test_a_large_comparison_fits_a_pull_request_comment(tmp_path):
    def suite(slowdown):
        return [
            row
            for i in range(400)
            for row in curve({64: 40 * slowdown ** (i % 2), 128: 90}, benchmark=f"{i}" + "é" * 300)
        ]

    compare(tmp_path, suite(1), suite(1.5), "--markdown", tmp_path / "pr.md")
    comment = (tmp_path / "pr.md").read_bytes()
    assert len(comment) < 60_000
    assert b"200 regression, 600 same" in comment
    assert b" more." in comment


def test_users_text_stays_text(tmp_path, capsys):
    name = "[red]a|`b`<i>"
    candidate = rows(noisy(4)) + failed_rows("@team <b>x</b>\n\x1b[2J[/]", benchmark=name)
    compare(tmp_path, rows(noisy(4)), candidate, "--markdown", tmp_path / "pr.md")
    printed, comment = capsys.readouterr().out, (tmp_path / "pr.md").read_text()
    assert name in printed
    assert "\x1b" not in printed
    assert r"`` [red]a\|`b`<i>/n:1000/block:256 ``" in comment
    assert r"@&#8203;team \<b\>x\</b\> \[2J\[/\]" in comment


def test_links_are_not_made_from_messages():
    assert markdown.escape("http://a #1") == "http:&#8203;//a #&#8203;1"


def test_an_unwritable_output_is_a_usage_error(tmp_path, capsys):
    assert compare(tmp_path, rows([4]), rows([4]), "--markdown", tmp_path).code == 2
    assert f"{tmp_path}: cannot write" in capsys.readouterr().err


def test_the_module_runs_on_an_ascii_terminal_and_adds_to_its_log(tmp_path):
    path = write_result(tmp_path / "a.json", rows(noisy(40)))
    environment = {"PYTHONPATH": os.environ["PYTHONPATH"]}
    command = [sys.executable, "-m", "warpgauge", "compare", path, path, "--json", "/dev/stdout"]
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        environment = os.environ | environment | {"PYTHONIOENCODING": "ascii"}
        subprocess.run(command, stdout=stream, env=environment, check=True)
    assert log.read_text().startswith('earlier\n{"exit_code": 0')
    assert log.read_text().endswith("Passed: 1 same\n")


@pytest.mark.parametrize(("candidate", "code"), [("a.json", 0), ("absent.json", 2)])
def test_a_closed_pipe_leaves_the_exit_code_alone(tmp_path, candidate, code):
    path = write_result(tmp_path / "a.json", rows(noisy(40)))
    command = [sys.executable, "-m", "warpgauge", "compare", path, tmp_path / candidate]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert subprocess.call(command, stdout=pipe, stderr=pipe) == code


def test_an_output_behind_a_loop_of_links_is_a_usage_error(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert compare(tmp_path, rows([4]), rows([4]), "--markdown", tmp_path / "loop/a.md").code == 2


def test_a_shipped_best_configuration_takes_one_row(tmp_path, capsys):
    sides = (curve({64: 90, 256: time_us}, shipped=256) for time_us in (40, 44))
    result = compare(tmp_path, *sides)
    printed = capsys.readouterr().out
    assert (printed.count("scale/n:1000  "), len(result.document["curves"])) == (1, 2)
    assert "shipped and best block:256" in printed


def test_a_pass_says_why_it_counts_a_failure(tmp_path):
    side = rows(noisy(40)) + failed_rows(tuning={"block": 64})
    summary = compare(tmp_path, side, side).document["summary"]
    assert summary == "Passed: 1 failed (not gated), 1 same"


def test_shards_of_different_runs_are_named_as_the_cause(tmp_path, capsys):
    for index in (1, 2):
        shard = {"index": index, "count": 2, "plan": f"plan {index}"}
        write_result(tmp_path / "shards" / f"{index}.json", curve({index: 40}), shard=shard)
    assert judge(tmp_path, "compare", tmp_path / "shards", tmp_path / "shards").code == 3
    assert "mixes shards of different runs" in capsys.readouterr().out


def suite(factor, benchmarks=20, **arguments):
    times = {64: 90 * factor, 128: 50 * factor, 256: 40 * factor}
    return [
        row
        for index in range(benchmarks)
        for row in curve(times, shipped=256, benchmark=f"kernel_{index}", **arguments)
    ]


@pytest.mark.parametrize("factor", [1, 0.5])
def test_a_pass_takes_at_most_thirty_lines_and_a_flag_shows_every_row(tmp_path, capsys, factor):
    warnings = [f"warning {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    sides = suite(1), document(suite(factor, registers=32), warnings=warnings)
    assert compare(tmp_path, *sides).code == 0
    assert len(capsys.readouterr().out.splitlines()) <= 30
    compare(tmp_path, *sides, "--all")
    printed = capsys.readouterr().out
    assert (printed.count("/n:1000/block:"), printed.count("run warned")) == (60, 26)


def test_a_failure_starts_with_what_to_look_at_and_how_to_measure_it_again(tmp_path, capsys):
    name = "it's (a+b)"
    baseline = suite(1) + curve({64: 9, 640: 9}, benchmark=name)
    candidate = document(suite(1) + curve({64: 10, 640: 9}, benchmark=name), executable="my bench")
    compare(tmp_path, baseline, candidate, "--markdown", tmp_path / "pr.md")
    first, _, command, *_ = capsys.readouterr().out.splitlines()
    assert first.startswith(f"Look first at {name}/n:1000/block:64: regression, +1")
    executable, flag = shlex.split(command)
    names = {row["name"] for row in baseline}
    selected = set(filter(re.compile(flag.removeprefix("--benchmark_filter=")).search, names))
    assert (executable, selected) == ("my bench", {f"{name}/n:1000/block:64/manual_time"})
    assert f"\n\n  {command}\n\n" in (tmp_path / "pr.md").read_text()


def test_the_command_repeats_how_it_was_measured(tmp_path, capsys):
    sides = (
        document(rows(noisy(time_us), timer="graph", cache="hot"), cache="hot", sustained_seconds=2)
        for time_us in (40, 50)
    )
    compare(tmp_path, *sides)
    command = capsys.readouterr().out.splitlines()[2]
    assert "warpgauge_bench --cache hot --sustained 2 --timer graph " in command


def test_the_command_runs_one_program_and_uses_its_own_names(tmp_path, capsys):
    for program, slowed_s in (("scan", 2e-4), ("sort", 3e-4)):
        for side, seconds in (("base", 1e-4), ("cand", slowed_s)):
            content = foreign.nvbench({0: "A"}, [foreign.nvbench_state(0, 64, seconds)], program)
            write_json(tmp_path / side / f"{program}.json", content)
    judge(tmp_path, "compare", tmp_path / "base", tmp_path / "cand")
    assert capsys.readouterr().out.splitlines()[1:3] == [
        "To measure the worst of what fails again:",
        "  sort --benchmark copy",
    ]


def test_what_all_rows_share_is_said_once(tmp_path, capsys):
    candidate = document(suite(1.2, 2), gpu_uuid="GPU-another")
    compare(tmp_path, suite(1, 2), candidate, "--markdown", tmp_path / "pr.md")
    for text in capsys.readouterr().out, (tmp_path / "pr.md").read_text():
        assert (text.count("GPU-another"), text.count("detectable")) == (1, 0)


def test_warnings_are_grouped(tmp_path):
    for index in range(1, 4):
        warnings = [f"throttled in {index} of 10 rounds", f"the clock was {1500 + index} MHz"]
        write_result(tmp_path / "runs" / f"{index}.json", rows(noisy(40)), warnings=warnings)
    notes = judge(tmp_path, "compare", tmp_path / "runs", tmp_path / "runs").document["notes"]
    assert [note for note in notes if "candidate run warned" in note] == [
        "The candidate run warned: throttled in 6 of 30 rounds",
        "The candidate run warned: the clock was 1501 MHz (and 2 more like it)",
    ]


def test_a_best_time_of_two_configurations_names_both(tmp_path, capsys):
    compare(tmp_path, curve({128: 44, 256: 40}), curve({128: 44, 256: 60}))
    assert "best block:256 → block:128, which are two different" in capsys.readouterr().out


def test_long_names_and_wide_characters_line_up_on_a_narrow_terminal(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    side = rows(noisy(4), "行列") + rows(noisy(4), "x" * 150)
    compare(tmp_path, side, side)
    _, wide, long, *_ = capsys.readouterr().out.splitlines()
    assert "x" * 150 in long
    assert wide.index("µs") + 2 == long.index("µs")


def test_a_comparison_that_fails_leaves_no_earlier_output_and_removes_nothing_else(tmp_path):
    path = write_result(tmp_path / "a.json", rows(noisy(40)))
    outputs = ["--json", tmp_path / "v.json", "--markdown", tmp_path / "pr.md"]
    for command in ("compare", "gate"):
        assert judge(tmp_path, "compare", path, path, *outputs).code == 0
        assert judge(tmp_path, command, path, tmp_path / "absent", *outputs).code == 2
        assert list(tmp_path.glob("*.*")) == [path]
    assert judge(tmp_path, "compare", path, tmp_path / "absent", "--json", path).code == 2
    assert path.exists()


@pytest.mark.parametrize(
    ("error", "message"), [(MemoryError, "out of memory"), (KeyError, "unexpected error")]
)
def test_no_error_exits_as_a_regression(tmp_path, capsys, monkeypatch, error, message):
    def fail(*_):
        raise error

    monkeypatch.setattr(compare_command, "load_sides", fail)
    assert compare(tmp_path, rows([4]), rows([4])).code == 2
    printed = capsys.readouterr().err
    assert message in printed
    assert ("Traceback" in printed) == (error is KeyError)


@pytest.mark.parametrize("errors_too", [False, True])
def test_a_full_disk_is_named_and_never_exits_as_a_regression(tmp_path, errors_too):
    path = write_result(tmp_path / "a.json", rows(noisy(40)))
    command = [sys.executable, "-m", "warpgauge", "compare", path, path]
    with Path("/dev/full").open("w") as full:
        errors = full if errors_too else subprocess.PIPE
        done = subprocess.run(command, stdout=full, stderr=errors, text=True)
    assert done.returncode == 2
    assert errors_too or "cannot write the output: No space left" in done.stderr


def test_a_tight_memory_limit_is_named_and_never_exits_as_a_regression(tmp_path):
    path = write_result(tmp_path / "a.json", rows(noisy(40)))
    command = ["prlimit", f"--as={100 << 20}", sys.executable, "-m", "warpgauge", "compare"]
    done = subprocess.run([*command, path, path], capture_output=True, text=True)
    assert (done.returncode, "out of memory" in done.stderr) == (2, True)
