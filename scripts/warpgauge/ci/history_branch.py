"""Adds result files to a git branch, losing none when several jobs do so at once."""

import hashlib
import random
import re
import time
from pathlib import Path

from warpgauge.ci.git import GitError, git
from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_atomically
from warpgauge.results import read_runs

# A push is retried only after another job's went through, so this many jobs can always finish.
_MAX_ATTEMPTS = 100
_AS_WARPGAUGE = {"user.name": "warpgauge", "user.email": "warpgauge@localhost"}


def entries_for(results: list[Path]) -> dict[str, bytes]:
    """Path in the branch -> content. The path depends on the content, so runs never collide."""
    entries = {}
    for file in results:
        if runs := read_runs(file):
            if "date" not in runs[0].context:
                raise WarpgaugeError(f"{file}: has no context.date, which a history needs")
            content = file.read_bytes()
            commit = _plain(str(runs[0].context.get("git_commit") or "unknown"))
            digest = hashlib.sha256(content).hexdigest()[:12]
            entries[f"{commit}/{_plain(file.stem)}-{digest}.json"] = content
    return entries


def append(entries: dict[str, bytes], remote: str, branch: str, clone: Path) -> int:
    """Works in the new directory `clone`, which ends up holding the branch. Counts what is new."""
    ref = f"refs/heads/{branch}"
    try:
        git("check-ref-format", ref)
    except GitError as error:
        raise WarpgaugeError(f"{branch!r} is not a valid branch name") from error
    url = git("ls-remote", "--get-url", "--", remote)
    url = str(Path(url).resolve()) if Path(url).exists() else url
    if clone.exists() and any(clone.iterdir()):
        raise WarpgaugeError(f"{clone}: is not empty")
    git("init", "--quiet", "--", clone)
    for setting in (_AS_WARPGAUGE | {"commit.gpgsign": "false"}).items():
        git("config", *setting, cwd=clone)

    tip = _tip(url, ref, clone)
    for _ in range(_MAX_ATTEMPTS):
        if tip:
            git("fetch", "--quiet", "--depth=1", "--", url, ref, cwd=clone)
            git("reset", "--quiet", "--hard", "FETCH_HEAD", cwd=clone)
            tip = git("rev-parse", "HEAD", cwd=clone)
        added = _commit(entries, clone)
        try:
            if added:
                git("push", "--quiet", "--", url, f"HEAD:{ref}", cwd=clone)
            return added
        except GitError:
            time.sleep(random.uniform(0.2, 1))  # The winner finishes, and the losers spread out.
            earlier, tip = tip, _tip(url, ref, clone)
            if tip == earlier:
                raise
    raise WarpgaugeError(f"{branch} kept moving: gave up after {_MAX_ATTEMPTS} attempts")


def _tip(url: str, ref: str, clone: Path) -> str:
    """Empty while the branch does not exist."""
    return git("ls-remote", "--", url, ref, cwd=clone).partition("\t")[0]


def _commit(entries: dict[str, bytes], clone: Path) -> int:
    new = [path for path in entries if not (clone / path).exists()]
    for path in new:
        write_atomically(clone / path, entries[path])
    if new:
        git("add", "--force", "--", *new, cwd=clone)
        commits = ", ".join(sorted({path.partition("/")[0] for path in new}))
        git("commit", "--quiet", "--message", f"Record the results of {commits}", cwd=clone)
    return len(new)


def _plain(text: str) -> str:
    return re.sub(r"[^0-9A-Za-z_-]", "_", text)[:80]
