"""The flags and outputs that `compare` and `gate` share."""

import argparse
from pathlib import Path

from warpgauge import markdown, outputs
from warpgauge.errors import WarpgaugeError
from warpgauge.judge.findings import Comparison, Options
from warpgauge.judge.thresholds import load_thresholds


def add_threshold_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--threshold",
        metavar="PERCENT",
        help="the slowdown that counts, such as 2%% (default: 1%%, 3%% or 5%%, by the evidence)",
    )
    add("--config", type=Path, metavar="FILE", help="thresholds and accepted costs, in TOML")
    add(
        "--shipped-only",
        action="store_true",
        help="let only the shipped and best configurations' times decide the exit code",
    )


def add_judging_arguments(parser: argparse.ArgumentParser) -> None:
    add_threshold_arguments(parser)
    add = parser.add_argument
    add("--json", type=Path, metavar="FILE", help="write the verdict file")
    add("--markdown", type=Path, metavar="FILE", help="write a pull-request comment")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML, a test for each configuration")
    add("--allow-missing", action="store_true", help="pass when the candidate lacks a benchmark")
    add("--require-all-gpus", action="store_true", help="exit 3 when only the baseline has a GPU")
    add("--any-gpu", action="store_true", help="compare different GPU models, one a side")
    add("--fail-on-inconclusive", action="store_true", help="exit 1 on an inconclusive verdict")
    add("--all", action="store_true", help="print every row and note")


def judging_outputs(args: argparse.Namespace) -> outputs.Outputs:
    return [
        (args.json, outputs.VERDICTS),
        (args.markdown, outputs.COMMENT),
        (args.junit, outputs.JUNIT),
    ]


def options_from(args: argparse.Namespace) -> Options:
    return Options(
        thresholds=load_thresholds(args.threshold, args.config),
        allow_missing=args.allow_missing,
        any_gpu=args.any_gpu,
        shipped_only=args.shipped_only,
        fail_on_inconclusive=args.fail_on_inconclusive,
        # The report has no exit code to change, and so no such flag.
        require_all_gpus=getattr(args, "require_all_gpus", False),
    )


def publish(comparison: Comparison, args: argparse.Namespace) -> int:
    """Writes every output that was asked for, and returns the exit code."""
    from warpgauge.show.annotations import annotate_causes
    from warpgauge.show.comment import render_comment
    from warpgauge.show.junit import render_junit
    from warpgauge.show.terminal import print_comparison
    from warpgauge.show.verdict_file import verdict_document

    if args.json:
        outputs.VERDICTS.write_json(args.json, verdict_document(comparison), indent=None)
    if args.markdown:
        outputs.COMMENT.write(args.markdown, render_comment(comparison))
    if args.junit:
        outputs.JUNIT.write(args.junit, render_junit(comparison))
    print_comparison(comparison, args.all)
    annotate_causes(comparison)
    return comparison.exit_code


def publish_error(error: WarpgaugeError, comment: Path | None, junit: Path | None) -> None:
    """For a job that came to no comparison."""
    from warpgauge.show.junit import render_outcome

    if comment:
        outputs.COMMENT.write(comment, f"### warpgauge: Broken\n\n{markdown.escape(str(error))}\n")
    if junit:
        outputs.JUNIT.write(junit, render_outcome(error.exit_code, f"Broken: {error}"))
