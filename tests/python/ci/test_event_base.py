"""Which commit `--github-base` gates against, in checkouts as actions/checkout makes them."""

import json

import pytest

from pipeline import commit_all, git
from warpgauge.ci.event_base import base_of_event
from warpgauge.errors import WarpgaugeError


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A pull request whose head is itself a merge, GitHub's merge of it, and a rebased copy."""
    path = tmp_path_factory.mktemp("origin")
    commits = {"fork point": commit_all(path, "fork point"), "main": commit_all(path, "main")}

    def add(name, *parents):
        options = [word for parent in parents for word in ("-p", commits[parent])]
        commits[name] = git(path, "commit-tree", *options, "-m", name, "HEAD^{tree}")
        git(path, "branch", name, commits[name])

    add("first", "fork point")
    add("side", "fork point")
    add("head", "first", "side")
    add("merge", "main", "head")
    add("rebased1", "main")
    add("rebased2", "rebased1")
    return path, commits


@pytest.fixture
def base(origin, tmp_path, monkeypatch):
    path, commits = origin

    def find(event, checked_out, depth, event_commit="merge"):
        shallow = [f"--depth={depth}"] if depth else []
        git(tmp_path, "clone", "--quiet", *shallow, "-b", checked_out, path.as_uri(), "checkout")
        payload = {
            "pull_request": {"head": {"sha": commits["head"]}, "base": {"sha": commits["main"]}},
            "merge_group": {"base_sha": commits["main"]},
        }
        (tmp_path / "event.json").write_text(json.dumps(payload))
        monkeypatch.chdir(tmp_path / "checkout")
        monkeypatch.setenv("GITHUB_EVENT_NAME", event)
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
        monkeypatch.setenv("GITHUB_SHA", commits[event_commit])
        monkeypatch.setenv("GITHUB_REF", "refs/pull/7/merge")
        found = base_of_event()
        return found and next(name for name, commit in commits.items() if commit == found)

    return find


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (("pull_request", "merge", 2), "main"),
        (("pull_request", "merge", 2, "first"), "main"),  # GitHub has merged again since the event.
        (("pull_request", "head", 0), "fork point"),
        (("merge_group", "merge", 2), "main"),
        (("merge_group", "rebased2", 0), "main"),
        (("push", "merge", 2), None),
    ],
)
def test_the_base_is_found(base, job, expected):
    assert base(*job) == expected


@pytest.mark.parametrize(
    ("job", "remedy"),
    [
        (("pull_request", "merge", 1), "fetch-depth: 2"),
        (("pull_request", "head", 2), "not the pull request's merge commit"),
        (("pull_request", "first", 2), "not the pull request's merge commit"),
        (("merge_group", "rebased2", 2), "fetch-depth: 0"),
    ],
)
def test_a_checkout_that_lacks_the_base_is_refused(base, job, remedy):
    with pytest.raises(WarpgaugeError, match=remedy):
        base(*job)
