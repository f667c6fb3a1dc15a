"""`warpgauge diff OLD NEW`."""

import argparse
import re
from pathlib import Path

from warpgauge import outputs
from warpgauge.code.model import CAN_WORSEN, DEFAULT_BLOCK, CodeDiff, Kind
from warpgauge.errors import ExitCode
from warpgauge.memory import collector_paused

_KINDS = {kind.value: kind for kind in CAN_WORSEN}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", type=Path, metavar="OLD", help="a program, library, cubin, folder or wheel")
    add("new", type=Path, metavar="NEW", help="the same from another build")
    add("--markdown", type=Path, metavar="FILE", help="write a pull-request comment")
    add("--json", type=Path, metavar="FILE", help="write every kernel's status and differences")
    add("--listing", metavar="KERNEL", help="print its instructions in both builds, side by side")
    add_comparing_arguments(parser)


def add_comparing_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--fail-on",
        type=_kinds,
        action="extend",
        default=[],
        metavar="KIND,...",
        help="exit 1 if one of these got worse in any kernel, and 3 if code that changed could "
        f"not be compared: {', '.join(_KINDS)}",
    )
    add(
        "--arch",
        type=_architectures,
        action="extend",
        default=[],
        metavar="sm_XX,...",
        help="compare only these architectures",
    )
    add(
        "--block",
        type=_block,
        metavar="THREADS",
        help=f"the block size for occupancy (default: the launch bounds, or else {DEFAULT_BLOCK})",
    )
    add("--all", action="store_true", help="disassemble and print the unchanged kernels too")


def run(args: argparse.Namespace) -> int:
    written = [(args.markdown, outputs.COMMENT), (args.json, outputs.CODE_DIFF)]
    outputs.clear(written, [args.old, args.new])
    diff = compare_builds(args.old, args.new, args, args.listing)
    return publish(diff, args, markdown_file=args.markdown, json_file=args.json)


def compare_builds(
    old: Path, new: Path, args: argparse.Namespace, listed_kernel: str | None = None
) -> CodeDiff:
    from warpgauge.code.tools import require_tools

    require_tools()
    from warpgauge.code.comparison import diff_files

    with collector_paused():
        return diff_files(
            old,
            new,
            architectures=args.arch,
            block=args.block,
            disassemble_all=args.all,
            listed_kernel=listed_kernel,
        )


def publish(
    diff: CodeDiff, args: argparse.Namespace, *, markdown_file: Path | None, json_file: Path | None
) -> int:
    from warpgauge.code.diff_file import diff_document
    from warpgauge.code.outputs import render_comment, terminal_lines

    print("\n".join(terminal_lines(diff, args.fail_on, everything=args.all)))
    if markdown_file:
        outputs.COMMENT.write(markdown_file, render_comment(diff, args.fail_on))
    if json_file:
        outputs.CODE_DIFF.write_json(json_file, diff_document(diff))
    if diff.worsened(args.fail_on):
        return ExitCode.REGRESSION
    return ExitCode.BROKEN if diff.cannot_check(args.fail_on) else ExitCode.PASSED


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _kinds(text: str) -> list[Kind]:
    if unknown := [word for word in _words(text) if word not in _KINDS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(_KINDS)}")
    return [_KINDS[word] for word in _words(text)]


def _architectures(text: str) -> list[str]:
    names = [f"sm_{word.removeprefix('sm_')}" for word in _words(text)]
    if not names or not all(re.fullmatch(r"sm_\d+[af]?", name) for name in names):
        raise argparse.ArgumentTypeError(f"expected names such as sm_90, not {text!r}")
    return names


def _block(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 1024):
        raise argparse.ArgumentTypeError(f"expected 1 to 1024 threads, not {text!r}")
    return int(text)
