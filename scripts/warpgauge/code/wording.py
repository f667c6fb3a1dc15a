"""The words that the terminal and the comment share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warpgauge.code.locations import where
from warpgauge.code.model import CodeDiff, Direction, Facts, KernelDiff, Kind, Status
from warpgauge.code.names import shortened
from warpgauge.text import counted

HOW_TO_GET_LINES = "Compile both builds with -lineinfo to see the source line of each difference."
_MOST_NAMED = 3


class Remark(NamedTuple):
    text: str
    direction: Direction = Direction.NEUTRAL
    where: str = ""


@dataclass(frozen=True)
class Entry:
    """A kernel, on all the architectures for which there is the same to say."""

    kernel: KernelDiff
    title: str
    architectures: list[str]
    remarks: tuple[Remark, ...]


def headline(diff: CodeDiff, fail_on: Sequence[Kind]) -> str:
    shown = [each for each in diff.kernels if each.is_kernel or each.status is not Status.SAME]
    counts = Counter(each.status for each in shown)
    parts = [f"{counts[status]:,} {status.value}" for status in Status if counts[status]]
    total = counted(len(shown), "kernel")
    if (architectures := len({each.architecture for each in shown})) > 1:
        total += f" over {architectures} architectures"
    text = f"{total}: {', '.join(parts)}" if shown else "no change"
    if diff.gaps:
        text = f"{text}; " * bool(shown) + f"{len(diff.gaps):,} not compared"
    if failed := diff.worsened(fail_on):
        text += f". Failed on {', '.join(kind.value for kind in failed)}"
    elif diff.cannot_check(fail_on):
        text += ". Not passed, because code that changed was not compared"
    return text


def notes(diff: CodeDiff) -> Iterator[str]:
    by_reason = defaultdict(list)
    for gap in diff.gaps:
        by_reason[gap.reason].append(gap)
    for reason, gaps in by_reason.items():
        short = shortened([each.name for each in gaps[:_MOST_NAMED]])
        named = [f"{short[each.name]} for {each.architecture}" for each in gaps[:_MOST_NAMED]]
        more = f" and {len(gaps) - len(named):,} more" * (len(gaps) > len(named))
        yield f"Not compared: {', '.join(named)}{more}, because {reason}."
    if renamed := {e.name for e in diff.kernels if e.status is Status.SAME and e.old_name}:
        yield f"Counted as the same: {counted(len(renamed), 'kernel')} with only another name."
    yield from diff.notes


def hints(diff: CodeDiff) -> Iterator[str]:
    if any(kernel.differences and not kernel.differences[0].places for kernel in diff.kernels):
        yield HOW_TO_GET_LINES


def entries(diff: CodeDiff, fail_on: Sequence[Kind], *, with_same: bool) -> list[Entry]:
    """Those that fail the check come first, so that no limit on length hides them."""
    found: dict[object, Entry] = {}
    kernels = [each for each in diff.kernels if with_same or each.status is not Status.SAME]
    short = shortened({name for each in kernels for name in (each.name, each.old_name) if name})
    for kernel in sorted(kernels, key=lambda each: not each.worsened(fail_on)):
        title = short[kernel.name] + ("" if kernel.is_kernel else " [device function]")
        remarks = tuple(_remarks(kernel, short))
        entry = found.setdefault(
            (kernel.name, kernel.status, remarks), Entry(kernel, title, [], remarks)
        )
        entry.architectures.append(kernel.architecture)
    return list(found.values())


def _remarks(kernel: KernelDiff, short: dict[str, str]) -> Iterator[Remark]:
    yield from (
        Remark(each.text, each.direction, where(each.places)) for each in kernel.differences
    )
    if kernel.old_name or kernel.old_architecture:
        former = short.get(kernel.old_name or ""), kernel.old_architecture
        yield Remark(f"was {' for '.join(filter(None, former))}")
    if kernel.new and not kernel.differences:
        yield Remark(_resources(kernel.new))
        if kernel.new.mix:
            counts = (f"{name}: {count:,}" for name, count in kernel.new.mix.items())
            yield Remark("; ".join(counts))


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
