"""Atomic writing: a reader sees the old file or the new one, never a part."""

import json
import os
from pathlib import Path

from warpgauge.errors import WarpgaugeError

# /dev/stdout may lead to a log file, which must be added to and not replaced.
_STREAM_DIRECTORIES = (Path("/dev"), Path("/dev/fd"))
_HEAD_BYTES = 100


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces `path`, creating its directory. Text is written as UTF-8."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.parent / f".{target.name}.{os.getpid()}.tmp"
        try:
            temporary.write_bytes(data)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot write: {error.strerror}") from error


def write_json(path: Path, document: object, *, indent: int | None = 2) -> None:
    """Writes strict JSON atomically. Without `indent` it is several times faster."""
    write_atomically(path, json.dumps(document, indent=indent, allow_nan=False) + "\n")


def remove_if_it_starts_with(path: Path, start: str) -> None:
    """Removes an earlier output, and nothing else that was named by mistake. Spaces are ignored."""
    try:
        if _is_stream(path) or not path.is_file():
            return
        with path.open("rb") as stream:
            head = b"".join(stream.read(_HEAD_BYTES).split())
        if head.startswith(b"".join(start.encode().split())):
            path.resolve().unlink()
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot replace: {error.strerror}") from error


def _is_stream(path: Path) -> bool:
    return path.parent in _STREAM_DIRECTORIES or path.is_fifo()
