"""`warpgauge report RESULTS --out DIR`."""

import argparse
from contextlib import suppress
from pathlib import Path

from warpgauge import outputs
from warpgauge.commands.judging import options_from
from warpgauge.errors import ExitCode
from warpgauge.formats.loading import load_results, load_sides
from warpgauge.show.report.choices import Choices
from warpgauge.text import counted, printable

_MOST_NOTES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a result file or directory")
    add("--out", type=Path, metavar="DIR", required=True, help="where index.html and the plots go")
    add("--baseline", type=Path, metavar="BASE", help="results to judge against")
    add("--x", metavar="AXIS", help="the tuning axis or the problem size to draw along")
    add(
        "--versions",
        action="append",
        default=[],
        metavar="NAME",
        help="draw a line for each value of this axis, or for each benchmark that matches this "
        "pattern, such as 'layernorm_*'; may be repeated",
    )
    add(
        "--peak-tflops",
        type=_peak,
        metavar="TFLOPS",
        help="the GPU's arithmetic peak for your kernels (default: its FP32 peak)",
    )
    add("--recorded", action="store_true", help="label the results as recorded, not just measured")
    add("--all-plots", action="store_true", help="also draw each untuned workload's processes")
    judging = parser.add_argument_group(
        "judging", "As in `warpgauge compare`. They shape the verdicts, never the exit code."
    )
    judging.add_argument("--threshold", metavar="PERCENT")
    judging.add_argument("--config", type=Path, metavar="FILE")
    for flag in ("--allow-missing", "--any-gpu", "--shipped-only", "--fail-on-inconclusive"):
        judging.add_argument(flag, action="store_true")


def _peak(text: str) -> float:
    with suppress(ValueError):
        if 1e-6 < (tflops := float(text)) < 1e9:
            return tflops
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of TFLOP/s, such as 989")


def run(args: argparse.Namespace) -> int:
    page = (args.out / outputs.PAGE_FILE, outputs.REPORT_PAGE)
    outputs.claim([page], [args.results, args.baseline, args.config])
    options = options_from(args)
    if args.baseline:
        baseline, groups = load_sides(args.baseline, args.results)
    else:
        baseline, groups = None, load_results(args.results)

    from warpgauge.show.report.writing import write_report

    choices = Choices(args.x, tuple(args.versions), args.peak_tflops, args.recorded, args.all_plots)
    written = write_report(groups, args.out, baseline, options, choices)
    contents = written.contents
    on_reading = list(dict.fromkeys(note for group in groups for note in group.notes))
    lines = [written.headline.text, *contents.problems]
    lines += contents.axis_notes[:_MOST_NOTES] + on_reading[:_MOST_NOTES]
    lines.append(f"Report: {written.page}, with {counted(len(contents.plots), 'plot')}")
    print("\n".join(map(printable, lines)))
    return ExitCode.PASSED
