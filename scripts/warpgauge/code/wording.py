"""The words that the terminal and the comment share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from warpgauge.code.model import CodeDiff, Direction, Facts, KernelDiff, Kind, Status
from warpgauge.text import counted


@dataclass(frozen=True)
class Entry:
    """A kernel, on all the architectures for which there is the same to say."""

    kernel: KernelDiff
    architectures: list[str]
    lines: tuple[tuple[str, Direction], ...]

    @property
    def title(self) -> str:
        return self.kernel.name + ("" if self.kernel.is_kernel else " [device function]")


def headline(diff: CodeDiff, fail_on: Sequence[Kind]) -> str:
    shown = [each for each in diff.kernels if each.is_kernel or each.status is not Status.SAME]
    counts = Counter(each.status for each in shown)
    parts = [f"{counts[status]:,} {status.value}" for status in Status if counts[status]]
    total = counted(len(shown), "kernel")
    if (architectures := len({each.architecture for each in shown})) > 1:
        total += f" over {architectures} architectures"
    text = f"{total}: {', '.join(parts)}" if shown else "no change"
    if failed := diff.worsened(fail_on):
        text += f". Failed on {', '.join(kind.value for kind in failed)}"
    return text


def entries(diff: CodeDiff, fail_on: Sequence[Kind], *, with_same: bool) -> list[Entry]:
    """Those that fail the check come first, so that no limit on length hides them."""
    found: dict[object, Entry] = {}
    for kernel in sorted(diff.kernels, key=lambda each: not each.worsened(fail_on)):
        if with_same or kernel.status is not Status.SAME:
            lines = tuple(_lines(kernel))
            entry = found.setdefault((kernel.name, kernel.status, lines), Entry(kernel, [], lines))
            entry.architectures.append(kernel.architecture)
    return list(found.values())


def _lines(kernel: KernelDiff) -> Iterator[tuple[str, Direction]]:
    yield from ((each.text, each.direction) for each in kernel.differences)
    if kernel.new and not kernel.differences:
        yield _resources(kernel.new), Direction.NEUTRAL
        if kernel.new.mix:
            counts = (f"{name}: {count:,}" for name, count in kernel.new.mix.items())
            yield "; ".join(counts), Direction.NEUTRAL


def _resources(facts: Facts) -> str:
    sizes = {
        "spills": facts.spill_bytes,
        "stack": facts.stack_bytes,
        "shared memory": facts.shared_bytes,
    }
    parts = [f"registers: {facts.registers}"]
    parts += [f"{name}: {size:,} bytes" for name, size in sizes.items() if size is not None]
    if occupancy := facts.occupancy:
        parts.append(f"occupancy: {occupancy.fraction:.0%} at {occupancy.block} threads")
    return "; ".join(parts)
