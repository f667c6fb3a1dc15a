"""`warpgauge record --out-dir DIR -- COMMAND`."""

import argparse
from pathlib import Path

from warpgauge.commands.flags import count
from warpgauge.commands.gating import add_driving_arguments, driving_from
from warpgauge.drivers.command import Command
from warpgauge.errors import WarpgaugeError
from warpgauge.gate.alone import DEFAULT_PROCESSES, record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out-dir", type=Path, required=True, metavar="DIR", help="write DIR/<gpu>.json")
    add(
        "--processes",
        type=count,
        metavar="N",
        help=f"how often to run it (default: {DEFAULT_PROCESSES}, or a warpgauge benchmark's own)",
    )
    add_driving_arguments(parser)
    parser.epilog = "The program and its arguments follow --."
    parser.set_defaults(forwarded=[])


def run(args: argparse.Namespace) -> int:
    words, args.forwarded = args.forwarded, []
    if not words:
        raise WarpgaugeError("give the program after --, as in: -- python train.py")
    if args.processes == 0:
        raise WarpgaugeError("--processes must be 1 or more")
    command = Command.parse(words[0]) if len(words) == 1 else Command.of_words(words)
    recorded = record(command, driving_from(args), args.out_dir, args.processes)
    for path in recorded.files:
        print(f"wrote {path}")
    return recorded.exit_code
