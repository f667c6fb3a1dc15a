"""The `warpgauge bisect` command that finds the commit behind a step."""

import re
import shlex
from pathlib import Path

from warpgauge.history.sources import Source

# Not a dirty tree's, which git cannot bring back.
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


def bisect_command(before: Source, after: Source) -> str | None:
    """None unless the runs are of two commits."""
    commits = [each.commit or "" for each in (before, after)]
    if commits[0] == commits[1] or not all(map(_COMMIT.fullmatch, commits)):
        return None
    program = str(_within_tree(Path(after.executable or "/PROGRAM")))
    what = (
        ["--command", shlex.join(["python", program])] if after.is_script else ["--binary", program]
    )
    return shlex.join(["warpgauge", "bisect", *(each[:12] for each in commits), *what])


def _within_tree(program: Path) -> Path:
    """The user must complete a path that was another machine's."""
    if program.is_relative_to(Path.cwd()):
        return program.relative_to(Path.cwd())
    return Path("PATH/TO", program.name) if program.is_absolute() else program
