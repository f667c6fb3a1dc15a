"""Builds the binary of the working tree, and of a base commit."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgauge.ci.git import git
from warpgauge.errors import ExitCode, WarpgaugeError

# A header's path, the registering macro, or a name in the C++ namespace or among CMake's targets.
_USE_OF_WARPGAUGE = r'[<"]warpgauge/|WARPGAUGE_BENCHMARK|warpgauge::'
# Prose may show how to use warpgauge before anything does.
_NOT_PROSE = tuple(f":(exclude)*.{suffix}" for suffix in ("md", "rst", "adoc"))


class BuildError(WarpgaugeError):
    def __init__(self, message: str) -> None:
        super().__init__(message, ExitCode.BROKEN)


@dataclass(frozen=True)
class Recipe:
    """A shell command, and the binary that it leaves, relative to where it runs."""

    command: str
    binary: Path

    def run(self, directory: Path, side: str) -> Path:
        """Returns where the binary should be, whether or not the command left one."""
        print(f"building the {side}", file=sys.stderr)
        status = subprocess.call(
            ["bash", "-e", "-o", "pipefail", "-c", self.command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
        )
        if status:
            raise BuildError(f"the {side} does not build: the command exited with {status}")
        return (directory / self.binary).absolute()

    def build(self, directory: Path, side: str) -> Path:
        binary = self.run(directory, side)
        if not binary.is_file():
            raise BuildError(f"building the {side} left no {self.binary}")
        return binary

    def build_benchmark(self, directory: Path, side: str) -> Path:
        binary = self.build(directory, side)
        if not _ask(binary, "--version").stdout.startswith(b"warpgauge "):
            raise BuildError(f"the {side}'s {self.binary} does not run as a warpgauge benchmark")
        return binary


def project_in(tree: Path) -> Path:
    """The folder of the work tree `tree` that corresponds to the current directory."""
    return tree / git("rev-parse", "--show-prefix")


def build_base(recipe: Recipe, tree: Path, flags: Sequence[str]) -> Path | None:
    """The binary in the work tree `tree`, or None if that commit has no benchmarks to run yet.

    A base that uses warpgauge and does not build is an error, or the gate would pass unseen.
    """
    directory = project_in(tree)
    if not directory.is_dir():
        return None
    try:
        binary = recipe.build_benchmark(directory, "base")
    except BuildError:
        if _uses_warpgauge(directory):
            raise
        return None
    nothing_matches = _ask(binary, *flags, "--benchmark_list_tests").returncode == ExitCode.BROKEN
    return None if nothing_matches else binary


def _ask(binary: Path, *flags: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(
        [binary, *flags], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )


def _uses_warpgauge(directory: Path) -> bool:
    """Looks in files of every name, since any file can be included or be a template for one."""
    search = ["git", "grep", "--quiet", "--recurse-submodules", "-E", _USE_OF_WARPGAUGE]
    # 1 is "not found". A search that fails must not let the gate pass.
    return subprocess.call([*search, "--", ".", *_NOT_PROSE], cwd=directory) != 1
