"""`warpgauge gate BASELINE CANDIDATE [-- flags]`."""

import argparse
from pathlib import Path

from warpgauge import outputs
from warpgauge.commands.gating import add_effort_arguments, gate_from
from warpgauge.commands.judging import (
    add_judging_arguments,
    judging_outputs,
    publish,
    publish_error,
)
from warpgauge.drivers.command import Command, files_named_in
from warpgauge.errors import ExitCode, WarpgaugeError

# The command for measuring again repeats these, so that it gives the same verdict.
_DECIDING_FLAGS = (
    *("threshold", "config", "allow-missing", "shipped-only", "fail-on-inconclusive"),
    *("budget", "process-timeout", "no-counters", "as", "range", "devices"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    program = 'a program, a folder of benchmarks, or a command in quotes such as "pytest bench"'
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
    baseline, candidate = map(Command.parse, (args.baseline, args.candidate))
    words = []
    for flag in _DECIDING_FLAGS:
        value = getattr(args, flag.replace("-", "_"))
        if value is True:
            words.append(f"--{flag}")
        elif value:
            text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
            words += [f"--{flag}", text]
    try:
        comparison = gate_from(args, args.out_dir, words)(baseline, candidate)
    except WarpgaugeError as error:
        if error.exit_code is ExitCode.BROKEN:
            publish_error(error, args.markdown, args.junit)
        raise
    return publish(comparison, args)
