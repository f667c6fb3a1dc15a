"""Takes the cubins out of an executable, a library, an object, a fatbin, a folder or a wheel."""

import hashlib
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path

from warpgauge.code.containers import Member, is_container, members
from warpgauge.code.tools import complaint, installations, run_tool
from warpgauge.errors import WarpgaugeError

# cuobjdump names its output after its input, and mangles unusual names.
_INPUT = "input"
_ARCHITECTURE = re.compile(r"\.(sm_\d+[a-z]?)\.cubin$")
HOW_TO_COMPILE = "compile for a real architecture, such as -arch=sm_90"
_NO_CODE = "holds no CUDA device code, and diff reads no other kind, such as AMD's"
_BEGINNING_BYTES = 4096
_ELF_64 = b"\x7fELF\x02"
_SECTION_TABLE = struct.Struct("<40xQ10xHH")  # Its offset, and the size and number of its entries.


@dataclass(frozen=True)
class CubinFile:
    path: Path
    architecture: str
    digest: bytes
    source: Path  # The user's file, for messages.


@dataclass(frozen=True)
class Extracted:
    cubins: list[CubinFile] = field(default_factory=list)
    ptx: list[Path] = field(default_factory=list)
    # The files that hold input for link-time optimisation, each with the name that users know.
    with_lto_input: dict[Path, str] = field(default_factory=dict)


def extract(source: Path, folder: Path) -> Extracted:
    """Writes the cubins and the PTX into `folder`, which must not exist yet."""
    found = Extracted()
    if is_container(source):
        for number, member in enumerate(members(source, folder / "unpacked")):
            if member.source.suffix == ".ptx":
                found.ptx.append(member.path)
            else:
                _extract_file(member, folder / str(number), found)
    else:
        _refuse_other_files(source)
        _extract_file(Member(source, source), folder, found)
    if found.cubins:
        return found
    if found.ptx:
        raise WarpgaugeError(f"{source}: holds PTX alone, and no machine code: {HOW_TO_COMPILE}")
    if found.with_lto_input:
        raise WarpgaugeError(
            f"{source}: holds no machine code, only input for link-time optimisation: "
            "compare the linked files"
        )
    raise WarpgaugeError(f"{source}: {_NO_CODE}")


def _extract_file(member: Member, folder: Path, found: Extracted) -> None:
    source, cuobjdump = member.source, installations("cuobjdump")[0]
    _refuse_if_cut_short(member)
    folder.mkdir(parents=True)
    (folder / _INPUT).symlink_to(member.path.resolve())
    result = run_tool(cuobjdump, "-xelf", "all", "-xptx", "all", _INPUT, folder=folder)
    if result.returncode and "does not contain device code" in result.stderr:
        return
    if result.returncode:
        cause = complaint(result).replace(str(folder / _INPUT), source.name)
        raise WarpgaugeError(f"{source}: cuobjdump cannot read it: {cause}")
    # Shorter names first puts input.9 before input.10, which is the order of linking.
    paths = sorted(folder.glob("*.cubin"), key=lambda each: (each.name.rfind(".sm_"), each.name))
    found.cubins.extend(
        CubinFile(path, named[1], hashlib.sha256(path.read_bytes()).digest(), source)
        for path in paths
        if (named := _ARCHITECTURE.search(path.name))
    )
    found.ptx.extend(sorted(folder.glob("*.ptx")))
    if "nvvm code" in run_tool(cuobjdump, _INPUT, folder=folder).stdout:
        found.with_lto_input[member.path] = source.name


def _refuse_if_cut_short(member: Member) -> None:
    """cuobjdump takes such a file for one without device code, which a folder may well hold."""
    with member.path.open("rb") as stream:
        header = stream.read(_SECTION_TABLE.size).ljust(_SECTION_TABLE.size, b"\xff")
    offset, size, count = _SECTION_TABLE.unpack(header)
    if header.startswith(_ELF_64) and offset + size * count > member.path.stat().st_size:
        raise WarpgaugeError(f"{member.source}: is cut short")


def _refuse_other_files(source: Path) -> None:
    if not source.is_file():
        raise WarpgaugeError(f"{source}: {'not a file' if source.exists() else 'no such file'}")
    with source.open("rb") as stream:
        beginning = stream.read(_BEGINNING_BYTES)
    if not beginning:
        raise WarpgaugeError(f"{source}: is empty")
    if beginning.startswith(b"!<thin>"):
        raise WarpgaugeError(f"{source}: cuobjdump cannot read a thin archive: name its objects")
    if b"\0" not in beginning and re.search(rb"^\s*\.target\s+sm_", beginning, re.MULTILINE):
        raise WarpgaugeError(f"{source}: is PTX alone, with no machine code: {HOW_TO_COMPILE}")
