"""Runs git, and checks a revision out beside the working tree."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from warpgauge.errors import WarpgaugeError


class GitError(WarpgaugeError):
    pass


class MissingCommitError(WarpgaugeError):
    pass


def git(
    *arguments: str | Path,
    cwd: Path | None = None,
    stdin: bytes = b"",
    settings: Mapping[str, str] | None = None,
) -> str:
    """Returns the standard output, without its last newline."""
    options = [
        word for name, value in (settings or {}).items() for word in ("-c", f"{name}={value}")
    ]
    result = subprocess.run(
        ["git", *options, *arguments], cwd=cwd, input=stdin, capture_output=True, check=False
    )
    if result.returncode:
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(result.stderr).strip()}")
    return os.fsdecode(result.stdout).removesuffix("\n")


def resolve_commit(revision: str) -> str:
    git("rev-parse", "--git-dir")  # Says so when this is no repository.
    try:
        return git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise MissingCommitError(
            f"{revision} is not a commit here; a shallow clone must reach it (for a pull "
            "request, give actions/checkout `fetch-depth: 2`)"
        ) from error


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    """A temporary work tree of `commit`, which yields its top directory."""
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
        tree = Path(directory, "base")
        git("worktree", "add", "--detach", tree, commit)
        try:
            yield tree
        finally:
            git("worktree", "remove", "--force", tree)


@contextmanager
def checked_out_to_keep(commit: str, tree: Path) -> Iterator[None]:
    """`tree` is a work tree within the block. Then its files stay, and git forgets it."""
    # Forced, since a killed process leaves its tree registered.
    git("worktree", "add", "--force", "--detach", tree, commit)
    try:
        yield
    finally:
        with tempfile.TemporaryDirectory(dir=tree.parent) as shelter:
            files = tree.rename(Path(shelter, "tree"))
            git("worktree", "remove", "--force", tree)
            files.rename(tree)
