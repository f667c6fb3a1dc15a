"""The whole pull-request path on a GPU: the actions' steps, on two real commits of the consumer."""

import json
import shutil

from programs import skip_unless_required

import github_mock
from pipeline import Runner, commit_all, files_on, git

COALESCED = "y[i] = a * x[i];"
# Still right: n is a power of two, so an odd stride visits every element once.
SCATTERED = "y[i * 33 % n] = a * x[i * 33 % n];"


def context_in(directory):
    (file,) = directory.glob("*.json")
    return json.loads(file.read_text())["context"]


def test_a_slower_commit_reaches_the_comment_and_the_history(consumer, prefix, tmp_path):
    base = commit_all(consumer, "Add the kernel and its benchmark")
    kernel = consumer / "scale.cu"
    assert COALESCED in kernel.read_text()
    kernel.write_text(kernel.read_text().replace(COALESCED, SCATTERED))
    head = commit_all(consumer, "Scatter the accesses")
    # What GitHub checks out for a pull request: its merge into the base.
    head = git(consumer, "commit-tree", "-p", base, "-p", head, "-m", "Merge", "HEAD^{tree}")
    git(consumer, "reset", "--quiet", head)
    checkout = tmp_path / "checkout"
    git(tmp_path, "clone", "--quiet", "--depth=2", consumer.as_uri(), checkout)
    runner = Runner(tmp_path, CMAKE_PREFIX_PATH=str(prefix))

    event = {
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_REF": "refs/pull/1/merge",
        "GITHUB_SHA": head,
    }
    inputs = {"binary": "build/bench", "base": "auto"}
    status = runner.measure(checkout, variables=event, arguments="--budget=15", **inputs)
    if status == 4:
        assert "no usable GPU" in runner.summary.read_text()
        skip_unless_required("no GPU: both commits were built, and nothing was measured")
    assert status == 1
    assert context_in(runner.out / "baseline")["git_commit"] == base
    assert context_in(runner.out / "candidate")["git_commit"] == head
    verdicts = json.loads((runner.out / "verdicts.json").read_text())["verdicts"]
    assert {each["verdict"] for each in verdicts} == {"regression"}
    assert "Regression" in (runner.out / "report/index.html").read_text()
    assert "warpgauge: Regression" in runner.summary.read_text()
    shutil.copytree(runner.out, tmp_path / "pull request")

    with github_mock.serving() as github:
        github.open_pull_request(1, head)
        assert runner.comment(github, head, "failure") == 0
        assert runner.comment(github, head, "failure") == 0
    (comment,) = github.comments
    assert "`scale/n:4194304/block:256" in comment["body"]
    print(comment["body"])

    # The push to main, once the pull request is merged all the same.
    assert runner.measure(checkout, variables={"GITHUB_EVENT_NAME": "push"}, **inputs) == 0
    assert runner.append() == 0
    (stored,) = files_on(runner.remote)
    assert stored.startswith(f"{head}/")
    print(f"The pull request's results and report are in {tmp_path / 'pull request'}")
