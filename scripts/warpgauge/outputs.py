"""The rule for every file that a command writes or removes.

A command replaces or removes only what warpgauge wrote for the same purpose, and never an input.
A file's content tells its purpose, in a way that also holds for the files of every release.
"""

import base64
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.files import Content, decode_json, is_stream, json_text, write_atomically

PAGE_FILE = "index.html"
PLOT_SOFTWARE = "warpgauge"
_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Purpose:
    # Completes "warpgauge did not write it as".
    description: str
    recognises: Callable[[Path], bool]

    def owns(self, path: Path) -> bool:
        return not is_stream(path) and path.is_file() and self.recognises(path)

    def check(self, path: Path) -> None:
        """Raises unless writing there loses nothing else. An empty file is mktemp's."""
        if is_stream(path) or not path.exists():
            return
        if not path.is_file():
            raise WarpgaugeError(f"{path}: cannot write: it is not a file")
        if path.stat().st_size and not self.recognises(path):
            raise in_the_way(path, self.description)

    def write(self, path: Path, content: Content) -> None:
        self.check(path)
        write_atomically(path, content)

    def write_json(self, path: Path, document: object, *, indent: int | None = 2) -> None:
        self.write(path, json_text(document, indent=indent))


# None stands for a flag that was not given.
Outputs = Iterable[tuple[Path | None, Purpose]]
Inputs = Iterable[Path | None]


def in_the_way(path: Path, description: str) -> WarpgaugeError:
    return WarpgaugeError(
        f"{path}: warpgauge did not write it as {description}, and so leaves it alone; "
        "move it, or choose another place for the output"
    )


def claim(outputs: Outputs, inputs: Inputs = ()) -> None:
    """Raises unless all the outputs may be written. Call it before any work is done."""
    read = list(inputs)
    purposes: dict[object, Purpose] = {}
    for path, purpose in outputs:
        if path is None:
            continue
        refuse_input(path, read)
        if not is_stream(path) and purposes.setdefault(_identity(path), purpose) != purpose:
            raise WarpgaugeError(f"{path}: two outputs cannot share one file")
        purpose.check(path)


def clear(outputs: Outputs, inputs: Inputs = ()) -> None:
    """Claims the outputs and removes the earlier ones, which then cannot pass for this run's."""
    listed = list(outputs)
    claim(listed, inputs)
    for path, _ in listed:
        if not path or is_stream(path) or not path.is_file() or not path.stat().st_size:
            continue
        try:
            path.resolve().unlink(missing_ok=True)
        except OSError as error:
            raise WarpgaugeError(f"{path}: cannot replace: {error.strerror}") from error


def refuse_input(output: Path, inputs: Inputs) -> None:
    if is_stream(output) and not output.is_file():
        return
    identity = _identity(output)
    for each in inputs:
        if each and _identity(each) == identity:
            raise WarpgaugeError(f"{output}: an output cannot replace the input {each}")


def _identity(path: Path) -> object:
    """Equal for all the names of one file, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def starting(pattern: bytes) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as stream:
            return bool(re.match(pattern, stream.read(_HEAD_BYTES), re.DOTALL))

    return recognises


def json_with(*keys: str, within: str | None = None) -> Callable[[Path], bool]:
    """An object with these keys, at the top or in its member `within`."""

    def recognises(path: Path) -> bool:
        if not starting(rb"\s*\{")(path):
            return False
        try:
            found = decode_json(path.read_bytes(), dict[str, msgspec.Raw])
            found = found.get(within) if within else found
            found = decode_json(bytes(found)) if isinstance(found, msgspec.Raw) else found
        except (ValueError, RecursionError):
            return False
        return isinstance(found, dict) and all(key in found for key in keys)

    return recognises


def _is_plot(path: Path) -> bool:
    """Those of releases that did not sign their plots are embedded in the page beside them."""
    if starting(rb"\x89PNG.*tEXtSoftware\0" + PLOT_SOFTWARE.encode())(path):
        return True
    page = path.with_name(PAGE_FILE)
    return (
        starting(rb"\x89PNG")(path)
        and (REPORT_PAGE.owns(page) or HISTORY_PAGE.owns(page))
        and base64.b64encode(path.read_bytes()) in page.read_bytes()
    )


def _is_page(path: Path) -> bool:
    is_ours = starting(rb"<!doctype html>.*<title>warpgauge: ")
    return is_ours(path) and b"<footer>Written by warpgauge " in path.read_bytes()


_has_history_title = starting(rb".*<title>warpgauge: [^<]* drifts? in [\d,]+ runs?</title>")

VERDICTS = Purpose("a verdict file", json_with("exit_code", "summary", "verdicts"))
CODE_DIFF = Purpose("the JSON of a diff", json_with("kernels", "device_functions"))
CHANGES = Purpose("a history's changes", json_with("changes", "drifts"))
BISECTION = Purpose("the result of a bisect", json_with("outcome", "good", "bad", "steps"))
COMMENT = Purpose("a comment", starting(rb"### warpgauge( diff)?: "))
JUNIT = Purpose("JUnit XML", starting(rb'<\?xml [^>]*>\s*<testsuites name="warpgauge" '))
RESULTS = Purpose("a result file", json_with("warpgauge_schema", within="context"))
GATE_RESULTS = Purpose("a gate's results", json_with("gate_schedule", within="context"))
REPORT_PAGE = Purpose("a report", lambda path: _is_page(path) and not _has_history_title(path))
HISTORY_PAGE = Purpose("a history's page", lambda path: _is_page(path) and _has_history_title(path))
PLOT = Purpose("a plot", _is_plot)
