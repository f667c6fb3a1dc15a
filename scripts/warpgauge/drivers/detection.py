"""Works out what kind of program a command runs. It reads files, and never runs the program."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warpgauge.drivers.command import Command
from warpgauge.drivers.executables import Executable, is_compiled
from warpgauge.drivers.kind import Kind
from warpgauge.drivers.python_source import find_module, kind_of_source

# These run a later word of the command.
_LAUNCHERS = re.compile(
    r"env|nice|ionice|chrt|taskset|numactl|setarch|stdbuf|timeout|time|flock|sudo|exec|srun"
    r"|mpirun|mpiexec|docker|podman|apptainer|singularity|uv|poetry|pixi|pdm|hatch|pipenv|conda"
    r"|mamba|micromamba|(ba|da|z)?sh"
)
_PYTHON = re.compile(r"python[\d.]*t?")
_PYTEST = re.compile(r"py\.?test(-[\d.]+)?")
_PASSES_ARGUMENTS = re.compile(r"\$\{?[@*]")
# The start of a path that only a shell can work out, as in "$(dirname "$0")/bench".
_COMPUTED_FOLDER = re.compile(r'(\$\(.*\)|\$\{[^}]*\}|\$\w+)"?/')
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)=(.+)$", re.MULTILINE)
_MOST_WRAPPERS = 4
_MOST_SCRIPT_BYTES = 2**22


@dataclass(frozen=True)
class Detected:
    kind: Kind
    # Where the program's own arguments start among the command's words, if that is known.
    arguments_at: int | None = None
    executable: Executable | None = None


def detect(command: Command) -> Detected:
    return _Search(command).in_words(command.words, 0)


def programs_in(folder: Command) -> dict[str, tuple[Command, Detected]]:
    """The compiled benchmarks at any depth, by their paths within it."""
    root = Path(folder.words[0])
    found = {}
    for path in sorted(root.rglob("*")):
        relative = path.relative_to(root)
        is_aside = any(part.startswith(".") or part == "CMakeFiles" for part in relative.parts)
        if is_aside or ".so" in path.suffixes or not (_is_executable(path) and is_compiled(path)):
            continue
        first, *flags = shlex.split(folder.name) if folder.words[1:] else [folder.name]
        name = str(Path(first) / relative)
        name = shlex.join([name, *flags]) if flags else name
        member = replace(folder, name=name, words=(str(path), *folder.words[1:]))
        if (detected := detect(member)).kind is not Kind.COMMAND:
            found[str(relative)] = member, detected
    return found


class _Search:
    def __init__(self, command: Command) -> None:
        self._directory = command.working_directory
        self._settings = command.own_settings

    def in_words(self, words: Sequence[str], depth: int) -> Detected:
        """The first word that is no launcher, nor one of a launcher's options, is the program."""
        for at, word in enumerate(words):
            name = word.rpartition("/")[2]
            if _PYTEST.fullmatch(name):
                return Detected(Kind.PYTEST, at + 1)
            if _PYTHON.fullmatch(name):
                return self._in_python(words, at + 1)
            if _LAUNCHERS.fullmatch(name):
                continue
            if at and words[at - 1] == "-c" and _PASSES_ARGUMENTS.search(word):
                return replace(self._in_shell(word, self._directory, depth), arguments_at=None)
            if not (file := self._file(word)):
                continue
            found, passes_on = self._in_file(file, depth)
            # A launcher's option, such as a partition named `test`, may be a program's name too.
            if found.kind is not Kind.COMMAND or not (passes_on or (at and "/" not in word)):
                return replace(found, arguments_at=at + 1)
        return Detected(Kind.COMMAND)

    def _file(self, word: str) -> Path | None:
        with suppress(OSError, ValueError):
            path = self._directory / word
            if path.is_file() and (_is_executable(path) or path.suffix in (".py", ".sh")):
                return path.absolute()
            if "/" not in word and (found := shutil.which(word, path=self._settings.get("PATH"))):
                return Path(found)
        return None

    def _in_file(self, file: Path, depth: int) -> tuple[Detected, bool]:
        """And whether it is a shell script that hands its arguments to some program."""
        if is_compiled(file):
            executable = Executable(file, self._settings, self._directory)
            return Detected(executable.kind, executable=executable), False
        source = _read(file)
        if file.suffix == ".py" or b"python" in source.partition(b"\n")[0]:
            return Detected(self._of_source(source, file.resolve().parent)), False
        text = os.fsdecode(source)
        return self._in_shell(text, file.parent, depth), bool(_PASSES_ARGUMENTS.search(text))

    def _in_shell(self, script: str, folder: Path, depth: int) -> Detected:
        """Only a program to which the script hands its arguments would get our flags."""
        for words in _forwarding_lines(script, folder) if depth < _MOST_WRAPPERS else ():
            if (found := self.in_words(["exec", *words], depth + 1)).kind is not Kind.COMMAND:
                return found
        return Detected(Kind.COMMAND)

    def _in_python(self, words: Sequence[str], at: int) -> Detected:
        """`at` is the interpreter's first argument."""
        while at < len(words) - 1 and words[at].startswith("-") and words[at] not in ("-m", "-c"):
            at += 2 if words[at] in ("-W", "-X") else 1
        option, value = [*words[at : at + 2], "", ""][:2]
        if option == "-c":
            return Detected(self._of_source(os.fsencode(value), self._directory), at + 2)
        if option != "-m":
            script = self._directory / option
            script = script / "__main__.py" if os.path.isdir(script) else script  # noqa: PTH112
            return Detected(self._of_source(_read(script), script.resolve().parent), at + 1)
        if _PYTEST.fullmatch(value):
            return Detected(Kind.PYTEST, at + 2)
        module = find_module(value, [self._directory, *self._python_path()], "__main__.py")
        kind = self._of_source(_read(module), module.parent) if module else Kind.COMMAND
        return Detected(kind, at + 2)

    def _of_source(self, source: bytes, folder: Path) -> Kind:
        return kind_of_source(source, [folder, self._directory, *self._python_path()])

    def _python_path(self) -> list[Path]:
        listed = self._settings.get("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
        return [self._directory / each for each in listed.split(os.pathsep) if each]


def _forwarding_lines(script: str, folder: Path) -> Iterator[list[str]]:
    """The words before each "$@". A folder that the script computes is taken for its own."""
    variables = dict(_ASSIGNMENT.findall(script))
    for line in script.replace("\\\n", " ").splitlines():
        if not line.lstrip().startswith("#") and (passed := _PASSES_ARGUMENTS.search(line)):
            start = re.sub(
                r"\$\{?(\w+)\}?(?![\w/}]|\"/)",
                lambda found: variables.get(found[1], found[0]),
                line[: passed.start()].removesuffix('"'),
            )
            with suppress(ValueError):
                words = shlex.split(_COMPUTED_FOLDER.sub(_keep_quote, start))
                yield [word.replace("\0", str(folder)) for word in words]


def _keep_quote(computed: re.Match[str]) -> str:
    return '\0"/' if computed[0].endswith('"/') else "\0/"


def _is_executable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def _read(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return stream.read(_MOST_SCRIPT_BYTES)
    return b""
