"""A command replaces only what warpgauge wrote for that purpose, and never an input."""

import json
import os
from pathlib import Path

import pytest
from PIL import Image

import fake_binary
import synthetic
from warpgauge import outputs
from warpgauge.cli import main

COMPARE = "compare results/a.json results/a.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic.write_result(Path("results/a.json"), synthetic.curve({64: 9, 128: 5}))
    fake_binary.install(tmp_path / "bench", {"scale/256": 100.0})


def run(command):
    return main(command.split())


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(command, capsys, cause):
    before = snapshot()
    assert run(command) == 2
    assert cause in capsys.readouterr().err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{COMPARE} --json mine", "mine"),
        (f"{COMPARE} --markdown mine", "mine"),
        ("gate bench bench --json mine", "mine"),
        ("gate bench bench --out-dir out", "out/baseline/gpu.json"),
        ("gate bench bench --out-dir out", "out/previous/candidate/gpu.json"),
        ("diff bench bench --json mine", "mine"),
        ("diff bench bench --markdown mine", "mine"),
        ("report results --out out", "out/index.html"),
        ("history results --out out", "out/index.html"),
        ("history results --out out --json mine", "mine"),
        ("scorecard analyze --dir out", "out/scorecard.md"),
        ("ci-measure --binary bench --out out", "out/summary.md"),
        ("ci-diff --binary bench --out out", "out/diff.json"),
    ],
)
def test_another_file_in_an_outputs_place_is_left_alone(capsys, command, name):
    synthetic.write_result(Path(name), synthetic.rows([1]))
    assert_refused(command, capsys, f"{name}: warpgauge did not write it")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    "command",
    [
        "compare results input --json output",
        f"{COMPARE} --config input --json output",
        "gate bench input --json output",
        "diff input bench --json output",
    ],
)
def test_an_input_is_never_an_output_even_if_it_looks_like_one(capsys, command, link):
    assert run(f"{COMPARE} --json input") == 0
    link("input", "output")
    assert_refused(command, capsys, "cannot replace the input")


def test_wisdom_does_not_add_to_its_results(capsys):
    Path("scale.wisdom").symlink_to("results/a.json")
    assert_refused("wisdom results --out .", capsys, "cannot replace the input")


@pytest.mark.parametrize(
    "command",
    [
        f"{COMPARE} --json x --markdown results/../x",
        "history results --out x --json x/index.html",
        "ci-measure --binary bench --out x --json x/summary.md",
    ],
)
def test_two_outputs_cannot_share_a_file(capsys, command):
    assert_refused(command, capsys, "two outputs")


def test_an_empty_file_and_an_earlier_output_are_replaced():
    Path("results/v.json").touch(0o600)
    assert run(f"{COMPARE} --json results/v.json") == 0
    assert Path("results/v.json").stat().st_mode & 0o777 == 0o600
    assert run("compare results results --json results/v.json") == 0
    assert json.loads(Path("results/v.json").read_text())["exit_code"] == 0


def test_a_failed_diff_leaves_no_earlier_output():
    Path("c.md").write_text("### warpgauge diff: 1 same\n")
    Path("d.json").write_text('{"kernels": [], "device_functions": [], "notes": []}')
    assert run("diff bench absent --markdown c.md --json d.json") == 2
    assert not Path("c.md").exists() and not Path("d.json").exists()


def test_a_jobs_summary_is_added_to(monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(Path("summary").absolute()))
    for _ in range(2):
        assert run(f"{COMPARE} --markdown summary") == 0
    assert Path("summary").read_text().count("### warpgauge: ") == 2


def test_a_report_and_a_history_replace_only_their_own_kind(capsys):
    commands = {"report": "history", "history": "report"}
    for command, other in commands.items():
        assert [run(f"{command} results --out {command}") for _ in range(2)] == [0, 0]
        assert_refused(f"{other} results --out {command}", capsys, "index.html")
    plot = next(Path("report").glob("*.png"))
    Image.new("RGB", (1, 1)).save(plot)
    assert_refused("report results --out report", capsys, plot.name)


def test_a_plot_is_known_by_its_signature_or_by_the_page_that_embeds_it(monkeypatch):
    assert run("report results --out signed") == 0
    monkeypatch.setattr("warpgauge.show.report.png.PLOT_SOFTWARE", "")
    assert run("report results --out unsigned") == 0
    signed, unsigned = (next(Path(each).glob("*.png")) for each in ("signed", "unsigned"))
    assert outputs.PLOT.owns(unsigned)
    for plot in (signed, unsigned):
        plot.with_name("index.html").unlink()
    assert outputs.PLOT.owns(signed) and not outputs.PLOT.owns(unsigned)
