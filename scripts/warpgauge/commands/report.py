"""`warpgauge report RESULTS --out DIR`."""

import argparse
from pathlib import Path

from warpgauge.commands.judging import options_from
from warpgauge.errors import ExitCode
from warpgauge.results import load_results
from warpgauge.text import counted, printable

_MOST_NOTES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a result file or directory")
    add("--out", type=Path, metavar="DIR", required=True, help="where index.html and the plots go")
    add("--baseline", type=Path, metavar="BASE", help="results to judge against")
    add("--x", metavar="AXIS", help="the axis to draw along, in the benchmarks that have it")
    add("--recorded", action="store_true", help="label the results as recorded, not just measured")
    judging = parser.add_argument_group(
        "judging", "As in `warpgauge compare`. They shape the verdicts, never the exit code."
    )
    judging.add_argument("--threshold", metavar="PERCENT")
    judging.add_argument("--config", type=Path, metavar="FILE")
    for flag in ("--allow-missing", "--any-gpu", "--shipped-only", "--fail-on-inconclusive"):
        judging.add_argument(flag, action="store_true")


def run(args: argparse.Namespace) -> int:
    options = options_from(args)
    groups = load_results(args.results)
    baseline = load_results(args.baseline) if args.baseline else None

    from warpgauge.report.writing import write_report

    written = write_report(groups, args.out, baseline, options, args.x, args.recorded)
    contents = written.contents
    lines = [written.headline.text, *contents.problems, *contents.axis_notes[:_MOST_NOTES]]
    lines.append(f"Report: {written.page}, with {counted(len(contents.plots), 'plot')}")
    print("\n".join(map(printable, lines)))
    return ExitCode.PASSED
