"""Atomic writing: a reader sees the old file or the new one, never a part.

Whether a path may be written at all is for outputs.py to say.
"""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.log import defused

# /dev/stdout may lead to a log file, which must be added to and not replaced.
_STREAM_DIRECTORIES = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))

Content = str | bytes | Iterator[str]


def write_atomically(path: Path, content: Content) -> None:
    """Replaces `path`, creating its directory, or adds to a stream. Text is written as UTF-8."""
    pieces = (
        each.encode(errors="backslashreplace") if isinstance(each, str) else each
        for each in ([content] if isinstance(content, str | bytes) else content)
    )
    try:
        if is_stream(path):
            with path.open("ab") as stream:
                stream.write(defused(b"".join(pieces)))
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.parent / f".warpgauge-{uuid.uuid4().hex}.tmp"
        try:
            with temporary.open("wb") as stream:
                stream.writelines(pieces)
            if target.is_file():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot write: {error.strerror}") from error


def write_json(path: Path, document: object, *, indent: int | None = 2) -> None:
    write_atomically(path, json_text(document, indent=indent))


def json_text(document: object, *, indent: int | None = 2) -> str:
    """Strict JSON. Without `indent` it is several times faster."""
    text = json.dumps(document, indent=indent, allow_nan=False, check_circular=False)
    return text.replace("##[", r"##\u005b") + "\n"  # The same string, with nothing to defuse.


def json_pieces(document: Mapping[str, object]) -> Iterator[str]:
    """Of an object that is not empty. An iterator in it becomes a list, and is never held whole."""
    for index, (key, value) in enumerate(document.items()):
        yield ("," if index else "{") + json.dumps(key) + ": "
        if isinstance(value, Iterator):
            yield "["
            yield from ("," * bool(at) + json_text(e, indent=None) for at, e in enumerate(value))
            yield "]"
        else:
            yield json_text(value, indent=None)
    yield "}\n"


def decode_json(content: bytes, form: Any = Any) -> Any:
    """With `msgspec.Raw` in `form`, those parts may stay undecoded. Raises as `json.loads` does."""
    # msgspec is several times faster, but refuses Google Benchmark's NaN and PowerShell's UTF-16.
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(content, type=form)
    return json.loads(content)


def is_stream(path: Path) -> bool:
    """Whether it is shared with other writers, as a pipe or a job's summary is."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary and os.path.realpath(path) == os.path.realpath(summary):
        return True
    steps = [path, path.parent / path.readlink()] if path.is_symlink() else [path]
    is_device = path.is_fifo() or path.is_char_device()
    return is_device or any(each.parent in _STREAM_DIRECTORIES for each in steps)
