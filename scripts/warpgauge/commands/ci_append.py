"""`warpgauge ci-append RESULTS...`."""

import argparse
from pathlib import Path

from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.folders import iterate_runs
from warpgauge.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="result files or directories")
    add("--remote", default="origin", help="a remote's name, or a URL (default: %(default)s)")
    add("--branch", default="warpgauge-history", help="made if absent (default: %(default)s)")
    add("--clone", type=Path, metavar="DIR", help="leave the branch's files in this new directory")
    add(
        "--last",
        type=int,
        default=0,
        metavar="N",
        help="with --clone, only the files of the N newest appends (default: 0, for all)",
    )


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.history_branch import HistoryBranch, entries_for

    if args.last < 0 or (args.last and not args.clone):
        raise WarpgaugeError("--last needs --clone, and a number from 0 up")
    if args.clone and args.clone.exists() and any(args.clone.iterdir()):
        raise WarpgaugeError(f"{args.clone}: is not empty")
    notes: list[str] = []
    entries = entries_for(run for each in args.results for run in iterate_runs(each, notes))
    for note in notes:
        print(printable(f"Note: {note}"))
    if not entries:
        raise WarpgaugeError(f"{', '.join(map(str, args.results))}: no result files (*.json)")
    branch = HistoryBranch.at(args.remote, args.branch)
    added = branch.append(entries)
    print(printable(f"Added {counted(added, 'new file')} to {args.branch}."))
    if args.clone:
        branch.check_out(args.clone, args.last or None)
    return ExitCode.PASSED
