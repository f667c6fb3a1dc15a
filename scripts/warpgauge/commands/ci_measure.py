"""`warpgauge ci-measure --binary PATH [--base REV] [-- flags]`."""

import argparse
from pathlib import Path

from warpgauge import markdown
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.commands.flags import positive_seconds
from warpgauge.commands.judging import add_judging_arguments, options_from, publish
from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_atomically

DEFAULT_BUILD = (
    'cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel "$(nproc)"'
)
# Written first, because a job that is killed cannot write anything.
_UNFINISHED = (
    "### warpgauge: Did not finish\n\n"
    "The job stopped before it had a verdict. It was cancelled, timed out or crashed.\n"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--binary", type=Path, required=True, metavar="PATH", help="what the build leaves")
    add("--base", metavar="REV", help="the commit to gate against (default: only measure)")
    add(
        "--github-base",
        action="store_true",
        help="without --base, gate against the base of the pull request or merge queue entry that "
        "this GitHub Actions job is for; after other events, only measure",
    )
    add(
        "--build",
        default=DEFAULT_BUILD,
        metavar="COMMAND",
        help="run by bash in each side's tree (default: %(default)s)",
    )
    add(
        "--out",
        type=Path,
        default=Path("warpgauge-ci"),
        metavar="DIR",
        help="where the results, the report and summary.md go (default: %(default)s)",
    )
    add("--budget", type=positive_seconds, metavar="SECONDS", help="as in warpgauge gate")
    add_judging_arguments(parser)
    parser.epilog = "Flags after -- go to the binaries."
    parser.set_defaults(forwarded=[])


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.building import Recipe
    from warpgauge.ci.event_base import base_of_event
    from warpgauge.ci.git import resolve_commit
    from warpgauge.ci.measuring import Job

    if args.binary.is_absolute() or ".." in args.binary.parts:
        raise WarpgaugeError(f"--binary {args.binary}: must be a relative path within the tree")
    if any(flag.partition("=")[0] == "--shard" for flag in args.forwarded):
        raise WarpgaugeError(
            "--shard needs one build for all jobs, and each job makes its own; "
            "give each job a --benchmark_filter instead"
        )
    recipe = Recipe(args.build, args.binary)
    job = Job(recipe, args.forwarded, options_from(args), args.budget, args.out)
    job.clear_outputs()
    write_atomically(args.out / SUMMARY_FILE, _UNFINISHED)
    try:
        if args.base is not None:
            outcome = job.measure_against(resolve_commit(args.base))
        elif args.github_base and (base := base_of_event()):
            outcome = job.measure_against(base)
        else:
            outcome = job.measure_alone()
    except WarpgaugeError as error:
        # The comment must not go on showing the last commit's verdict.
        summary = f"### warpgauge: Broken\n\n{markdown.escape(str(error))}\n"
        write_atomically(args.out / SUMMARY_FILE, summary)
        raise
    write_atomically(args.out / SUMMARY_FILE, outcome.summary)
    if outcome.comparison:
        publish(outcome.comparison, args)
    print(f"Report: {args.out / 'report/index.html'}")
    return outcome.exit_code
