"""ci-merge and the shard and merge actions, on the real runner with made-up times."""

import json
import shutil

import pytest

import gated_program
import github_mock
from pipeline import Runner, files_on
from warpgauge.cli import main

TIMES = {"a/64": 10, "a/128": 8, "b/64": 20, "c/64": 30}


@pytest.fixture(scope="module")
def passing_shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    programs = [gated_program.install(folder / side, TIMES) for side in ("old", "new")]
    for number in (1, 2):
        out = folder / f"shards/shard-{number}"
        flags = [f"--out-dir={out}", f"--json={out}/verdicts.json", "--", f"--shard={number}/2"]
        assert main(["gate", *programs, *flags]) == 0
    return folder / "shards"


@pytest.fixture
def shards(passing_shards, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(passing_shards, tmp_path / "shards")


def merge(shards, *flags):
    status = main(["ci-merge", "shards", *flags])
    return status, (shards.parent / "warpgauge-ci/summary.md").read_text().replace("\\", "")


def test_the_actions_give_one_verdict_one_comment_and_a_history(tmp_path):
    gated_program.install(tmp_path / "old", TIMES)
    gated_program.install(tmp_path / "new", TIMES | {"b/64": 24})
    runner = Runner(tmp_path)
    inputs = {"baseline": "./old", "candidate": "./new", "shards": "2"}
    statuses = [
        runner.shard(tmp_path, shard=number, arguments=arguments, **inputs)
        for number, arguments in (("1", "--no-counters"), ("2", "--no-counters\n--\n"))
    ]
    assert sorted(statuses) == [0, 1]
    assert not runner.summary.exists()
    file = runner.temp / f"warpgauge-shards/gpu/shard-{statuses.index(1) + 1}/verdicts.json"
    own = json.loads(file.read_text())
    own["verdicts"][0]["causes"] = [{"what": "spills", "baseline": "0", "candidate": "8"}]
    file.write_text(json.dumps(own))
    assert runner.merge() == 1
    assert "Likeliest cause: spills 0 → 8" in runner.summary.read_text()
    assert "1 regression, 3 same" in runner.summary.read_text()
    assert "Regression" in (runner.out / "report/index.html").read_text()
    with github_mock.serving() as github:
        github.open_pull_request(7, "c0ffee")
        assert runner.comment(github, "c0ffee", "failure") == 0
    (comment,) = github.comments
    assert comment["body"].count("### warpgauge: ") == 1
    assert runner.append() == 0
    assert len(files_on(runner.remote)) == 2


def test_a_pass_does_not_outlive_a_lost_shard(shards):
    status, summary = merge(shards)
    assert (status, summary.splitlines()[0]) == (0, "### warpgauge: Passed: 4 same")
    shutil.rmtree(shards / "shard-2")
    status, summary = merge(shards)
    assert status == 3
    assert "lacks shard 2 of 2" in summary
    shutil.rmtree(shards)
    status, summary = merge(shards)
    assert status == 3
    assert "no shard left results" in summary


@pytest.mark.parametrize(
    ("own", "said"),
    [
        (None, "shard-2 stopped before it had a verdict"),
        ({"exit_code": 3, "problems": ["One library."]}, "In shard-2: One library."),
        ({"exit_code": 1, "summary": "Regression"}, "shard-2 did not pass by itself (Regression)"),
    ],
)
def test_a_shard_that_did_not_pass_is_no_pass_whatever_its_results(shards, own, said):
    file = shards / "shard-2/verdicts.json"
    if own:
        file.write_text(json.dumps(json.loads(file.read_text()) | own))
    else:
        file.unlink()
    status, summary = merge(shards)
    assert status == 3
    assert said in summary
    assert "Passed" not in (shards.parent / "warpgauge-ci/report/index.html").read_text()[:4096]


def test_one_shard_twice_is_refused(shards):
    shutil.copytree(shards / "shard-1", shards / "again")
    status, summary = merge(shards)
    assert status == 2
    assert "are not two shards" in summary


def test_the_output_cannot_replace_a_shard(shards):
    before = {path: path.read_bytes() for path in shards.rglob("*.json")}
    assert main(["ci-merge", "shards", "--out=shards/shard-1"]) == 2
    assert {path: path.read_bytes() for path in shards.rglob("*.json")} == before
