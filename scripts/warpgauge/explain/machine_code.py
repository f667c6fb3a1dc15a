"""Compares the machine code of the kernels that changed, in the programs and their libraries."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.model import CodeDiff, KernelDiff
from warpgauge.code.tools import require_tools
from warpgauge.drivers.executables import digest_of
from warpgauge.gate.recording import Recording
from warpgauge.model.inventory import CodeDifference, Kernel
from warpgauge.settings import Settings


def add_code_differences(
    changed: Mapping[Kernel, Kernel], before: Recording, after: Recording
) -> list[str]:
    """`changed` gives the baseline's kernel for each of the candidate's. Returns hints."""
    if not changed:
        return []
    files = _differing(before.driver.code_files, after.driver.code_files)
    if not all(files):
        return []
    require_tools()
    # These need the extra's packages.
    from warpgauge.code.names import readable
    from warpgauge.code.wording import hints

    card = after.results().context.get("gpu") or {}
    by_name = _as_run(_diff(*files), capability_of(card.get("compute_capability", "0")))
    found = {each: by_name[name] for each in changed if (name := readable(each.symbol)) in by_name}
    settings = after.driver.command.settings
    compared = {
        new: replace(
            new, compared_with=changed[new].fingerprint, differences=_differences(each, settings)
        )
        for new, each in found.items()
    }
    for name, operations in after.inventory.items():
        after.inventory[name] = tuple(
            replace(each, kernel=compared[each.kernel]) if each.kernel in compared else each
            for each in operations
        )
    return list(hints(CodeDiff(list(found.values()))))


def _differing(*sides: Sequence[Path]) -> list[list[Path]]:
    """A library that both sides have unchanged may be huge."""
    old, new = ({digest_of(file) for file in side} for side in sides)
    return [[file for file in side if digest_of(file) not in old & new] for side in sides]


def _diff(old: Sequence[Path], new: Sequence[Path]) -> CodeDiff:
    """Each side's files count as one, so a kernel may have moved between them."""
    from warpgauge.code.comparison import diff_files

    with tempfile.TemporaryDirectory(prefix="warpgauge-") as scratch:
        folders = Path(scratch, "baseline"), Path(scratch, "candidate")
        for folder, files in zip(folders, (old, new), strict=True):
            folder.mkdir()
            for number, file in enumerate(files):
                (folder / f"{number}-{file.name}").symlink_to(file.resolve())
        return diff_files(*folders)


def _as_run(diff: CodeDiff, compute_capability: int) -> dict[str, KernelDiff]:
    """By name. The card runs the newest code that is not too new for it."""
    return {
        each.name: each
        for each in sorted(diff.kernels, key=lambda each: capability_of(each.architecture))
        if each.old and each.new and capability_of(each.architecture) <= compute_capability
    }


def _differences(kernel: KernelDiff, settings: Settings) -> tuple[CodeDifference, ...]:
    from warpgauge.code.differences import is_substantial
    from warpgauge.code.wording import where

    return tuple(
        CodeDifference(
            each.kind.value,
            each.direction.value,
            each.text,
            is_substantial(each),
            settings.hidden_in(where(each.places[:1])),
        )
        for each in kernel.differences
    )
