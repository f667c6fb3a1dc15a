"""`warpgauge ci-merge DIR`."""

import argparse
from pathlib import Path

from warpgauge import outputs
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.commands.ci_job import add_out_argument, failures_in_summary
from warpgauge.commands.judging import add_judging_arguments, judging_outputs, options_from, publish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shards",
        type=Path,
        metavar="DIR",
        help="holds a folder for each shard: its gate's --out-dir, with its verdicts.json",
    )
    add_out_argument(parser)
    add_judging_arguments(parser)
    parser.epilog = "Give it the thresholds that the shards' gates had."


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.job_folder import clear_job_folder
    from warpgauge.ci.merging import merge, shards_in

    shards = shards_in(args.shards)
    inputs = [args.config, *(path for each in shards for path in each.files)]
    clear_job_folder(args.out, judging_outputs(args), inputs)
    with failures_in_summary(args.out, args.junit):
        outcome = merge(shards, options_from(args), args.out)
    outputs.COMMENT.write(args.out / SUMMARY_FILE, outcome.summary)
    if outcome.comparison:
        publish(outcome.comparison, args)
    print(f"Report: {args.out / 'report/index.html'}")
    return outcome.exit_code
