"""Finds the files with device code in a folder or a wheel."""

import mmap
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from warpgauge.errors import WarpgaugeError

FATBIN_MAGIC = b"\x50\xed\x55\xba"
MOST_UNPACKED_BYTES = 32 << 30
_ELF, _ARCHIVE, _ZIP = b"\x7fELF", b"!<arch>\n", b"PK\x03\x04"
_HEADER_BYTES = 20
_CUDA_MACHINE = b"\xbe\0"  # The last two of those bytes, in a cubin.
_SIGNS_OF_A_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class Member(NamedTuple):
    path: Path
    source: Path  # As the user knows it, for messages.


def is_container(source: Path) -> bool:
    return source.is_dir() or (source.is_file() and _beginning(source).startswith(_ZIP))


def members(source: Path, scratch: Path) -> Iterator[Member]:
    """Those that may hold device code, and PTX files. Wheels are unpacked into `scratch`."""
    if not source.is_dir():
        yield from _unpacked(source, scratch)
        return
    seen = set()
    for folder, subfolders, names in os.walk(source, onerror=_refuse):
        subfolders.sort()
        for path in (Path(folder, name) for name in sorted(names)):
            if path.is_file() and (target := path.resolve()) not in seen:
                seen.add(target)
                if path.suffix == ".whl":
                    yield from _unpacked(path, scratch / str(len(seen)))
                elif path.suffix == ".ptx" or _may_hold_code(path):
                    yield Member(path, path)


def _refuse(error: OSError) -> NoReturn:
    raise WarpgaugeError(f"{error.filename}: {error.strerror}") from error


def _unpacked(wheel: Path, scratch: Path) -> Iterator[Member]:
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        with zipfile.ZipFile(wheel) as archive:
            entries = sorted(archive.infolist(), key=lambda each: each.filename)
            if sum(each.file_size for each in entries) > MOST_UNPACKED_BYTES:
                raise WarpgaugeError(f"{wheel}: unpacks to over {MOST_UNPACKED_BYTES >> 30} GiB")
            for number, entry in enumerate(entries):
                # Its own name could lead out of the folder.
                path, is_ptx = scratch / str(number), entry.filename.endswith(".ptx")
                with archive.open(entry) as packed:
                    beginning = packed.read(_HEADER_BYTES)
                    if not (is_ptx or beginning.startswith((_ELF, _ARCHIVE, FATBIN_MAGIC))):
                        continue
                    with path.open("wb") as file:
                        file.write(beginning)
                        shutil.copyfileobj(packed, file)
                if is_ptx or _may_hold_code(path):
                    yield Member(path, wheel / entry.filename.lstrip("/"))
    except _SIGNS_OF_A_DAMAGED_ZIP as error:
        raise WarpgaugeError(f"{wheel}: cannot be unpacked ({error})") from error


def _beginning(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _may_hold_code(path: Path) -> bool:
    beginning = _beginning(path)
    if not beginning.startswith((_ELF, _ARCHIVE, FATBIN_MAGIC)):
        return False
    if beginning.endswith(_CUDA_MACHINE):
        return True
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        return image.find(FATBIN_MAGIC) >= 0
