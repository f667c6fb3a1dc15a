"""Compares two builds: extracts their cubins, hashes the code, and disassembles what differs."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from warpgauge.code.architectures import MULTIPROCESSORS, capability_of, is_among
from warpgauge.code.cubin import Cubin, read_cubin
from warpgauge.code.differences import rank
from warpgauge.code.extraction import Extracted, extract
from warpgauge.code.inspection import VARIABLES_MOVED, compare_pair, inspect_pairs
from warpgauge.code.kernels import Kernel, find_kernels
from warpgauge.code.listings import side_by_side
from warpgauge.code.model import CodeDiff, Gap, KernelDiff, Kind, Status
from warpgauge.code.names import is_warpgauges_own
from warpgauge.code.pairing import Pair, pair_kernels
from warpgauge.code.ptx import source_digests
from warpgauge.code.uncompiled import compare_uncompiled
from warpgauge.errors import WarpgaugeError
from warpgauge.text import counted

# The code for one run of nvdisasm, which bounds its memory: some 750 bytes an instruction.
_BATCH_BYTES = 16 << 20
# Less than this is read sooner than processes start.
_PARALLEL_READ_BYTES = 2 << 20
_MOST_PROCESSES = 8

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def diff_files(
    old: Path,
    new: Path,
    *,
    architectures: Sequence[str] = (),
    block: int | None = None,
    disassemble_all: bool = False,
    listed_kernel: str | None = None,
) -> CodeDiff:
    """`architectures` restricts the comparison; `sm_90` includes `sm_90a`."""
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as name:
        with ThreadPoolExecutor() as threads:
            sides = list(threads.map(extract, (old, new), (Path(name, "old"), Path(name, "new"))))
        cubins = _read_cubins(sides, architectures)
        uncompiled = compare_uncompiled(sides, list(map(_compiled, cubins)), architectures)
        found = [find_kernels(side) for side in cubins]
        before, after = ([k for k in side if not is_warpgauges_own(k.name)] for side in found)
        if not any(found) and not uncompiled.gaps and not uncompiled.notes:
            wanted = f" for {', '.join(architectures)}" if architectures else ""
            raise WarpgaugeError(f"{old} and {new}: neither holds a kernel's device code{wanted}")
        all_pairs = pair_kernels(before, after)
        listing = list(side_by_side(all_pairs, listed_kernel)) if listed_kernel else []
        kernels, unsettled = [], []
        for pair in all_pairs:
            if disassemble_all or (pair.new and not pair.is_identical):
                unsettled.append(pair)
            else:
                kernels.append(compare_pair(pair, block, listings=None))
        batches = list(_batches(unsettled))
        results = _in_parallel(partial(inspect_pairs, block=block), batches)
        pairs = [pair for batch in batches for pair in batch]
        inspected = _excuse_moves(sides, pairs, [k for each in results for k in each.kernels])
        kernels += inspected.kernels
    parts = uncompiled, *results, inspected
    notes = [*_architecture_notes(before, after), *(note for each in parts for note in each.notes)]
    gaps = [*(gap for each in parts for gap in each.gaps), *_gaps(kernels)]
    kernels = sorted(_without_repeats(kernels), key=_urgency)
    return CodeDiff(kernels, list(dict.fromkeys(notes)), list(dict.fromkeys(gaps)), listing)


def _read_cubins(sides: list[Extracted], wanted: Sequence[str]) -> list[list[tuple[str, Cubin]]]:
    """With their architectures."""
    chosen = [
        [each for each in side.cubins if is_among(each.architecture, wanted)] for side in sides
    ]
    # A cubin that both builds hold is read once.
    files = list({each.digest: each for side in chosen for each in side}.values())
    is_large = sum(each.path.stat().st_size for each in files) > _PARALLEL_READ_BYTES
    read = _in_parallel(read_cubin, files) if is_large else map(read_cubin, files)
    cubins = {file.digest: cubin for file, cubin in zip(files, read, strict=True)}
    return [[(each.architecture, cubins[each.digest]) for each in side] for side in chosen]


def _compiled(cubins: list[tuple[str, Cubin]]) -> set[tuple[str, int]]:
    return {
        (symbol, capability)
        for architecture, cubin in cubins
        for capability in (capability_of(architecture), cubin.ptx_capability)
        for symbol in cubin.functions
    }


def _gaps(kernels: list[KernelDiff]) -> Iterator[Gap]:
    paired = {each.name for each in kernels if each.old and each.new}
    removed = {each.name for each in kernels if not each.new}
    has_new = any(each.new for each in kernels)
    for each in kernels:
        if not each.old and each.name in removed and each.name not in paired:
            yield Gap(each.name, each.architecture, "the old build has it for other architectures")
        elif not paired and (each.new or not has_new):
            yield Gap(each.name, each.architecture, "the builds have no kernel in common")
        elif each.differences and each.is_kernel and each.new and not each.new.occupancy:
            yield Gap(each.name, each.architecture, "its occupancy is not known", (Kind.OCCUPANCY,))


def _excuse_moves(sides: list[Extracted], pairs: list[Pair], kernels: list[KernelDiff]) -> CodeDiff:
    """Makes `same` the kernels whose PTX shows that only a moved variable altered their code."""
    suspects = {
        index: pair
        for index, (pair, kernel) in enumerate(zip(pairs, kernels, strict=True))
        if any(each.text == VARIABLES_MOVED.text for each in kernel.differences)
        and all(each.kind in (Kind.INSTRUCTIONS, Kind.CODE) for each in kernel.differences)
        and len({each.entry.compiler for each in pair.kernels}) == 1
    }
    if not suspects:
        return CodeDiff(kernels)
    before, after = (
        source_digests(side.ptx, [pair.kernels[which] for pair in suspects.values()])
        for which, side in enumerate(sides)
    )
    excused = 0
    for index, pair in suspects.items():
        old, new = ((each.name, capability_of(each.architecture)) for each in pair.kernels)
        if old in before and before[old] == after.get(new):
            kernels[index] = replace(kernels[index], status=Status.SAME, differences=())
            excused += 1
    note = (
        f"Counted as the same: {counted(excused, 'kernel')} with unchanged PTX, whose machine code "
        "differs only because variables moved."
    )
    return CodeDiff(kernels, [note] if excused else [])


def _architecture_notes(old: list[Kernel], new: list[Kernel]) -> Iterator[str]:
    before, after = ({each.architecture for each in side} for side in (old, new))
    for which, one, other in (("old", before, after), ("new", after, before)):
        capabilities = set(map(capability_of, other))
        if only := {each for each in one if capability_of(each) not in capabilities}:
            yield f"Only the {which} build has code for {_listed(only)}."
    if unknown := {each for each in after if capability_of(each) not in MULTIPROCESSORS}:
        yield f"Occupancy was not compared for {_listed(unknown)}, whose limits are not known."


def _listed(architectures: set[str]) -> str:
    return ", ".join(sorted(architectures, key=lambda each: (capability_of(each), each)))


def _batches(pairs: list[Pair]) -> Iterator[list[Pair]]:
    by_architecture = defaultdict(list)
    for pair in pairs:
        by_architecture[pair.kernels[0].architecture].append(pair)
    for group in by_architecture.values():
        start = size = 0
        for end, pair in enumerate(group, 1):
            size += sum(part.function.code_size for each in pair.kernels for part in each.parts)
            if size >= _BATCH_BYTES or end == len(group):
                yield group[start:end]
                start, size = end, 0


def _in_parallel(work: Callable[[_Task], _Result], tasks: list[_Task]) -> list[_Result]:
    processes = min(len(tasks), len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    if processes <= 1:
        return list(map(work, tasks))
    with ProcessPoolExecutor(processes) as pool:
        return list(pool.map(work, tasks))


def _without_repeats(kernels: list[KernelDiff]) -> list[KernelDiff]:
    """Translation units that hold the same kernel give one entry for each distinct outcome."""
    distinct = {(k.name, k.architecture, k.status, k.differences): k for k in reversed(kernels)}
    changed = {(k.name, k.architecture) for k in kernels if k.status is Status.CHANGED}
    return [
        each
        for each in distinct.values()
        if each.status is not Status.SAME or (each.name, each.architecture) not in changed
    ]


def _urgency(kernel: KernelDiff) -> tuple[object, ...]:
    first = [(*rank(each), -each.size) for each in kernel.differences[:1]]
    status = list(Status).index(kernel.status)
    return status, first, kernel.name, capability_of(kernel.architecture), kernel.architecture
