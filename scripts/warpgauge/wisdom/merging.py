"""Adds winners to a wisdom file without losing what it holds."""

import fcntl
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_atomically
from warpgauge.formats.fields import FormatError
from warpgauge.outputs import refuse_input
from warpgauge.wisdom.document import Document, Record, key_of, parse_document
from warpgauge.wisdom.winners import HASHES, Winner, moment_of

# The C++ reader has the same limit.
MAX_FILE_BYTES = 16 * 2**20


class Outcome(Enum):
    ADDED = "added"
    CONFIRMED = "confirmed"
    REPLACED = "replaced"
    OUTDATED = "not written: the file has a newer measurement"
    UNCHALLENGED = "not written: the file has a faster configuration, which this run did not try"


class Merged(NamedTuple):
    path: Path
    outcomes: list[tuple[Winner, Outcome]]
    damaged_lines: list[int]


def file_name(key: str) -> str:
    """Byte by byte, as the C++ readers do it."""
    return re.sub(rb"[^0-9A-Za-z_.-]", b"_", key.encode(errors="replace")).decode() + ".wisdom"


def _second_file_name(key: str) -> str:
    """For a key whose usual file belongs to another key. No usual name has a `+`."""
    checksum = zlib.crc32(key.encode(errors="replace"))
    return f"{file_name(key).removesuffix('.wisdom')}+{checksum:08x}.wisdom"


def _file_for(key: str, directory: Path) -> Path:
    """The same that `wisdom_path` finds, in src/launch/wisdom/file.cpp, once it is written."""
    usual, second = directory / file_name(key), directory / _second_file_name(key)
    if os.access(second, os.F_OK):  # Unlike exists(), it accepts a name that is too long.
        return second
    owner = key_of(_read(usual).decode(errors="surrogateescape"))
    is_taken = owner is not None and owner != key and file_name(owner) == usual.name
    return second if is_taken else usual


def merge_into(
    directory: Path, key: str, winners: list[Winner], inputs: Sequence[Path] = ()
) -> Merged:
    path = directory / file_name(key)
    # The newest comes last, and so decides the header's parameters.
    winners = sorted(winners, key=lambda winner: moment_of(winner.environment) or 0)
    try:
        with _locked(path.resolve().parent):
            path = _file_for(key, directory)
            refuse_input(path, inputs)
            before = _read(path)
            document = parse_document(before.decode(errors="surrogateescape"), key)
            outcomes = [(winner, _add(document, winner)) for winner in winners]
            after = _within_limit(document.text().encode(errors="surrogateescape"))
            if after != before:
                write_atomically(path, after)
    except FormatError as error:
        raise WarpgaugeError(f"{path}: left unchanged: {error}") from None
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot update: {error.strerror}") from error
    return Merged(path, outcomes, document.damaged_lines())


@contextmanager
def _locked(directory: Path) -> Iterator[None]:
    """The file itself is replaced, and a lock file would end up in version control."""
    directory.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _read(path: Path) -> bytes:
    if not path.exists():
        return b""
    if not path.is_file():
        raise FormatError("not a regular file")
    with path.open("rb") as stream:
        return _within_limit(stream.read(MAX_FILE_BYTES + 1))


def _within_limit(content: bytes) -> bytes:
    if len(content) > MAX_FILE_BYTES:
        raise FormatError(f"it would exceed the limit of {MAX_FILE_BYTES >> 20} MiB")
    return content


def _record_of(winner: Winner) -> Record:
    fields = {
        "config": list(winner.settings.values()),
        "problem_size": list(winner.address.problem_size),
        "time": float(f"{winner.time_us / 1000:.6g}"),
        "environment": winner.environment,
    }
    return Record(fields | winner.hashes, list(winner.settings))


def _add(document: Document, winner: Winner) -> Outcome:
    new = _record_of(winner)
    slot = new.slot
    rivals = {
        index: line
        for index, line in enumerate(document.lines)
        if isinstance(line, Record) and line.slot == slot
    }
    if any(_is_newer(old, new) for old in rivals.values()):
        return Outcome.OUTDATED
    if standing := [index for index, old in rivals.items() if _stands(old, new, winner)]:
        for index, old in rivals.items():
            if index not in standing and old.settings in winner.tried:
                document.lines[index] = _superseded(old)
        return Outcome.UNCHALLENGED
    document.use_parameters(new.names)

    # Readers take the fastest record, so a stale one must stop being a record.
    confirmed = False
    for index, old in rivals.items():
        if not confirmed and old.settings == new.settings:
            document.lines[index] = _remeasured(old, new)
            confirmed = True
        else:
            document.lines[index] = _superseded(old)
    if confirmed:
        return Outcome.CONFIRMED
    document.lines.append(new)
    return Outcome.REPLACED if rivals else Outcome.ADDED


def _stands(old: Record, new: Record, winner: Winner) -> bool:
    """Whether it is a faster record of the same kernel, of which the new results say nothing."""
    is_same_kernel = set(old.names) == set(new.names) and all(
        old.fields[name] == new.fields[name]
        for name in HASHES
        if name in old.fields and name in new.fields
    )
    is_faster = old.fields["time"] < new.fields["time"]
    return is_same_kernel and is_faster and old.settings not in winner.tried


def _superseded(old: Record) -> str:
    return f"# superseded: {old.with_own_names()}"


def _is_newer(old: Record, new: Record) -> bool:
    stored, measured = (moment_of(each.fields["environment"]) for each in (old, new))
    return stored is not None and measured is not None and stored > measured


def _remeasured(old: Record, new: Record) -> Record:
    """Keeps the fields that the new measurement says nothing about."""
    environment = old.fields["environment"] | new.fields["environment"]
    # The hashes describe one state of the kernel, so they are replaced together.
    outdated = HASHES if "source_hash" in new.fields else ()
    kept = {name: value for name, value in old.fields.items() if name not in outdated}
    return Record(kept | new.fields | {"environment": environment}, new.names)
