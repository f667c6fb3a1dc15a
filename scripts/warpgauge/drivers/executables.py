"""What a compiled program and its libraries show of themselves, without being run."""

import hashlib
import mmap
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from warpgauge.drivers.kind import Kind

# Text that stripping leaves. A warpgauge benchmark holds Google Benchmark too, so it comes first.
_MARKS = {
    Kind.WARPGAUGE: [b"warpgauge_schema"],
    Kind.NVBENCH: [b"N7nvbench"],
    # Its flags where it is linked statically, and else the calls that start it or register with it.
    Kind.GBENCH: [
        b"benchmark_list_tests",
        b"_ZN9benchmark10Initialize",
        b"_ZN9benchmark8internal25RegisterBenchmarkInternal",
    ],
}
_GPU_CODE = [b".nv_fatbin", b".hip_fatbin"]
_CUDA = [b".nv_fatbin", b"libcudart.so", b"libcuda.so"]
# A harness's library, which a program may link and never call, or a vendor's.
_NOT_THE_PROJECTS = re.compile(
    r"^/(usr/)?lib(64)?/|/(site|dist)-packages/|/lib(benchmark|nvbench)[^/]*$"
    r"|/lib(cu(da|blas|dnn|fft|file|pti|rand|solver|sparse|tensor)|nccl|npp|nv(idia|rtc|Jit))[^/]*$"
)
_LISTED_LIBRARY = re.compile(r" => (/.*) \(0x[0-9a-f]+\)$", re.MULTILINE)
_CHUNK_BYTES = 2**20


class Executable:
    def __init__(self, path: Path, settings: Mapping[str, str], directory: Path) -> None:
        """`settings` and `directory` are those that it would run with."""
        self.path = path
        listed = ""
        with suppress(OSError):
            listed = subprocess.run(
                ["ldd", str(path)],
                cwd=directory,
                env={**os.environ, **settings, "PATH": os.defpath},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="surrogateescape",
            ).stdout
        found = [os.path.realpath(each) for each in _LISTED_LIBRARY.findall(listed)]
        # The project's own.
        self.libraries = [Path(each) for each in found if not _NOT_THE_PROJECTS.search(each)]

    @property
    def kind(self) -> Kind:
        return next((kind for kind, marks in _MARKS.items() if self._holds(marks)), Kind.COMMAND)

    @property
    def uses_cuda(self) -> bool:
        return self._holds(_CUDA)

    @property
    def libraries_with_kernels(self) -> list[Path]:
        return [each for each in self.libraries if _holds(each, _GPU_CODE)]

    @property
    def code_files(self) -> list[Path]:
        """Itself and its libraries, as far as they hold kernels."""
        return [each for each in self.files if _holds(each, _GPU_CODE)]

    @property
    def files(self) -> list[Path]:
        return [self.path, *self.libraries]

    def _holds(self, marks: list[bytes]) -> bool:
        return any(_holds(each, marks) for each in self.files)


def opened_libraries(executable: Executable, folder: Path) -> set[Path]:
    """The project's libraries of kernels that it opened itself, as it listed them in `folder`."""
    listed = []
    with suppress(FileNotFoundError):
        listed = os.fsdecode((folder / "libraries").read_bytes()).splitlines()
    paths = {Path(each).resolve() for each in set(listed)} - {*executable.libraries}
    own = (each for each in paths if not _NOT_THE_PROJECTS.search(str(each)))
    return {each for each in own if is_compiled(each) and _holds(each, _GPU_CODE)}


def binary_hash(executables: Iterable[Executable]) -> str:
    """Of their content now, and their libraries'."""
    digests = "".join(digest_of(file) for each in executables for file in each.files)
    return hashlib.sha256(digests.encode()).hexdigest()[:16]


def digest_of(path: Path) -> str:
    return _digest(path, path.stat().st_mtime_ns)


def is_compiled(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"
    return False


def _holds(path: Path, marks: Iterable[bytes]) -> bool:
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as content:
        return any(content.find(mark) >= 0 for mark in marks)


@cache
def _digest(path: Path, _version: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
