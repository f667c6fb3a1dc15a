"""Finds code that both sides take from one place, in which no change can show."""

import re
from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import detect
from warpgauge.drivers.executables import Executable, digest_of, opened_libraries
from warpgauge.judge.findings import Comparison
from warpgauge.judge.notes import withdraw_same_binary
from warpgauge.settings import Settings
from warpgauge.text import some_of

_REMEDIES = {
    "import": "a PYTHONPATH or an environment of its own",
    "load": "its own copy, and an LD_LIBRARY_PATH or a run path that finds it",
}
# Triton and torch.compile keep what they generate under a hash of it, so sharing it hides nothing.
_NAMED_BY_HASH = re.compile(r"/[A-Za-z2-7]{52}[./]")


class Loaded(NamedTuple):
    # The program's.
    folder: Path
    # Its modules or libraries that no installer put there.
    files: Set[str]
    # If it is compiled. The files are then its libraries of kernels.
    program: Path | None = None

    @classmethod
    def by(cls, executable: Executable) -> "Loaded":
        program = executable.path.resolve()
        return cls(program.parent, set(map(str, executable.libraries_with_kernels)), program)


def note_shared_libraries(
    comparison: Comparison, old: Executable | None, new: Executable | None, settings: Settings
) -> None:
    if old and new:
        note_shared(comparison, Loaded.by(old), Loaded.by(new), settings)


def note_opened_libraries(
    comparison: Comparison, commands: Sequence[Command], folders: Sequence[Path]
) -> None:
    """Of two compiled programs, which have listed in `folders` what they loaded."""
    sides = []
    for command, folder in zip(commands, folders, strict=True):
        if command.is_folder or not (executable := detect(command).executable):
            return
        opened = set(map(str, opened_libraries(executable, folder)))
        sides.append(Loaded.by(executable)._replace(files=opened))
    old, new = sides
    note_shared(comparison, old, new, commands[1].settings)
    if len({frozenset(digest_of(Path(file)) for file in each.files) for each in sides}) > 1:
        withdraw_same_binary(comparison)


def note_shared(comparison: Comparison, old: Loaded, new: Loaded, settings: Settings) -> None:
    shared = sorted(file for file in old.files & new.files if not _NAMED_BY_HASH.search(file))
    # One program, or the scripts of one folder, are compared for their flags or settings.
    if not shared or (old.program or old.folder) == (new.program or new.folder):
        return
    own = [file for file in shared if _is_of_one_build(Path(file), old, new)]
    verb = "load" if new.program else "import"
    names = some_of([Path(file).name for file in own or shared])
    comparison.caveats.append(settings.hidden_in(f"both sides {verb} the same {names}"))
    (comparison.problems if own else comparison.notes).append(
        settings.hidden_in(
            f"Both sides {verb} the same {some_of(own or shared)}, so no change there was "
            f"compared. If it is the project's, give each side {_REMEDIES[verb]}."
        )
    )


def _is_of_one_build(file: Path, *sides: Loaded) -> bool:
    """Then the other side should have its own. A dependency lies apart, and was there first."""
    folders = {each.folder for each in sides}
    trees = set(map(_checkout, folders))
    trees = folders if len(trees) < len(folders) else trees
    return sum(map(file.is_relative_to, trees)) == 1 or any(
        each.program and each.program.stat().st_mtime < file.stat().st_mtime for each in sides
    )


def _checkout(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
