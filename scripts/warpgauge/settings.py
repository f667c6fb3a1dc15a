"""Keeps a command's secrets out of all outputs: any NAME=value, and the likes of `--token X`."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

HIDDEN = "..."
# Also within a word, as in `--env=NAME=value` or the script of `bash -c`.
_NAME = re.compile(r"(?<![^\s=,;&|(])[A-Za-z_]\w*=")
_END_OF_VALUE = re.compile(r"[\s,;&|)]")
# What comes before a credential, and the credential: an option that is named for one, or a URL's
# user and password. Words are joined by NUL here, which no argument can hold.
_CREDENTIAL = re.compile(
    r"((?<![^\s\0])--?(?:[\w-]*[-_])?(?:token|secret|password|(?:api|access)[-_]?key)[\0= ]"
    r"(?!-)|://(?=[^\s\0/]+@))((?<=[\0=])[^\0]+|(?<=/)[^\s\0/]+(?=@)|[^\s\0]+)",
    re.IGNORECASE,
)
# A shorter value, such as the 0 of a device, is no secret, and is found in any text by chance.
_SHORTEST_SECRET = 4
# The fields of a result file that hold a program's own words. Its names and axes are its data.
_PROSE = {"error_message", "skip_message", "label", "timer_fallback", "warnings"}


@dataclass(frozen=True)
class Settings:
    # Each name, with its `=`, and one form that its value may take.
    pairs: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, *commands: str) -> "Settings":
        return cls(frozenset(pair for each in commands for pair in _pairs(each) if pair[1]))

    @classmethod
    def of_credentials(cls, words: Sequence[str]) -> "Settings":
        """For a program's flags, among which NAME=value selects what is measured."""
        return cls(frozenset(_credentials(words)))

    def __bool__(self) -> bool:
        return bool(self.pairs)

    def __or__(self, other: "Settings") -> "Settings":
        return Settings(self.pairs | other.pairs)

    def hidden_in(self, text: str) -> str:
        """For what a program said. Call it before cutting the text, which could split a value."""
        for name, value in sorted(self.pairs, key=lambda pair: (-len(pair[1]), pair)):
            before = name if len(value) < _SHORTEST_SECRET else ""
            text = text.replace(before + value, before + HIDDEN)
        return text

    def hidden_in_results(self, value: Any, is_prose: bool = False) -> Any:
        """For a decoded result file."""
        if isinstance(value, dict) and self:
            return {
                key: each
                if key in ("workload", "tuning")
                else self.hidden_in_results(each, key in _PROSE)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [self.hidden_in_results(each, is_prose) for each in value]
        return self.hidden_in(value) if is_prose and isinstance(value, str) else value


NO_SETTINGS = Settings()


def without_values(command: str) -> str:
    """The command as it may be shown: `HF_TOKEN=... python bench.py`."""
    words = _words(command)
    shown = [
        word[: name.end()] + HIDDEN if (name := _NAME.search(word)) else word
        for word in without_credentials(words)
    ]
    return command if shown == words else shlex.join(shown)


def without_credentials(words: Sequence[str]) -> list[str]:
    return _CREDENTIAL.sub(rf"\1{HIDDEN}", "\0".join(words)).split("\0") if words else []


def _credentials(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for before, value in _CREDENTIAL.findall("\0".join(words)):
        yield before.replace("\0", " "), value


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return [command]


def _pairs(command: str) -> Iterator[tuple[str, str]]:
    yield from _credentials(_words(command))
    for word in _words(command):
        for name in _NAME.finditer(word):
            rest = word[name.end() :]
            # In a script the value ends earlier than the word, and a shell expands it.
            for value in (rest, _END_OF_VALUE.split(rest)[0].strip("'\""), *rest.splitlines()):
                yield name.group(), value
                yield name.group(), os.path.expandvars(value)
        if word != command:
            yield from _pairs(word)
