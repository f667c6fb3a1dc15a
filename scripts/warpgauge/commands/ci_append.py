"""`warpgauge ci-append RESULTS...`."""

import argparse
import tempfile
from pathlib import Path

from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.results.grouping import result_files
from warpgauge.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="result files or directories")
    add("--remote", default="origin", help="a remote's name, or a URL (default: %(default)s)")
    add("--branch", default="warpgauge-history", help="made if absent (default: %(default)s)")
    add("--clone", type=Path, metavar="DIR", help="leave the branch's files in this new directory")


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.history_branch import append, entries_for

    entries = entries_for([file for each in args.results for file in result_files(each)])
    if not entries:
        raise WarpgaugeError(f"{', '.join(map(str, args.results))}: no result files (*.json)")
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as scratch:
        added = append(entries, args.remote, args.branch, args.clone or Path(scratch))
    print(printable(f"Added {counted(added, 'new file')} to {args.branch}."))
    return ExitCode.PASSED
