"""`warpgauge ci-diff --binary PATH --base REV`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from warpgauge import log, markdown, outputs
from warpgauge.builds.git import checked_out, git
from warpgauge.builds.recipes import BuildError, project_in
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.code.model import CodeDiff, Kind
from warpgauge.code.tools import require_tools
from warpgauge.commands.building import add_build_arguments, recipe_from
from warpgauge.commands.ci_job import add_job_arguments, base_from, failures_in_summary
from warpgauge.commands.diff import add_comparing_arguments, compare_builds, publish
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_build_arguments(parser)
    add_job_arguments(parser)
    add_comparing_arguments(parser)


def run(args: argparse.Namespace) -> int:
    recipe = recipe_from(args)
    summary, document = args.out / SUMMARY_FILE, args.out / "diff.json"
    outputs.clear([(summary, outputs.COMMENT), (document, outputs.CODE_DIFF)], [args.binary])
    with failures_in_summary(args.out):
        if args.base is None and not args.github_base:
            raise WarpgaugeError("needs --base or --github-base")
        base = base_from(args)
        if base is None:
            return _pass_with(summary, "Only a pull request or a merge queue's entry has a base.")
        require_tools()  # Before the builds, which take minutes.
        if not (new := recipe.run(Path(), "head")).exists():
            raise BuildError(f"building the head left no {args.binary}")
        with checked_out(base) as tree:
            directory = project_in(tree)
            if not directory.is_dir() or not (old := recipe.run(directory, "base")).exists():
                return _pass_with(summary, f"The base, {base[:12]}, has no {args.binary} yet.")
            diff = compare_builds(old, new, args)
        diff.notes.append(f"The base is {base[:12]}.")
        _annotate(diff, args.fail_on)
        return publish(diff, args, markdown_file=summary, json_file=document)


def _annotate(diff: CodeDiff, fail_on: Sequence[Kind]) -> None:
    from warpgauge.code.annotations import annotations

    for each in annotations(diff, fail_on, Path(git("rev-parse", "--show-toplevel"))):
        message = "\n".join(map(printable, each.remarks))
        log.annotate(each.file, each.line, "warpgauge diff", message, is_error=each.is_failure)


def _pass_with(summary: Path, reason: str) -> int:
    print(printable(f"Nothing to compare. {reason}"))
    text = f"### warpgauge diff: nothing to compare\n\n{markdown.escape(reason)}\n"
    outputs.COMMENT.write(summary, text)
    return ExitCode.PASSED
