"""`warpgauge ci-comment DIR`."""

import argparse
import os
from functools import partial
from pathlib import Path

from warpgauge.ci.comment import WorkflowRun, compose, pull_requests_of, put_comment
from warpgauge.errors import ExitCode, WarpgaugeError

_VARIABLES = ("GITHUB_EVENT_PATH", "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, metavar="DIR", help="holds the output folder of each ci-measure")
    add(
        "--author",
        default="github-actions[bot]",
        metavar="LOGIN",
        help="whom the token comments as (default: %(default)s)",
    )
    parser.epilog = f"It answers a workflow_run event, and reads {', '.join(_VARIABLES)}."


def run(args: argparse.Namespace) -> int:
    from warpgauge.ci.github import Repository, with_retries

    if unset := [name for name in _VARIABLES if not os.environ.get(name)]:
        raise WarpgaugeError(f"not set: {', '.join(unset)}")
    event_file, api_url, name, token = (os.environ[each].strip() for each in _VARIABLES)
    repository = Repository(api_url, name, token)
    finished = WorkflowRun.read(Path(event_file))
    numbers = with_retries(partial(pull_requests_of, repository, finished))
    if not numbers:
        print(f"No open pull request is at {finished.commit} any more, so there is no comment.")
    body = compose(finished, args.directory)
    for number in numbers:
        url = with_retries(partial(put_comment, repository, number, body, args.author))
        print(f"Comment: {url}")
    return ExitCode.PASSED
