"""How a benchmark program is started: a binary, or a command such as `python bench.py`."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.settings import HIDDEN, NO_SETTINGS, Settings, without_values

_SETTING = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPERATOR = re.compile(r"&&?|\|\|?|\d?>>?.*|<.*|\S*;")


@dataclass(frozen=True)
class Command:
    # As the user wrote it, without the values of its settings. Only this may be shown.
    name: str
    words: tuple[str, ...] = field(repr=False)
    # Where it runs, if not here.
    directory: Path | None = None
    # To be hidden in whatever the program says.
    settings: Settings = field(default=NO_SETTINGS, repr=False)
    # What we add to the environment that it inherits.
    environment: Mapping[str, str] = field(default_factory=dict, compare=False)
    # Whose tree it runs in, such as "base", where one command serves several.
    side: str = ""

    @property
    def subject(self) -> str:
        """What a message calls it when it fails."""
        return f"the {self.side}'s {self.name}" if self.side else self.name

    @property
    def is_folder(self) -> bool:
        return Path(self.words[0]).is_dir()

    @property
    def own_settings(self) -> dict[str, str]:
        """The NAME=value among its words."""
        return {w.partition("=")[0]: w.partition("=")[2] for w in self.words if _SETTING.match(w)}

    @property
    def working_directory(self) -> Path:
        """Where the program runs, which `env -C` may change."""
        folder = self.directory or Path()
        words = iter(self.words)
        for word in words if Path(self.words[0]).name == "env" else ():
            if word in ("-C", "--chdir"):
                folder /= next(words, "")
            elif word.startswith(("-C", "--chdir=")):
                folder /= word.removeprefix("-C").removeprefix("--chdir=")
            elif word in ("-u", "--unset"):
                next(words, "")
            elif not (Path(word).name == "env" or word.startswith("-") or _SETTING.match(word)):
                break
        return folder

    @property
    def files(self) -> list[Path]:
        """Whatever it may read, judged by its words."""
        return _as_files(self.words, self.directory or Path())

    @property
    def binary(self) -> Path | None:
        """The program, if the command is nothing more."""
        return Path(self.words[0]) if len(self.words) == 1 else None

    @classmethod
    def of_file(cls, path: Path, directory: Path | None = None) -> "Command":
        """A Python script runs under this interpreter, unless it can start its own."""
        own = (directory or Path()) / path
        # Many projects have a folder called `python`.
        found = own if own.is_file() else shutil.which(path) or (own.exists() and own)
        if not found:
            raise WarpgaugeError(f"{path}: no such file")
        file = Path(found).absolute()
        is_executable = file.is_file() and os.access(file, os.X_OK)
        if file.is_file() and file.suffix == ".py" and not (is_executable and _has_shebang(file)):
            return cls(str(path), (sys.executable, str(file)), directory)
        if is_executable or file.is_dir():
            return cls(str(path), (str(file),), directory)
        raise WarpgaugeError(
            f"{path}: not an executable file; for result files, use warpgauge compare"
        )

    @classmethod
    def parse(cls, text: str, directory: Path | None = None) -> "Command":
        """A file's name, or else words that are split as a shell would. No shell runs them."""
        if not text.strip():
            raise WarpgaugeError("the command is empty")
        if os.path.lexists((directory or Path()) / text):
            return cls.of_file(Path(text), directory)
        return cls._of_text(text, directory, was_split=False)

    @classmethod
    def of_words(cls, words: list[str]) -> "Command":
        """A shell has split them, so one that looks like an operator is an argument."""
        return cls._of_text(shlex.join(words), None, was_split=True)

    @classmethod
    def _of_text(cls, text: str, directory: Path | None, was_split: bool) -> "Command":
        shown = without_values(text)
        try:
            if not was_split:
                _refuse_operators(shlex.split(text), shown)
            words = tuple(_start_words(shlex.split(text), shown, directory))
        except ValueError as error:
            raise WarpgaugeError(f"{shown}: no such file, and as a command: {error}") from None
        except WarpgaugeError as error:
            raise WarpgaugeError(Settings.of(text).hidden_in(str(error))) from None
        return cls(shown, words, directory, Settings.of(shlex.join(words)))

    def with_environment(self, **settings: str) -> "Command":
        return replace(self, environment={**self.environment, **settings})

    def also_hiding(self, settings: Settings) -> "Command":
        return replace(self, settings=self.settings | settings)


def files_named_in(text: str) -> list[Path]:
    """Whatever a command may read, even if it cannot be run."""
    words = [text]
    with suppress(ValueError):
        words += map(_with_home, shlex.split(text))
    return _as_files(words, Path())


def _as_files(words: Iterable[str], directory: Path) -> list[Path]:
    """A word may also be a flag or a setting whose value is a file."""
    return [directory / each for word in words for each in (word, word.partition("=")[2]) if each]


def _refuse_operators(words: list[str], shown: str) -> None:
    if operators := [word for word in words if _SHELL_OPERATOR.fullmatch(word)]:
        raise WarpgaugeError(
            f"{shown}: no shell runs the command, so it cannot hold {operators[0]}. "
            "To change the folder, write: env -C FOLDER python bench.py"
        )


def _start_words(words: list[str], shown: str, directory: Path | None) -> list[str]:
    if len(words) == 1:
        return list(Command.of_file(Path(words[0]), directory).words)
    if any(word.rpartition("=")[2] == HIDDEN for word in words):
        raise WarpgaugeError(f"{shown}: put each setting's value back in place of {HIDDEN}")
    words = [_with_home(word) for word in words]
    settings = list(takewhile(_SETTING.match, words))
    program, *flags = words[len(settings) :] or [""]
    # The settings may change where a program is found.
    if settings and not program.endswith(".py"):
        return ["env", *words]
    try:
        start = Command.of_file(Path(program), directory)
    except WarpgaugeError as error:
        raise WarpgaugeError(f"{shown}: no such file, and as a command: {error}") from None
    return [*["env"] * bool(settings), *settings, *start.words, *flags]


def _has_shebang(script: Path) -> bool:
    with script.open("rb") as stream:
        return stream.read(2) == b"#!"


def _with_home(word: str) -> str:
    """Expands ~ where a shell would: at the start, and in each path of a setting."""
    name = found.group() if (found := _SETTING.match(word)) else ""
    paths = word.removeprefix(name).split(":") if name else [word]
    return name + ":".join(map(os.path.expanduser, paths))
