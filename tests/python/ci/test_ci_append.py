"""ci-append against local git repositories."""

import gzip
import subprocess
import sys

import pytest

import synthetic
from pipeline import ROOT, bare_repository, commit_all, files_on, git, released_history_branch
from warpgauge.ci import history_branch
from warpgauge.cli import main
from warpgauge.formats.reading import read_runs


@pytest.fixture
def remote(tmp_path):
    return bare_repository(tmp_path / "a remote")


def result(directory, commit="c0ffee"):
    return synthetic.write_result(directory / "gpu.json", synthetic.rows([10.0]), git_commit=commit)


def test_concurrent_jobs_lose_nothing(remote, tmp_path):
    files = [result(tmp_path / str(index), commit=f"commit{index % 3}") for index in range(8)]
    command = [sys.executable, "-m", "warpgauge", "ci-append", f"--remote={remote}"]
    jobs = [subprocess.Popen([*command, file]) for file in files]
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


def test_a_branch_written_by_version_0_1_is_added_to_unchanged(tmp_path):
    remote = released_history_branch(tmp_path / "remote")
    released = git(remote, "rev-parse", "warpgauge-history")
    stored = tmp_path / "gpu.json"
    stored.write_text(git(remote, "show", f"{released}:{files_on(remote)[0]}"))
    files = [stored, result(tmp_path / "same commit", "commit1"), result(tmp_path / "new")]
    flags = [f"--remote={remote}", f"--clone={tmp_path / 'clone'}"]
    assert main(["ci-append", *map(str, files), *flags]) == 0
    assert git(remote, "rev-parse", "warpgauge-history^") == released
    changes = git(remote, "diff", "--name-status", released, "warpgauge-history").splitlines()
    assert [line.partition("-")[0] for line in changes] == ["A\tc0ffee/gpu", "A\tcommit1/gpu"]
    assert len(list((tmp_path / "clone").glob("*/*.json"))) == 5
    git(remote, "fsck", "--strict")


def objects_transferred(remote, runs, file, monkeypatch):
    """Counted in the headers of the packs that an append to a history of `runs` receives."""
    append_runs(remote, runs)
    monkeypatch.setenv("GIT_TRACE_PACKFILE", str(remote / "received"))
    assert main(["ci-append", str(file), f"--remote={remote}"]) == 0
    monkeypatch.delenv("GIT_TRACE_PACKFILE")
    assert len(files_on(remote)) == runs + 1
    packs = (remote / "received").read_bytes().split(b"PACK\0\0\0\2")[1:]
    return sum(int.from_bytes(pack[:4], "big") for pack in packs)


def append_runs(remote, runs):
    stream = "".join(
        "commit refs/heads/warpgauge-history\ncommitter test <test@localhost> 0 +0000\ndata 0\n"
        f"M 100644 inline commit{run}/gpu [{run}].json\ndata <<END\n{run}\nEND\n"
        for run in range(runs)
    )
    subprocess.run(
        ["git", "-C", remote, "fast-import", "--quiet"], input=stream.encode(), check=True
    )


def test_an_append_downloads_as_few_objects_from_a_long_history(tmp_path, monkeypatch):
    file = result(tmp_path, "commit1")
    short, long = (
        objects_transferred(bare_repository(tmp_path / str(runs)), runs, file, monkeypatch)
        for runs in (3, 300)
    )
    assert 0 < long == short < 10


@pytest.mark.parametrize(("last", "old_runs"), [(1, []), (3, [8, 9]), (11, range(10))])
def test_a_clone_of_the_last_runs_downloads_no_others(remote, tmp_path, last, old_runs):
    append_runs(remote, 10)
    clone = tmp_path / "clone"
    flags = [f"--remote={remote}", f"--clone={clone}", f"--last={last}"]
    assert main(["ci-append", str(result(tmp_path)), *flags]) == 0
    folders = sorted(file.parent.name for file in clone.glob("*/*.json"))
    assert folders == ["c0ffee", *(f"commit{run}" for run in old_runs)]
    kinds = git(clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
    assert kinds.count("blob") == len(folders)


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
        (None, "--last=5", "needs --clone"),
    ],
)
def test_bad_input_pushes_nothing(remote, tmp_path, monkeypatch, capsys, content, flag, cause):
    monkeypatch.chdir(tmp_path)
    file = result(tmp_path)
    file.write_text(content or file.read_text())
    assert main(["ci-append", str(file), f"--remote={remote}", flag]) == 2
    assert cause in capsys.readouterr().err
    assert git(remote, "for-each-ref") == ""


def test_a_large_file_is_stored_packed_and_whole(remote, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(history_branch, "_MAX_PLAIN_BYTES", 1_000_000)
    file, clone = ROOT / "reports/baseline/nvidia-h200.json", tmp_path / "clone"
    assert main(["ci-append", str(file), f"--remote={remote}", f"--clone={clone}"]) == 0
    (stored,) = clone.glob("*/*.json.gz")
    assert gzip.decompress(stored.read_bytes()) == file.read_bytes()
    (run,) = read_runs(stored)
    assert stored.stat().st_size / len(run.configurations) * 10_000 < 20e6
    assert main(["history", str(clone), f"--out={tmp_path / 'trends'}"]) == 0
    assert "1 run" in capsys.readouterr().out


def test_a_file_that_was_stored_unpacked_is_not_added_again(remote, tmp_path, monkeypatch):
    command = ["ci-append", str(result(tmp_path)), f"--remote={remote}"]
    assert main(command) == 0
    monkeypatch.setattr(history_branch, "_MAX_PLAIN_BYTES", 0)
    assert main(command) == 0
    assert len(files_on(remote)) == 1
