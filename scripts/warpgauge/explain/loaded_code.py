"""Finds the machine code of a kernel that a program launched.

src/trace/kept_code.hpp describes the folder in which the program leaves what it loaded.
"""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.cubin import read_cubin
from warpgauge.code.extraction import CubinFile, extract
from warpgauge.code.kernels import Kernel, find_kernels
from warpgauge.model.inventory import Operation

# A library's cubin may hold a thousand kernels, and takes seconds to read.
_SMALL_BYTES = 1 << 20


class LoadedCode:
    def __init__(self, folder: Path, files: Sequence[Path], compute_capability: int) -> None:
        """`files` are the program's, for one that was built before programs left their code."""
        self._folder, self._files, self._capability = folder, files, compute_capability
        self._unpacked: dict[Path, list[CubinFile]] = {}
        self._read: dict[Path, list[Kernel]] = {}
        # By symbol: each cubin that has it, by the kernel's fingerprint there.
        self._left: dict[str, dict[str, Path]] = defaultdict(dict)
        self._launched = {each.stem: each for each in folder.glob("*.launched")}
        for index in sorted(folder.glob("*.kernels")):
            for line in index.read_text(errors="replace").splitlines():
                fingerprint, _, symbol = line.partition(" ")
                self._left[symbol][fingerprint] = index.with_suffix(".cubin")

    def of(self, launch: Operation, is_needed: bool) -> Kernel | None:
        """None unless exactly one kernel fits. A large cubin is read only if it `is_needed`."""
        assert launch.kernel
        symbol = launch.kernel.symbol
        found = [
            kernel
            for cubin in self._cubins(symbol, launch.kernel.fingerprint or "")
            if is_needed or cubin.path in self._read or cubin.path.stat().st_size < _SMALL_BYTES
            for kernel in self._kernels_in(cubin)
            if kernel.entry.symbol == symbol
        ]
        if len({each.fingerprint for each in found}) > 1:
            found = [each for each in found if _fits(each, launch)]
        return found[0] if len({each.fingerprint for each in found}) == 1 else None

    def _cubins(self, symbol: str, fingerprint: str) -> list[CubinFile]:
        if self._left:
            # A traced command joins the fingerprints of kernels that share a symbol.
            file = self._launched.get(fingerprint)
            loaded = file.read_text() if file else ""
            paths = [path for each, path in self._left[symbol].items() if each in loaded]
            return list(self._extracted(paths))
        name = b"\0.text.%b\0" % symbol.encode()
        found = [each for each in self._in_files if name in each.path.read_bytes()]
        # The card runs the newest code that is not too new for it.
        newest = max((capability_of(each.architecture) for each in found), default=0)
        return [each for each in found if capability_of(each.architecture) == newest]

    @cached_property
    def _in_files(self) -> list[CubinFile]:
        cubins = self._extracted(self._files)
        return [each for each in cubins if capability_of(each.architecture) <= self._capability]

    def _extracted(self, files: Sequence[Path]) -> Iterator[CubinFile]:
        for file in files:
            if file not in self._unpacked:
                folder = Path(tempfile.mkdtemp(dir=self._folder), "code")
                self._unpacked[file] = extract(file, folder).cubins
            yield from self._unpacked[file]

    def _kernels_in(self, cubin: CubinFile) -> list[Kernel]:
        if cubin.path not in self._read:
            self._read[cubin.path] = find_kernels([(cubin.architecture, read_cubin(cubin))])
        return self._read[cubin.path]


def _fits(kernel: Kernel, launch: Operation) -> bool:
    """Triton's variants of a kernel mostly differ in these."""
    entry, threads = kernel.entry, math.prod(launch.block or ())
    has_other_block = entry.requires_max_threads and entry.max_threads != threads
    return bool(
        launch.kernel and launch.kernel.registers == kernel.registers and not has_other_block
    )
