"""ci-append against local git repositories."""

import os
import subprocess
import sys

import pytest

import synthetic
from pipeline import ROOT, bare_repository, commit_all, files_on, git
from warpgauge.cli import main


@pytest.fixture
def remote(tmp_path):
    return bare_repository(tmp_path / "a remote")


def result(directory, commit="c0ffee"):
    return synthetic.write_result(directory / "gpu.json", synthetic.rows([10.0]), git_commit=commit)


def test_concurrent_jobs_lose_nothing(remote, tmp_path):
    files = [result(tmp_path / str(index), commit=f"commit{index % 3}") for index in range(8)]
    command = [sys.executable, "-m", "warpgauge", "ci-append", f"--remote={remote}"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    jobs = [subprocess.Popen([*command, file], env=environment) for file in files]
    assert [job.wait() for job in jobs] == [0] * 8
    stored = {git(remote, "show", f"warpgauge-history:{path}") for path in files_on(remote)}
    assert stored == {file.read_text() for file in files}


def test_a_repeated_job_adds_nothing_and_the_checkout_is_untouched(remote, tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    result(checkout / "results")
    head = commit_all(checkout)
    git(checkout, "remote", "add", "origin", "../a remote")
    monkeypatch.chdir(checkout)
    assert main(["ci-append", "results"]) == 0
    assert main(["ci-append", "results", "--clone=../clone"]) == 0
    assert git(remote, "rev-list", "--count", "warpgauge-history") == "1"
    (path,) = files_on(remote)
    assert path.startswith("c0ffee/gpu-")
    assert (tmp_path / "clone" / path).is_file()
    assert git(checkout, "for-each-ref", "--format=%(objectname)") == head


def test_a_commit_field_cannot_choose_the_path(remote, tmp_path):
    assert main(["ci-append", str(result(tmp_path, "../.git")), f"--remote={remote}"]) == 0
    assert files_on(remote)[0].startswith("____git/")


def test_a_refused_push_is_an_error_at_once(remote, tmp_path, capsys):
    hook = remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho >>attempts\necho protected branch >&2\nexit 1\n")
    hook.chmod(0o755)
    assert main(["ci-append", str(result(tmp_path)), f"--remote={remote}"]) == 2
    assert "protected branch" in capsys.readouterr().err
    assert (remote / "attempts").read_text() == "\n"


@pytest.mark.parametrize(
    ("content", "flag", "cause"),
    [
        ('{"context": {', "--branch=history", "truncated"),
        ('{"verdicts": []}', "--branch=history", "no result files"),
        (None, "--branch=a..b", "not a valid branch name"),
        (None, "--clone=.", "is not empty"),
    ],
)
def test_bad_input_pushes_nothing(remote, tmp_path, monkeypatch, capsys, content, flag, cause):
    monkeypatch.chdir(tmp_path)
    file = result(tmp_path)
    file.write_text(content or file.read_text())
    assert main(["ci-append", str(file), f"--remote={remote}", flag]) == 2
    assert cause in capsys.readouterr().err
    assert git(remote, "for-each-ref") == ""
