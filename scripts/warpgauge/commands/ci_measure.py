"""`warpgauge ci-measure (--binary PATH | --command COMMAND) [--base REV] [-- flags]`."""

import argparse
from functools import partial

from warpgauge import outputs
from warpgauge.builds.recipes import AnyRecipe, CommandRecipe
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.commands.building import add_recipe_arguments, benchmark_recipe_from
from warpgauge.commands.ci_job import add_job_arguments, base_from, failures_in_summary
from warpgauge.commands.gating import add_effort_arguments, driving_from, gate_from
from warpgauge.commands.judging import add_judging_arguments, judging_outputs, options_from, publish
from warpgauge.drivers.command import files_named_in
from warpgauge.errors import WarpgaugeError
from warpgauge.show.junit import render_outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe_arguments(parser)
    add_job_arguments(parser)
    parser.add_argument(
        "--base-command",
        metavar="COMMAND",
        help="the baseline's, if it differs. Without a base commit, it runs in the working tree",
    )
    add_effort_arguments(parser)
    add_judging_arguments(parser)
    parser.epilog = "Without a base it only measures. Flags after -- go to the programs."
    parser.set_defaults(forwarded=[])


def _recipes_from(args: argparse.Namespace) -> tuple[AnyRecipe, AnyRecipe]:
    """The head's and the base's."""
    head = benchmark_recipe_from(args)
    if not args.base_command:
        return head, head
    if args.binary:
        raise WarpgaugeError("--base-command goes with --command, not with --binary")
    return head, CommandRecipe(head.command, args.base_command)


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.job_folder import clear_job_folder
    from warpgauge.ci.measuring import Job

    commands = filter(None, (args.head_command, args.base_command, args.build))
    inputs = [
        args.binary,
        args.config,
        *(path for each in commands for path in files_named_in(each)),
    ]
    clear_job_folder(args.out, judging_outputs(args), inputs)
    recipes = _recipes_from(args)
    if any(flag.partition("=")[0] == "--shard" for flag in args.forwarded):
        raise WarpgaugeError(
            "--shard needs one build for all jobs, and each job makes its own; "
            "build once, and use `warpgauge gate` and `warpgauge ci-merge`"
        )
    job = Job(
        *recipes,
        driving_from(args),
        options_from(args),
        partial(gate_from, args, args.out),
        args.out,
    )
    with failures_in_summary(args.out, args.junit):
        base = base_from(args)
        outcome = job.measure_against(base) if base else job.measure_in_place()
    outputs.COMMENT.write(args.out / SUMMARY_FILE, outcome.summary)
    if outcome.comparison:
        publish(outcome.comparison, args)
    elif args.junit:
        outputs.JUNIT.write(args.junit, render_outcome(outcome.exit_code, outcome.headline))
    print(f"Report: {args.out / 'report/index.html'}")
    return outcome.exit_code
