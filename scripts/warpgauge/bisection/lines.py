"""What is searched: a line of commits, or a list of commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from warpgauge.builds.cache import BuildCache
from warpgauge.builds.git import GitError, git, resolve_commit
from warpgauge.drivers.command import Command
from warpgauge.errors import WarpgaugeError
from warpgauge.settings import NO_SETTINGS


@dataclass(frozen=True)
class Version:
    # A commit's full hash, or a command's place in its list, from 1.
    id: str | int
    # A commit's subject, or a command without the values of its settings.
    title: str

    @property
    def label(self) -> str:
        return self.id[:12] if isinstance(self.id, str) else f"command {self.id}"


class Line(Protocol):
    # From the good one to the bad one.
    versions: list[Version]

    def program(self, version: Version) -> Command:
        """Raises BuildError."""

    def merged_by(self, before: Version, after: Version) -> list[Version]:
        """The branch that `after` merges into `before`, from where it forked. Empty if none."""


class Commits:
    def __init__(self, good: str, bad: str, builds: BuildCache) -> None:
        self._builds = builds
        self.versions = _between(resolve_commit(good), resolve_commit(bad))
        if not self.versions:
            raise WarpgaugeError(
                f"{good} must be an ancestor of {bad}, and another commit. For two branches, "
                "start from their `git merge-base`; a shallow clone needs `git fetch --unshallow`"
            )

    def program(self, version: Version) -> Command:
        # Without the ends there is no search, so their user will have mended what they lacked.
        is_end = version in (self.versions[0], self.versions[-1])
        return self._builds.program(str(version.id), retries=is_end)

    def merged_by(self, before: Version, after: Version) -> list[Version]:
        others = set(git("rev-parse", f"{after.id}^@").split()) - {before.id}
        if len(others) != 1:
            return []
        (tip,) = others
        try:
            return _between(git("merge-base", str(before.id), tip), tip)
        except GitError:
            return []  # The histories are unrelated.


def _between(good: str, bad: str) -> list[Version]:
    """Follows first parents where they lead to `good`. Empty unless `bad` descends from it."""
    log = ("rev-list", "--format=%P%x00%s")
    listed = git(*log, "--ancestry-path", f"{good}..{bad}", "--")
    if not listed:
        return []
    # Each commit has two lines: `commit HASH`, and the format.
    lines = f"{listed}\n{git(*log, '--max-count=1', good, '--')}".split("\n")
    commits = {
        head.split()[1]: rest.split("\0", 1)
        for head, rest in zip(lines[::2], lines[1::2], strict=True)
    }
    path = [bad]
    while path[-1] != good:
        path.append(next(each for each in commits[path[-1]][0].split() if each in commits))
    return [Version(commit, commits[commit][1]) for commit in reversed(path)]


class Commands:
    def __init__(self, texts: Sequence[str]) -> None:
        parsed, settings = list(map(Command.parse, texts)), NO_SETTINGS
        for command in parsed:
            settings |= command.settings
        self._programs = {
            Version(place, command.name): command.also_hiding(settings)
            for place, command in enumerate(parsed, 1)
        }
        self.versions = list(self._programs)

    def program(self, version: Version) -> Command:
        return self._programs[version]

    def merged_by(self, before: Version, after: Version) -> list[Version]:
        return []
