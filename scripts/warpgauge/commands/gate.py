"""`warpgauge gate BASE_BINARY CAND_BINARY [-- flags]`."""

import argparse
from dataclasses import replace
from pathlib import Path

from warpgauge.commands.flags import positive_seconds
from warpgauge.commands.judging import add_judging_arguments, options_from, publish
from warpgauge.gate.rounds import DEFAULT_BUDGET_ROUNDS, DEFAULT_BUDGET_S


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, metavar="BASE_BINARY")
    parser.add_argument("candidate", type=Path, metavar="CAND_BINARY")
    parser.add_argument(
        "--budget",
        type=positive_seconds,
        metavar="SECONDS",
        help=f"time for measuring (default: {DEFAULT_BUDGET_S:g}, or for a large suite that of "
        f"{DEFAULT_BUDGET_ROUNDS} runs of both binaries; up to twice that if something looks "
        "slower)",
    )
    parser.add_argument(
        "--out-dir",
        type=Path,
        default=Path("warpgauge-gate"),
        metavar="DIR",
        help="keep the results in DIR/baseline and DIR/candidate (default: %(default)s)",
    )
    add_judging_arguments(parser)
    parser.epilog = "Flags after -- go to both binaries."
    parser.set_defaults(forwarded=[])


def run(args: argparse.Namespace) -> int:
    from warpgauge.gate.binary import Binary
    from warpgauge.gate.flags import BinaryFlags
    from warpgauge.gate.live import run_gate

    flags = BinaryFlags.parse(args.forwarded)
    options = replace(options_from(args), expect_all_shards=not flags.shard)
    binaries = Binary(args.baseline, flags), Binary(args.candidate, flags)
    comparison = run_gate(*binaries, options, args.budget, args.out_dir)
    comparison.gate_command = ["warpgauge", "gate", str(args.baseline), str(args.candidate)]
    for flag in ("threshold", "config"):
        if (value := getattr(args, flag)) is not None:
            comparison.gate_command += [f"--{flag}", str(value)]
    comparison.gate_command += ["--", *flags.common]
    return publish(comparison, args)
