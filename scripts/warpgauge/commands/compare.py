"""`warpgauge compare BASE CAND`."""

import argparse
from pathlib import Path

from warpgauge import outputs
from warpgauge.commands.judging import add_judging_arguments, judging_outputs, options_from, publish
from warpgauge.explain.causes import explain
from warpgauge.formats.loading import load_sides
from warpgauge.judge.comparison import compare
from warpgauge.memory import collector_paused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, metavar="BASE", help="a result file or directory")
    parser.add_argument("candidate", type=Path, metavar="CAND", help="a result file or directory")
    add_judging_arguments(parser)
    parser.set_defaults(prepare=_clear_outputs)


def _clear_outputs(args: argparse.Namespace) -> None:
    outputs.clear(judging_outputs(args), [args.baseline, args.candidate, args.config])


def run(args: argparse.Namespace) -> int:
    options = options_from(args)
    with collector_paused():
        baseline, candidate = load_sides(args.baseline, args.candidate)
        return publish(explain(compare(baseline, candidate, options)), args)
