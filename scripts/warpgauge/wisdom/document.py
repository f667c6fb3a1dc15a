"""A wisdom file's lines. Those that nothing changes are written back as they were read.

The application reads the file with src/launch/wisdom/file.cpp. Both must find the same lines
damaged, which tests/python/wisdom/test_both_languages.py checks.
"""

import json
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from warpgauge.formats.fields import FormatError, declared, within
from warpgauge.wisdom import schema
from warpgauge.wisdom.winners import padded

# Starts a record that names its own parameters. To Kernel Launcher it is a comment.
OTHER_PARAMETERS = "# other parameters: "
_NAMES = "tunable_parameters"
_MAX_LINE_BYTES = 64 * 2**10
_MAX_DEPTH = 32

_Declared = TypeVar("_Declared")


@dataclass
class Record:
    fields: dict[str, Any]
    # What the values of `config` stand for.
    names: list[str]
    # The line as read, if it was a plain record.
    original: str | None = None

    @property
    def settings(self) -> dict[str, Any] | None:
        """None unless there is one value per name."""
        values = self.fields["config"]
        if not isinstance(values, list) or len(values) != len(self.names):
            return None
        return dict(zip(self.names, values, strict=True))

    @property
    def slot(self) -> tuple[str, tuple[int, ...]] | None:
        """Its GPU and problem size; None if it is damaged."""
        record = _as(schema.Record, self.fields)
        if record is None or self.settings is None:
            return None
        return record.environment.device_name, padded(record.problem_size)

    def with_own_names(self) -> str:
        return json.dumps({_NAMES: self.names} | self.fields)

    def under(self, header_names: list[str]) -> str:
        """Its line below a header with these names."""
        if self.names == header_names:
            return self.original or json.dumps(self.fields)
        if (settings := self.settings) and set(settings) == set(header_names):
            return json.dumps(self.fields | {"config": [settings[name] for name in header_names]})
        return OTHER_PARAMETERS + self.with_own_names()


@dataclass
class Document:
    header: dict[str, Any]
    # Text stands for a blank line, a comment or a damaged line.
    lines: list[Record | str] = field(default_factory=list)
    newline: str = "\n"

    def use_parameters(self, names: list[str]) -> None:
        if set(names) != set(self.header[_NAMES]):
            self.header[_NAMES] = names

    def text(self) -> str:
        """The header comes first, where Kernel Launcher needs it."""
        names = self.header[_NAMES]
        lines = [each if isinstance(each, str) else each.under(names) for each in self.lines]
        return "".join(line + self.newline for line in [json.dumps(self.header), *lines])

    def damaged_lines(self) -> list[int]:
        """Their numbers in `text()`."""
        return [
            number
            for number, line in enumerate(self.lines, start=2)
            if (line.slot is None if isinstance(line, Record) else not _is_ignored(line))
        ]


def parse_document(text: str, key: str) -> Document:
    """Raises FormatError where adding to the file could change what its records mean."""
    document = Document({"version": "1.0", "objective": "time", _NAMES: [], "key": key})
    lines = text.removesuffix("\n").split("\n") if text else []
    if lines and lines[0].endswith("\r"):
        document.newline = "\r\n"
    names = None
    for number, raw in enumerate(lines, start=1):
        line = raw.removeprefix("\ufeff").removesuffix("\r")
        content = _parse_object(_unindented(line).removeprefix(OTHER_PARAMETERS))
        own_names = _unindented(line).startswith(OTHER_PARAMETERS)
        if "config" in content:
            if names is None:
                raise FormatError(f"line {number} is a record, but no valid header precedes it")
            if not own_names:
                document.lines.append(Record(content, names, line))
            elif _as(schema.Names, content):
                document.lines.append(Record(content, content.pop(_NAMES)))
            else:
                document.lines.append(line)
        elif _NAMES in content:
            _check_header(content, key, number)
            if names is None:
                document.header = content | {"key": key}
            else:
                document.lines.append(f"# merged header: {line}")
            names = content[_NAMES]
        else:
            document.lines.append(line)
    return document


def key_of(text: str) -> str | None:
    """The key in its first header, if that has one."""
    objects = (_parse_object(line.removeprefix("\ufeff")) for line in text.split("\n"))
    key = next((each.get("key") for each in objects if _NAMES in each), None)
    return key if isinstance(key, str) else None


def _unindented(line: str) -> str:
    return line.lstrip(" \t\r")


def _is_ignored(line: str) -> bool:
    """Whether it is blank or a comment."""
    text = _unindented(line)
    return not text or (text.startswith(("#", "//")) and not text.startswith(OTHER_PARAMETERS))


def _parse_object(text: str) -> dict[str, Any]:
    """Empty for anything that the application would not accept as a JSON object."""
    try:
        content = msgspec.json.decode(text.encode(), type=dict[str, Any])
        within_limits = len(text.encode()) <= _MAX_LINE_BYTES and _depth(content) <= _MAX_DEPTH
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return {}
    return content if within_limits else {}


def _depth(value: object) -> int:
    """How many lists and objects surround its innermost value."""
    if isinstance(value, dict):
        value = list(value.values())
    return max((1 + _depth(each) for each in value), default=0) if isinstance(value, list) else 0


def _as(kind: type[_Declared], content: dict[str, Any]) -> _Declared | None:
    try:
        return declared(content, kind)
    except FormatError:
        return None


def _check_header(header: dict[str, Any], key: str, number: int) -> None:
    with within(f"line {number}"):
        declared(header, schema.Header)
        # Early files have no key.
        if (found := header.get("key", key)) != key:
            raise FormatError(f'"key" is {found!r:.200}, not {key!r}')
