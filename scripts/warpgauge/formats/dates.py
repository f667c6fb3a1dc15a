"""Reads the dates in result and wisdom files."""

from contextlib import suppress
from datetime import datetime, timezone

# What Google Benchmark wrote before ISO 8601: at first everywhere, and later on Windows.
_OLD_FORMATS = ("%Y/%m/%d-%H:%M:%S", "%m/%d/%y %H:%M:%S")


def parse_date(value: object) -> datetime | None:
    """The moment that a file's `date` names, or None if it names none.

    A date without a zone is read as UTC, so that files have one order wherever they are read.
    """
    if not isinstance(value, str):
        return None
    date = _as_written(value.strip())
    return date and date.replace(tzinfo=date.tzinfo or timezone.utc)


def _as_written(text: str) -> datetime | None:
    with suppress(ValueError):
        # Python 3.10 does not read `Z`.
        return datetime.fromisoformat(text.replace("Z", "+00:00").replace("/", "-"))
    for layout in _OLD_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None
