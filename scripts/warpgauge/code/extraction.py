"""Takes the cubins out of an executable, a library, an object or a fatbin."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from warpgauge.code.tools import complaint, installations, run_tool
from warpgauge.errors import WarpgaugeError

# cuobjdump names its output after its input, and mangles unusual names.
_INPUT = "input"
_ARCHITECTURE = re.compile(r"\.(sm_\d+[a-z]?)\.(?:cubin|ptx)$", re.MULTILINE)
_HOW_TO_COMPILE = "compile for a real architecture, such as -arch=sm_90"
_NO_CODE = "holds no CUDA device code, and diff reads no other kind, such as AMD's"
_BEGINNING_BYTES = 4096


@dataclass(frozen=True)
class CubinFile:
    path: Path
    architecture: str
    digest: bytes
    source: Path  # The user's file, for messages.


@dataclass(frozen=True)
class Extracted:
    cubins: list[CubinFile]
    notes: list[str]
    folder: Path

    def ptx_files(self) -> list[Path]:
        """Extracted on demand, since they are seldom needed."""
        run_tool(installations("cuobjdump")[0], "--extract-ptx", "all", _INPUT, folder=self.folder)
        return sorted(self.folder.glob("*.ptx"))


def extract(source: Path, folder: Path) -> Extracted:
    """Writes the cubins into `folder`, which must not exist yet."""
    _refuse_other_files(source)
    folder.mkdir()
    (folder / _INPUT).symlink_to(source.resolve())
    cuobjdump = installations("cuobjdump")[0]
    result = run_tool(cuobjdump, "--extract-elf", "all", _INPUT, folder=folder)
    if "does not contain device code" in result.stderr:
        raise WarpgaugeError(f"{source}: {_NO_CODE}")
    if result.returncode:
        cause = complaint(result).replace(str(folder / _INPUT), source.name)
        raise WarpgaugeError(f"{source}: cuobjdump cannot read it: {cause}")
    # Shorter names first puts input.9 before input.10, which is the order of linking.
    paths = sorted(folder.glob("*.cubin"), key=lambda each: (each.name.rfind(".sm_"), each.name))
    cubins = [
        CubinFile(path, found[1], hashlib.sha256(path.read_bytes()).digest(), source)
        for path in paths
        if (found := _ARCHITECTURE.search(path.name))
    ]
    ptx = _ARCHITECTURE.findall(run_tool(cuobjdump, "--list-ptx", _INPUT, folder=folder).stdout)
    if not cubins and ptx:
        raise WarpgaugeError(f"{source}: holds PTX alone, and no machine code: {_HOW_TO_COMPILE}")
    if not cubins and "nvvm code" in run_tool(cuobjdump, _INPUT, folder=folder).stdout:
        raise WarpgaugeError(
            f"{source}: holds no machine code, only input for link-time optimisation: "
            "compare the linked files"
        )
    if not cubins:
        raise WarpgaugeError(f"{source}: {_NO_CODE}")
    notes = []
    # A source file gives at most one cubin and one PTX for each architecture.
    if max(Counter(ptx).values(), default=0) > len(cubins):
        notes.append(f"Part of {source} is PTX alone, and its kernels were not compared.")
    return Extracted(cubins, notes, folder)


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
        raise WarpgaugeError(f"{source}: is PTX alone, with no machine code: {_HOW_TO_COMPILE}")
