"""All that warpgauge prints or relays passes through here, so no text can steer a CI runner."""

import io
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from warpgauge.errors import WarpgaugeError
from warpgauge.settings import NO_SETTINGS, Settings

# GitHub's runner obeys `::` at the start of a line, and `##[` anywhere. It passes over white space
# before the first, and its comparisons may pass over any invisible character.
_UNSEEN = rb"[^ -~\r\n]*"
_BEFORE_COMMAND = re.compile(
    rb"(?<![^\r\n])[^!-~\r\n]*(?=:%b:)|#%b#%b(?=\[)" % (_UNSEEN, _UNSEEN, _UNSEEN)
)
_MASK_REQUEST = re.compile(r"(::add-mask::)(.+)")
_POLL_S = 0.1
# GitHub shows ten warnings and ten errors for a step.
MOST_ANNOTATIONS = 10


def _is_under_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(lines: bytes) -> bytes:
    """Under GitHub Actions, a backslash breaks whatever would be a workflow command."""
    return _BEFORE_COMMAND.sub(rb"\g<0>\\", lines) if _is_under_actions() else lines


def guard_standard_streams() -> None:
    """A program calls this before it prints anything."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        sys.stdout = _guarded(sys.__stdout__)
    if sys.__stderr__ and sys.stderr is sys.__stderr__:
        sys.stderr = _guarded(sys.__stderr__)


def annotate(file: str, line: int, title: str, message: str, *, is_error: bool) -> None:
    """Under GitHub Actions, shows a message at a line of the pull request.

    It is the one workflow command that warpgauge gives. No argument can end it or begin another.
    """

    def escaped(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: quote(found[0]), text)

    if _is_under_actions() and sys.__stdout__:
        where = f"file={escaped(file, ':,')},line={line},title={escaped(title, ':,')}"
        text = f"{'error' if is_error else 'warning'} {where}::{escaped(message, '')}\n"
        sys.stdout.flush()
        with suppress(BrokenPipeError):
            os.write(sys.__stdout__.fileno(), b"::" + defused(text.encode(errors="replace")))


def run_aloud(
    command: Sequence[str | Path], cwd: Path | None = None, settings: Settings = NO_SETTINGS
) -> int:
    """Runs a program whose output the user should see, and returns its exit status."""
    if not (_is_under_actions() or settings):
        return subprocess.call(command, cwd=cwd, stdin=subprocess.DEVNULL)
    # Not a pipe, which a daemon that a build starts would hold open.
    with (
        tempfile.NamedTemporaryFile("ab", prefix="warpgauge-") as sink,
        Path(sink.name).open(errors="replace") as source,
        subprocess.Popen(
            command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
        ) as process,
    ):
        unfinished = ""
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_S)
            text = unfinished + source.read()
            if process.returncode is not None and text and not text.endswith("\n"):
                text += "\n"
            lines, newline, unfinished = text.rpartition("\n")
            # A defused request to mask a value must not publish that value.
            settings |= Settings(frozenset(_MASK_REQUEST.findall(lines)))
            print(settings.hidden_in(lines), end=newline)
        return process.returncode


class _Output(io.FileIO):
    """Drops what nobody reads any more, so that `| head` cannot change a verdict's exit code."""

    def write(self, data: Any) -> int:
        try:
            super().write(defused(bytes(data)))
        except BrokenPipeError:
            pass
        except OSError as error:
            raise WarpgaugeError(f"cannot write the output: {error.strerror}") from error
        return len(data)


def _guarded(stream: TextIO) -> TextIO:
    # Errors are replaced because an ASCII terminal has no µ.
    output = _Output(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(output, stream.encoding, errors="replace", write_through=True)
