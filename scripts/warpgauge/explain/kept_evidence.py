"""The cubins and the profiler's reports that a gate leaves for the user's own tools.

Neither kind of file can bear our mark. Each is named after its content, which shows it is ours.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from warpgauge import outputs
from warpgauge.gate.kept_files import SIDES
from warpgauge.settings import Settings

FOLDER = "evidence"


def _name_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


_EVIDENCE = outputs.Purpose(
    "a gate's evidence", lambda file: file.stem == _name_of(file.read_bytes())
)


def clear_evidence(out_dir: Path, inputs: outputs.Inputs) -> None:
    folders = [out_dir / FOLDER / side for side in SIDES]
    earlier = [file for each in folders for file in each.glob("*") if not file.is_symlink()]
    outputs.clear([(file, _EVIDENCE) for file in earlier if _EVIDENCE.owns(file)], inputs)
    for folder in (*folders, out_dir / FOLDER):
        with suppress(OSError):
            folder.rmdir()


def keep_evidence(
    out_dir: Path, side: str, files: Iterable[Path], settings: Settings
) -> list[Path]:
    """Returns the copies. A file that holds the value of a setting gets none."""
    kept = []
    for file in files:
        content = file.read_bytes()
        text = content.decode(errors="surrogateescape")
        if settings.hidden_in(text) == text:
            kept.append(out_dir / FOLDER / side / f"{_name_of(content)}{file.suffix}")
            _EVIDENCE.write(kept[-1], content)
    return kept
