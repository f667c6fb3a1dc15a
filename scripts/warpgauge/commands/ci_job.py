"""What the commands for a CI job share: a base commit, and a summary whatever happens."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warpgauge import outputs
from warpgauge.builds.git import resolve_commit
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.ci.event_base import base_of_event
from warpgauge.commands.judging import publish_error
from warpgauge.errors import WarpgaugeError

_UNFINISHED = (
    "### warpgauge: Did not finish\n\n"
    "The job stopped before it had a verdict. It was cancelled, timed out or crashed.\n"
)


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--base", metavar="REV", help="the commit to compare with")
    add(
        "--github-base",
        action="store_true",
        help="without --base, take the base of the pull request or merge queue entry that this "
        "GitHub Actions job is for; other events have none",
    )
    add_out_argument(parser)


def add_out_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("warpgauge-ci"),
        metavar="DIR",
        help=f"where {SUMMARY_FILE} and the other outputs go (default: %(default)s)",
    )


def base_from(args: argparse.Namespace) -> str | None:
    if args.base is not None:
        return resolve_commit(args.base)
    return base_of_event() if args.github_base else None


@contextmanager
def failures_in_summary(out: Path, junit: Path | None = None) -> Iterator[None]:
    """Without a summary, the comment would go on showing the last commit's verdict."""
    # First, since a killed job writes nothing.
    outputs.COMMENT.write(out / SUMMARY_FILE, _UNFINISHED)
    try:
        yield
    except WarpgaugeError as error:
        publish_error(error, out / SUMMARY_FILE, junit)
        raise
