"""Builds the benchmark of the working tree, and of a base commit."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from warpgauge.builds.git import git
from warpgauge.drivers.command import Command
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.log import run_aloud
from warpgauge.settings import Settings, without_values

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
    use_of_warpgauge: ClassVar[str] = _USE_OF_WARPGAUGE

    @property
    def name(self) -> str:
        return str(self.binary)

    def run(self, directory: Path, side: str) -> Path:
        """Returns where the binary should be, whether or not the command left one."""
        _build(self.command, directory, side)
        return (directory / self.binary).absolute()

    def build(self, directory: Path, side: str) -> Path:
        binary = self.run(directory, side)
        if not binary.is_file():
            raise BuildError(f"building the {side} left no {self.binary}")
        return binary

    def build_benchmark(self, directory: Path, side: str) -> Command:
        binary = str(self.build(directory, side))
        if not _is_benchmark(_ask(Command(binary, (binary,)), "--version")):
            raise BuildError(f"the {side}'s {self.binary} does not run as a warpgauge benchmark")
        return Command(binary, (binary,), settings=Settings.of(self.command))


@dataclass(frozen=True)
class CommandRecipe:
    """A shell command that may be empty, and the command that runs the benchmark."""

    command: str
    benchmark: str
    use_of_warpgauge: ClassVar[str] = _USE_OF_WARPGAUGE + "|(import|from) warpgauge"

    @property
    def name(self) -> str:
        return without_values(self.benchmark)

    def build_benchmark(self, directory: Path, side: str) -> Command:
        if self.command:
            _build(self.command, directory, side)
        try:
            command = Command.parse(self.benchmark, directory.absolute())
        except WarpgaugeError as error:
            raise BuildError(f"the {side} cannot run {error}") from None
        command = command.also_hiding(Settings.of(self.command))
        if not _is_benchmark(answer := _ask(command, "--version")):
            said = command.settings.hidden_in(answer.stderr.decode(errors="replace"))
            why = "".join(said.strip().splitlines()[-1:])
            raise BuildError(
                f"the {side}'s {self.name} does not run as a warpgauge benchmark: "
                + (why or "it must call warpgauge.main()")
            )
        return command


AnyRecipe = Recipe | CommandRecipe


def _build(command: str, directory: Path, side: str) -> None:
    print(f"building the {side}", file=sys.stderr)
    script = ["bash", "-e", "-o", "pipefail", "-c", command]
    status = run_aloud(script, directory, Settings.of(command))
    if status:
        raise BuildError(f"the {side} does not build: the command exited with {status}")


def project_in(tree: Path) -> Path:
    """The folder of the work tree `tree` that corresponds to the current directory."""
    return tree / git("rev-parse", "--show-prefix")


def build_base(recipe: AnyRecipe, tree: Path, flags: Sequence[str]) -> Command | None:
    """The benchmark in the work tree `tree`, or None if that commit has no benchmarks to run yet.

    A base that uses warpgauge and does not build is an error, or the gate would pass unseen.
    """
    directory = project_in(tree)
    if not directory.is_dir():
        return None
    try:
        binary = recipe.build_benchmark(directory, "base")
    except BuildError:
        if _uses_warpgauge(directory, recipe.use_of_warpgauge):
            raise
        return None
    nothing_matches = _ask(binary, *flags, "--benchmark_list_tests").returncode == ExitCode.BROKEN
    return None if nothing_matches else binary


def _ask(command: Command, *flags: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(
        [*command.words, *flags],
        cwd=command.directory,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )


def _is_benchmark(version: "subprocess.CompletedProcess[bytes]") -> bool:
    """A script may print something first."""
    return any(line.startswith(b"warpgauge ") for line in version.stdout.splitlines())


def _uses_warpgauge(directory: Path, pattern: str) -> bool:
    """Looks in files of every name, since any file can be included or be a template for one."""
    search = ["git", "grep", "--quiet", "--recurse-submodules", "-E", pattern]
    # 1 is "not found". A search that fails must not let the gate pass.
    return run_aloud([*search, "--", ".", *_NOT_PROSE], directory) != 1
