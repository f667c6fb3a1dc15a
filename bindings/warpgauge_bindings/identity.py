"""What a result file says of a script, in place of a binary's hash and its commit."""

import hashlib
import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from warpgauge_bindings import _native

# Kernels' sources, which a script may read or import only when a benchmark runs.
_SOURCES = [f":/*.{suffix}" for suffix in ("py", "cu", "cuh", "cpp", "h", "hpp", "ptx")]
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
# A driver names a file for each program.
_FIRST_MODULES = "WARPGAUGE_FIRST_MODULES"


def script_path() -> Path | None:
    """None in a notebook, and for code from -c or standard input."""
    path = Path(getattr(sys.modules["__main__"], "__file__", ""))
    return path if path.is_file() else None


def describe_script(folder: Path | None = None) -> None:
    """Tells the harness what is being measured. `folder` lies in its repository."""
    script = script_path()
    folder = folder or (script.resolve().parent if script else Path.cwd())
    described = _git(folder, "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*")
    commit = os.environ.get("WARPGAUGE_GIT_COMMIT") or described.decode().strip() or "unknown"
    digest = hashlib.sha256(described.strip().removesuffix(b"-dirty"))
    digest.update(_git(folder, "diff", "--no-ext-diff", "--no-textconv", "HEAD", "--", *_SOURCES))
    digest.update(json.dumps(_as_at_first(dict(_marks_of_files()))).encode())
    if script is None:
        digest.update(os.urandom(8))  # No file shows what was typed.
    files = [str(script.resolve()) if script else "", *own_sources()]
    path, *sources = (os.fsencode(each).decode(errors="replace") for each in files)
    _native.set_interpreter(sys.executable, digest.hexdigest()[:16], commit, path, sources)


def _marks_of_files() -> Iterator[tuple[str, str]]:
    """Installed modules count by their size, since a framework has so many."""
    for name, file in _imported_files():
        with suppress(OSError):
            if is_installed(file):
                yield file, f"{name} {Path(file).stat().st_size}"
            else:
                yield file, hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _as_at_first(marks: dict[str, str]) -> list[str]:
    """Of a program that a driver runs many times, the files of the first process count.

    What a compiler imports depends on its cache, and that is no change of the program.
    """
    first = marks
    if kept := os.environ.get(_FIRST_MODULES):
        try:
            first = json.loads(Path(kept).read_text())
        except (FileNotFoundError, ValueError):  # Its other ranks may be writing it too.
            Path(kept).write_text(json.dumps(marks))
    return [marks.get(file, mark) for file, mark in first.items()]


def own_sources() -> list[str]:
    """The files of the imported modules that are neither installed nor warpgauge's."""
    return [
        os.path.realpath(file)
        for name, file in _imported_files()
        if name.partition(".")[0] not in ("warpgauge", "warpgauge_bindings")
        and not is_installed(file)
        and Path(file).is_file()
    ]


def _imported_files() -> Iterator[tuple[str, str]]:
    for name, module in sorted(sys.modules.copy().items()):
        with suppress(AttributeError):
            # Not getattr, which would make a lazy module load.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                yield name, file


def is_installed(file: str) -> bool:
    return any(part in file for part in ("/site-packages/", "/dist-packages/", _STANDARD_LIBRARY))


def _git(folder: Path, *words: str) -> bytes:
    """Nothing outside a repository, or without git."""
    try:
        return subprocess.run(["git", *words], cwd=folder, capture_output=True).stdout
    except OSError:
        return b""
