"""Markdown in which users' text stays text: no markup, link, mention or broken table."""

import re
from collections.abc import Sequence

from warpgauge.text import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
# GitHub links these even when escaped; an invisible character after each breaks the pattern.
_AUTOLINK = re.compile(r"[@#]|:(?=//)|www(?=\.)")


def escape(text: str) -> str:
    return _AUTOLINK.sub(r"\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", printable(text)))


def code(text: str) -> str:
    """A code span for a table cell."""
    text = printable(text).replace("|", r"\|")
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " if longest or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def table_row(cells: Sequence[str]) -> str:
    """`cells` are Markdown already."""
    return f"| {' | '.join(cells)} |"


def table_head(titles: Sequence[str]) -> list[str]:
    return [table_row(titles), "|" + "---|" * len(titles)]
