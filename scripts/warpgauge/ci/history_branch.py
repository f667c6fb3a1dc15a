"""Adds result files to a git branch, losing none when several jobs do so at once.

The branch holds `<commit>/<name>-<hash>.json`, or `.json.gz` where the file is large. Adding to it
downloads no stored result: only the newest commit, the list of folders, and the list of files in
each folder that is added to.
"""

import gzip
import hashlib
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from warpgauge.builds.git import GitError, git
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.reading import read_content
from warpgauge.history.sources import date_of
from warpgauge.model.run import Run

# A push is retried only after another job's went through, so this many jobs can always finish.
_MAX_ATTEMPTS = 100
# GitHub refuses a file of 100 MB. Smaller ones stay text, which people and `git grep` can read.
_MAX_PLAIN_BYTES = 5_000_000
_SETTINGS = {
    "user.name": "warpgauge",
    "user.email": "warpgauge@localhost",
    "commit.gpgsign": "false",
    # Without it a push downloads every folder's list of files, to learn what the remote has.
    "pack.useSparse": "true",
}

# Folder -> the name of a file in it -> the content.
Entries = dict[str, dict[str, bytes]]
# A name in a folder -> its mode, type and object id, as `git ls-tree` prints them.
_Listing = dict[str, str]


def entries_for(runs: Iterable[Run]) -> Entries:
    """A file's name depends on its content, so runs never collide."""
    entries: Entries = defaultdict(dict)
    for run in runs:
        date_of(run)  # One file without a date would stop every later `warpgauge history`.
        content = run.path.read_bytes()
        commit = _plain(str(run.context.get("git_commit") or "unknown"))
        digest = hashlib.sha256(content).hexdigest()[:12]
        suffix = ".json.gz" if run.path.suffix.lower() == ".gz" else ".json"
        if suffix == ".json" and len(content) > _MAX_PLAIN_BYTES:
            suffix, content = ".json.gz", gzip.compress(read_content(run.path), 6, mtime=0)
        entries[commit][f"{_plain(run.path.stem)}-{digest}{suffix}"] = content
    return entries


@dataclass(frozen=True)
class HistoryBranch:
    url: str
    ref: str

    @classmethod
    def at(cls, remote: str, branch: str) -> "HistoryBranch":
        ref = f"refs/heads/{branch}"
        try:
            git("check-ref-format", ref)
        except GitError as error:
            raise WarpgaugeError(f"{branch!r} is not a valid branch name") from error
        url = git("ls-remote", "--get-url", "--", remote)
        return cls(str(Path(url).resolve()) if Path(url).exists() else url, ref)

    def append(self, entries: Entries) -> int:
        """Returns how many of the files were new."""
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
            scratch = Path(directory)
            self._prepare(scratch)
            tip = self._tip(scratch)
            for _ in range(_MAX_ATTEMPTS):
                if tip:
                    tip = self._fetch_tip(scratch, "--filter=tree:0", "--depth=1")
                commit, added = _commit(entries, tip, scratch)
                try:
                    if added:
                        refspec = f"{commit}:{self.ref}"
                        git("push", "--quiet", "--no-thin", "origin", refspec, cwd=scratch)
                    return added
                except GitError:
                    # The winner finishes, and the losers spread out.
                    time.sleep(random.uniform(0.2, 1))
                    earlier, tip = tip, self._tip(scratch)
                    if tip == earlier:
                        raise
        raise WarpgaugeError(f"{self.ref} kept moving: gave up after {_MAX_ATTEMPTS} attempts")

    def check_out(self, directory: Path, last: int | None) -> None:
        """Downloads the files that the `last` newest appends added, or else all of them."""
        self._prepare(directory)
        if last is None:
            git(
                "reset", "--quiet", "--hard", self._fetch_tip(directory, "--depth=1"), cwd=directory
            )
            return
        tip = self._fetch_tip(directory, "--filter=blob:none", f"--depth={last + 1}")
        commits = git("rev-list", "--first-parent", tip, cwd=directory).split()
        if len(commits) > last:
            new_files = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM"]
            paths = git(*new_files, commits[last], tip, cwd=directory).split("\0")[:-1]
            # One anchored pattern for each file, with git's wildcards escaped.
            patterns = "".join(
                "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path) + "\n" for path in paths
            )
            (directory / ".git/info").mkdir(exist_ok=True)
            (directory / ".git/info/sparse-checkout").write_text(patterns, errors="surrogateescape")
            git("config", "core.sparseCheckout", "true", cwd=directory)
        git("reset", "--quiet", "--hard", tip, cwd=directory)

    def _prepare(self, directory: Path) -> None:
        git("init", "--quiet", "--", directory)
        settings = _SETTINGS | {"remote.origin.url": self.url}
        if self.url.startswith(("/", "file://")):
            # Hosting services leave objects out on request; a plain repository must be told to.
            settings["remote.origin.uploadpack"] = "git -c uploadpack.allowFilter=true upload-pack"
        for name, value in settings.items():
            git("config", "--", name, value, cwd=directory)

    def _tip(self, repository: Path) -> str:
        """Empty while the branch does not exist."""
        return git("ls-remote", "origin", self.ref, cwd=repository).partition("\t")[0]

    def _fetch_tip(self, repository: Path, *options: str) -> str:
        git("fetch", "--quiet", "--no-tags", *options, "origin", self.ref, cwd=repository)
        return git("rev-parse", "FETCH_HEAD", cwd=repository)


def _commit(entries: Entries, parent: str, repository: Path) -> tuple[str, int]:
    """A commit on `parent`, if any, that adds the entries; and how many of them were new."""
    top: _Listing = {}
    if parent:
        top = _listing(git("cat-file", "commit", parent, cwd=repository).split()[1], repository)
    added, changed = 0, []
    for folder, files in sorted(entries.items()):
        listing = _listing(top[folder].split()[2], repository) if folder in top else {}
        # Packed or not, it is the same run.
        if new := [name for name in files if not {name, name.removesuffix(".gz")} & listing.keys()]:
            for name in new:
                blob = git("hash-object", "-w", "--stdin", cwd=repository, stdin=files[name])
                listing[name] = f"100644 blob {blob}"
            top[folder] = f"040000 tree {_write_listing(listing, repository)}"
            added += len(new)
            changed.append(folder)
    if not added:
        return parent, 0
    options = [
        "-m",
        f"Record the results of {', '.join(changed)}",
        *(["-p", parent] * bool(parent)),
    ]
    return git("commit-tree", *options, _write_listing(top, repository), cwd=repository), added


def _listing(tree: str, repository: Path) -> _Listing:
    # Asked for by name: left to itself, git would download every folder below this one too.
    fetch = ["fetch", "--quiet", "--no-tags", "--filter=tree:0", "origin", tree]
    git(*fetch, cwd=repository, settings={"fetch.negotiationAlgorithm": "noop"})
    lines = git("ls-tree", "-z", tree, cwd=repository).split("\0")[:-1]
    return {name: entry for entry, name in (line.split("\t", 1) for line in lines)}


def _write_listing(listing: _Listing, repository: Path) -> str:
    text = "".join(f"{entry}\t{name}\0" for name, entry in listing.items())
    stdin = text.encode(errors="surrogateescape")
    return git("mktree", "-z", "--missing", cwd=repository, stdin=stdin)


def _plain(text: str) -> str:
    return re.sub(r"[^0-9A-Za-z_-]", "_", text)[:80]
