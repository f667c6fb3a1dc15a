"""`warpgauge wisdom`: writes the winners of result files as wisdom."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.folders import result_files
from warpgauge.formats.loading import load_results
from warpgauge.model.run import Group
from warpgauge.text import format_time, printable
from warpgauge.wisdom.merging import Merged, merge_into
from warpgauge.wisdom.winners import Winner, can_win, find_winners

_MOST_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="RESULTS", type=Path, help="a result file, or a directory of them"
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="holds the wisdom files to add to"
    )
    parser.add_argument(
        "--gpu", metavar="NAME", help="the GPU's name as CUDA gives it, for files that name none"
    )


def run(args: argparse.Namespace) -> int:
    by_key: dict[str, list[Winner]] = defaultdict(list)
    for group in load_results(args.results):
        _warn_of_gaps(group)
        for note in group.notes:
            _warn(note)
        device_name = group.gpu_name or args.gpu
        winners = find_winners(group, device_name)
        if winners and not device_name:
            raise WarpgaugeError(f"{group.runs[0].path}: names no GPU: give it with --gpu NAME")
        for winner in winners:
            by_key[winner.address.key].append(winner)
    if not by_key:
        raise WarpgaugeError(
            f"{args.results}: no configuration with a tuning axis was measured", ExitCode.BROKEN
        )

    exit_code, inputs = ExitCode.PASSED, result_files(args.results)
    for key, winners in by_key.items():
        try:
            _show(merge_into(args.out, key, winners, inputs))
        except WarpgaugeError as error:
            _warn(str(error))
            exit_code = error.exit_code
    return exit_code


def _warn(message: str) -> None:
    print(f"warpgauge wisdom: {printable(message)}", file=sys.stderr)


def _warn_of_gaps(group: Group) -> None:
    for each in group.runs:
        if each.context.get("completed") is False:
            _warn(f"{each.path}: the run did not complete, so better configurations may exist")
    for workload in group.workloads():
        tuned = any(each.tuning for each in workload.configurations)
        if tuned and not any(map(can_win, workload.configurations)):
            _warn(f"{workload.name}: no winner on {group.label}")


def _show(merged: Merged) -> None:
    print(printable(str(merged.path)))
    for winner, outcome in merged.outcomes:
        size = "x".join(map(str, winner.address.problem_size))
        settings = " ".join(f"{name}={value}" for name, value in winner.settings.items())
        where = f"{winner.environment['device_name']} at {size}"
        print(printable(f"  {where}: {settings}, {format_time(winner.time_us)} ({outcome.value})"))
    for number in merged.damaged_lines[:_MOST_LISTED]:
        _warn(f"{merged.path}:{number}: damaged line, kept as it is")
    if len(merged.damaged_lines) > _MOST_LISTED:
        _warn(f"{merged.path}: and {len(merged.damaged_lines) - _MOST_LISTED:,} more")
