"""How source lines are written and read back. It needs none of the extra's packages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from warpgauge.code.model import Line, Place

_MOST_CALLERS = 2  # Of more, only the outermost is shown.
_OLD = " of the old build"


def where(places: Sequence[Place]) -> str:
    """`a.h:2, inlined at b.cu:15; b.cu:20`. Only the first place has its callers."""
    here, named = Path.cwd(), set()

    def spelled(line: Line) -> str:
        path = Path(line.file)
        path = path.relative_to(here) if path.is_relative_to(here) else path
        text = f"{path.name if line.file in named else path}:{line.line}"
        named.add(line.file)
        return text

    texts: list[str] = []
    for place in places:
        first, *callers = place.lines
        text = spelled(first) + _OLD * place.is_old
        if callers and not texts:
            text += ", inlined … at " if len(callers) > _MOST_CALLERS else ", inlined at "
            shown = callers[-1:] if len(callers) > _MOST_CALLERS else callers
            text += ", inlined at ".join(map(spelled, shown))
        texts.append(text)
    return "; ".join(texts)


def lines_in(text: str) -> Iterator[Line]:
    """Those of the new build, in what `where` wrote of one place."""
    for each in () if _OLD in text else re.split(", inlined (?:… )?at ", text):
        if found := re.fullmatch(r"(.+):(\d{1,9})", each, re.DOTALL):
            yield Line(found[1], int(found[2]))


def first_within(root: Path, lines: Iterable[Line]) -> Line | None:
    """Relative to `root`. A line of a library elsewhere gives way to the line that calls it."""
    for file, line in lines:
        with suppress(OSError, ValueError):
            if (path := Path(file).resolve()).is_file():
                return Line(path.relative_to(root.resolve()).as_posix(), line)
    return None
