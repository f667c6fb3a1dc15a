"""`warpgauge gate BASELINE CANDIDATE [-- flags]`."""

import argparse
from dataclasses import replace
from pathlib import Path

from warpgauge import outputs
from warpgauge.commands.gating import add_effort_arguments, effort_from
from warpgauge.commands.judging import add_judging_arguments, judging_outputs, options_from, publish
from warpgauge.drivers.command import Command, files_named_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    program = 'a benchmark binary, or a command in quotes such as "python old/bench.py"'
    parser.add_argument("baseline", metavar="BASELINE", help=program)
    parser.add_argument("candidate", metavar="CANDIDATE", help="the same, after the change")
    add_effort_arguments(parser)
    parser.add_argument(
        "--out-dir",
        type=Path,
        default=Path("warpgauge-gate"),
        metavar="DIR",
        help="keep the results in DIR/baseline and DIR/candidate (default: %(default)s)",
    )
    add_judging_arguments(parser)
    parser.epilog = "Flags after -- go to both programs."
    parser.set_defaults(forwarded=[], prepare=_clear_outputs)


def _clear_outputs(args: argparse.Namespace) -> None:
    programs = [*files_named_in(args.baseline), *files_named_in(args.candidate)]
    outputs.clear(judging_outputs(args), [*programs, args.config])


def run(args: argparse.Namespace) -> int:
    from warpgauge.drivers.binary import Binary
    from warpgauge.drivers.flags import BinaryFlags
    from warpgauge.gate.live import run_gate

    flags = BinaryFlags.parse(args.forwarded)
    options = replace(options_from(args), expect_all_shards=not flags.shard)
    binaries = [Binary(Command.parse(each), flags) for each in (args.baseline, args.candidate)]
    comparison = run_gate(binaries[0], binaries[1], options, effort_from(args), args.out_dir)
    comparison.gate_command = ["warpgauge", "gate", *(each.command.name for each in binaries)]
    for flag in ("threshold", "config"):
        if (value := getattr(args, flag)) is not None:
            comparison.gate_command += [f"--{flag}", str(value)]
    comparison.gate_command += ["--", *flags.common]
    return publish(comparison, args)
