"""`warpgauge compare BASE CAND`."""

import argparse
from pathlib import Path

from warpgauge.commands.judging import add_judging_arguments, options_from, publish
from warpgauge.compare import compare
from warpgauge.results import load_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, metavar="BASE", help="a result file or directory")
    parser.add_argument("candidate", type=Path, metavar="CAND", help="a result file or directory")
    add_judging_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = options_from(args)
    baseline, candidate = load_results(args.baseline), load_results(args.candidate)
    return publish(compare(baseline, candidate, options), args)
