"""Finds code that both sides take from one place, in which no change can show."""

from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from warpgauge.judge.findings import Comparison
from warpgauge.settings import Settings
from warpgauge.text import some_of

_REMEDIES = {
    "import": "a PYTHONPATH or an environment of its own",
    "load": "its own copy, and an LD_LIBRARY_PATH or a run path that finds it",
}


class Loaded(NamedTuple):
    # The program's.
    folder: Path
    # Its modules or libraries that no installer put there.
    files: Set[str]
    verb: str = "import"


def note_shared(comparison: Comparison, old: Loaded, new: Loaded, settings: Settings) -> None:
    folders = [old.folder, new.folder]
    shared = sorted(old.files & new.files)
    if not shared or folders[0] == folders[1]:
        return
    trees = list(map(_checkout, folders))
    trees = folders if trees[0] == trees[1] else trees
    # A file in just one side's tree is the project's, and the other side should have its own.
    own = [file for file in shared if sum(map(Path(file).is_relative_to, trees)) == 1]
    names = some_of([Path(file).name for file in own or shared])
    comparison.caveats.append(settings.hidden_in(f"both sides {new.verb} the same {names}"))
    (comparison.problems if own else comparison.notes).append(
        settings.hidden_in(
            f"Both sides {new.verb} the same {some_of(own or shared)}, so no change there was "
            f"compared. If it is the project's, give each side {_REMEDIES[new.verb]}."
        )
    )


def _checkout(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
