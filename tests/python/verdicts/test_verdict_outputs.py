"""What `warpgauge compare` prints and writes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import warpgauge
from judged import compare, judge
from synthetic import curve, failed_rows, noisy, rows, write_result
from warpgauge import markdown


def test_the_worst_comes_first(tmp_path, capsys):
    baseline = curve({32: 40, 64: 40, 128: 40, 256: 40, 512: 40})
    candidate = curve({32: 40, 64: 30, 128: 44, 256: 60}) + failed_rows(tuning={"block": 512})
    result = compare(tmp_path, baseline, candidate, "--markdown", tmp_path / "pr.md")
    assert result.verdicts == ["failed", "regression", "regression", "improvement", "same"]
    for text in capsys.readouterr().out, (tmp_path / "pr.md").read_text():
        positions = [text.index(f"n:1000/block:{block}") for block in (512, 256, 128, 64, 32)]
        assert positions == sorted(positions)
        assert "an illegal memory access" in text
        assert "Smallest detectable slowdown" in text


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
    environment = {"PYTHONPATH": str(Path(warpgauge.__file__).parents[1])}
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
    environment = os.environ | {"PYTHONPATH": str(Path(warpgauge.__file__).parents[1])}
    command = [sys.executable, "-m", "warpgauge", "compare", path, tmp_path / candidate]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert subprocess.call(command, stdout=pipe, stderr=pipe, env=environment) == code


def test_an_output_behind_a_loop_of_links_is_a_usage_error(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert compare(tmp_path, rows([4]), rows([4]), "--markdown", tmp_path / "loop/a.md").code == 2


def test_a_shipped_best_configuration_takes_one_row(tmp_path, capsys):
    sides = (curve({64: 90, 256: time_us}, shipped=256) for time_us in (40, 44))
    result = compare(tmp_path, *sides)
    printed = capsys.readouterr().out
    assert (printed.count("scale/n:1000 "), len(result.document["curves"])) == (1, 2)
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
