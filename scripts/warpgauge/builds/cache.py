"""Builds each commit once, in a tree of its own, and keeps it."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from warpgauge import outputs
from warpgauge.builds.git import checked_out_to_keep
from warpgauge.builds.recipes import AnyRecipe, BuildError, project_in, run_build
from warpgauge.drivers.command import Command
from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_atomically
from warpgauge.settings import Settings

_MARK = "# Kept by warpgauge. The folder may be removed at any time between searches.\n*\n"
_MARKING = outputs.Purpose("a folder of builds", outputs.starting(rb"# Kept by warpgauge\."))
# A build from before an upgrade of these would differ from its neighbours by more than its commit.
_COMPILERS = ("nvcc", "hipcc", "c++")
_COMPILER_VARIABLES = ("CUDACXX", "CXX", "CUDA_HOME", "CUDAFLAGS", "CXXFLAGS", "CUDAARCHS")


def digest(*parts: object) -> str:
    """A file name that tells nothing of the parts, which may hold secrets."""
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:12]


def default_folder() -> Path:
    """Outside the checkout, where builds and test runners would find the other trees."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return caches / "warpgauge/bisect" / digest(Path.cwd())


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Marks a new or empty folder as ours, and keeps other processes out of it."""
    mark = folder / ".gitignore"
    if not _MARKING.owns(mark):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise outputs.in_the_way(folder, _MARKING.description)
        _MARKING.write(mark, _MARK)
    with mark.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WarpgaugeError(f"{folder}: another search is using it") from None
        yield


class BuildCache:
    def __init__(self, folder: Path, recipe: AnyRecipe) -> None:
        """`folder` must be `claimed` before anything is built."""
        self._recipe = recipe
        self.folder = folder.absolute() / digest(recipe.command, project_in(Path()), _toolchain())

    def program(self, commit: str, retries: bool = False) -> Command:
        """A commit that did not build is remembered too, unless the caller `retries`."""
        # It holds the failure, or nothing. An interrupted build leaves none.
        outcome = self.folder / f"{commit}.outcome"
        tree, side = self.folder / commit[:12], f"commit {commit[:12]}"
        if not (outcome.exists() and tree.exists()) or (retries and outcome.read_text()):
            outcome.unlink(missing_ok=True)
            write_atomically(outcome, self._build(commit, tree, side))
        if failure := outcome.read_text():
            raise BuildError(failure)
        kept = replace(self._recipe, command="").build_benchmark(project_in(tree), side)
        return kept.also_hiding(Settings.of(self._recipe.command))

    def _build(self, commit: str, tree: Path, side: str) -> str:
        if tree.exists():
            shutil.rmtree(tree)
        with checked_out_to_keep(commit, tree):
            if not project_in(tree).is_dir():
                return f"the {side} has no folder {project_in(Path())}"
            try:
                run_build(self._recipe.command, project_in(tree), side)
            except BuildError as error:
                return str(error)
        return ""


def _toolchain() -> list[object]:
    found = [Path(path).resolve() for path in map(shutil.which, _COMPILERS) if path]
    return [*((each, each.stat().st_mtime) for each in found), *map(os.getenv, _COMPILER_VARIABLES)]
