"""Builds the benchmark of the working tree, and of a base commit."""

import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from warpgauge.builds.git import git
from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.drivers.kind import Kind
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
        run_build(self.command, directory, side)
        return (directory / self.binary).absolute()

    def build(self, directory: Path, side: str) -> Path:
        binary = self.run(directory, side)
        if not binary.is_file():
            raise BuildError(f"building the {side} left no {self.binary}")
        return binary

    def build_benchmark(self, directory: Path, side: str) -> Command:
        """The binary may be a folder of them."""
        binary = self.run(directory, side)
        if not binary.exists():
            raise BuildError(f"building the {side} left no {self.binary}")
        # In its own tree, since it may read a kernel's source or its wisdom from there.
        return Command(str(binary), (str(binary),), directory.absolute(), Settings.of(self.command))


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
        run_build(self.command, directory, side)
        try:
            command = Command.parse(self.benchmark, directory.absolute())
        except WarpgaugeError as error:
            raise BuildError(f"the {side} cannot run {error}") from None
        return replace(command, side=side).also_hiding(Settings.of(self.command))


AnyRecipe = Recipe | CommandRecipe


def run_build(command: str, directory: Path, side: str) -> None:
    if not command:
        return
    print(f"building the {side}", file=sys.stderr)
    script = ["bash", "-e", "-o", "pipefail", "-c", command]
    status = run_aloud(script, directory, Settings.of(command))
    if status:
        raise BuildError(f"the {side} does not build: the command exited with {status}")


def project_in(tree: Path) -> Path:
    """The folder of the work tree `tree` that corresponds to the current directory."""
    return tree / git("rev-parse", "--show-prefix")


def build_base(recipe: AnyRecipe, tree: Path, driving: Driving, kind: Kind) -> Command | None:
    """The benchmark in the work tree `tree`, or None if that commit has no benchmarks to run yet.

    `kind` is the head's. A base that may have them and does not build is an error, or the gate
    would pass unseen. Only of warpgauge's own can the sources show that there are none.
    """
    directory = project_in(tree)
    if not directory.is_dir():
        return None
    if kind is not Kind.WARPGAUGE:
        return recipe.build_benchmark(directory, "base")
    try:
        binary = recipe.build_benchmark(directory, "base")
        _require_benchmark(binary, driving, recipe.name)
    except BuildError:
        if _uses_warpgauge(directory, recipe.use_of_warpgauge):
            raise
        return None
    listing = _ask(binary, *driving.flags, "--benchmark_list_tests")
    return None if listing.returncode == ExitCode.BROKEN else binary


def _require_benchmark(base: Command, driving: Driving, name: str) -> None:
    why = "it is another kind of program"
    if not base.is_folder and driving.kind_of(base) is Kind.WARPGAUGE:
        answer = _ask(base, "--version")
        # A script may print something first.
        if any(line.startswith(b"warpgauge ") for line in answer.stdout.splitlines()):
            return
        said = base.settings.hidden_in(answer.stderr.decode(errors="replace"))
        why = "".join(said.strip().splitlines()[-1:]) or why
    raise BuildError(f"the base's {name} does not run as a warpgauge benchmark: {why}")


def _ask(command: Command, *flags: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(
        [*command.words, *flags],
        cwd=command.directory,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )


def _uses_warpgauge(directory: Path, pattern: str) -> bool:
    """Looks in files of every name, since any file can be included or be a template for one."""
    search = ["git", "grep", "--quiet", "--recurse-submodules", "-E", pattern]
    # 1 is "not found". A search that fails must not let the gate pass.
    return run_aloud([*search, "--", ".", *_NOT_PROSE], directory) != 1
