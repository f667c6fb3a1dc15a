"""Finds the commit that a GitHub Actions job should gate against, from the event that began it."""

import json
import os
from pathlib import Path

from warpgauge.builds.git import GitError, MissingCommitError, git, resolve_commit
from warpgauge.errors import WarpgaugeError


def base_of_event() -> str | None:
    """The base of a pull request or of a merge queue's entry. Other events have none."""
    event = os.environ.get("GITHUB_EVENT_NAME")
    if not event:
        raise WarpgaugeError("--github-base needs GITHUB_EVENT_NAME, which GitHub Actions sets")
    if event == "pull_request":
        return _base_of_pull_request()
    if event == "merge_group":
        base = _event_field("merge_group", "base_sha")
        try:
            return resolve_commit(base)
        except MissingCommitError as error:
            raise WarpgaugeError(
                f"the checkout does not reach {base[:12]}, the base of this merge queue entry: "
                "give actions/checkout `fetch-depth: 0` for merge_group events"
            ) from error
    return None


def _base_of_pull_request() -> str:
    """The first parent is the base only on the merge commit that GitHub makes for the event.

    On the pull request's own head it is the previous commit of the pull request, and a gate
    against that would miss a slowdown in any earlier one.
    """
    head = resolve_commit("HEAD")
    parents = _parents(head)
    merge_ref = os.environ.get("GITHUB_REF", "").startswith("refs/pull/")
    is_event_merge = merge_ref and head == os.environ.get("GITHUB_SHA")
    if len(parents) == 2 and (
        is_event_merge or parents[1] == _event_field("pull_request", "head", "sha")
    ):
        return resolve_commit(parents[0])
    try:
        return git("merge-base", "--", head, _event_field("pull_request", "base", "sha"))
    except GitError as error:
        raise WarpgaugeError(
            f"{head[:12]} is not the pull request's merge commit, and the checkout does not reach "
            "the base branch: remove `ref:` from actions/checkout, or give it `fetch-depth: 0`"
        ) from error


def _parents(commit: str) -> list[str]:
    """Read from the commit itself, because a shallow clone hides the parents that it lacks."""
    header = git("cat-file", "commit", commit).partition("\n\n")[0]
    return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]


def _event_field(*keys: str) -> str:
    file = Path(os.environ.get("GITHUB_EVENT_PATH", ""))
    try:
        value = json.loads(file.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise WarpgaugeError(f"GITHUB_EVENT_PATH ({file}): has no {'.'.join(keys)}") from error
    return str(value)
