"""`warpgauge history`: trends, steps and drift over stored result files."""

import argparse
from pathlib import Path

from warpgauge import outputs
from warpgauge.errors import ExitCode
from warpgauge.text import format_change, printable

_MOST_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", metavar="DIR", type=Path, help="holds result files, at any depth"
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="where index.html and the plots go"
    )
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the changes as JSON")


def run(args: argparse.Namespace) -> int:
    from warpgauge.history.change_file import change_file
    from warpgauge.history.findings import analyse
    from warpgauge.history.timeline import load_timelines
    from warpgauge.history.writing import caveats, headline, write_history

    changes = (args.json, outputs.CHANGES)
    outputs.claim([changes, (args.out / outputs.PAGE_FILE, outputs.HISTORY_PAGE)], [args.directory])
    outputs.clear([changes])
    notes: list[str] = []
    trends = [analyse(timeline) for timeline in load_timelines(args.directory, notes)]
    notes += caveats(trends)
    if args.json:
        outputs.CHANGES.write_json(args.json, change_file(trends))
    page = write_history(trends, args.out, notes)

    print(headline(trends))
    for trend in trends:
        findings = [(f"step at {each.after.label}", each) for each in trend.steps]
        findings += [("drift", each) for each in trend.drifts]
        if findings or trend.costs:
            print(printable(trend.timeline.label))
        for what, finding in findings[:_MOST_LISTED]:
            change, also = format_change(finding.change), _also(finding.environment)
            print(printable(f"  {change:>7} {what}: {finding.series.name}{also}"))
        for cost in trend.costs[:_MOST_LISTED]:
            where = f"at {cost.after.label}, from {cost.before.label}"
            print(printable(f"  {cost} {where}: {cost.series.name}{_also(cost.environment)}"))
        if more := len(findings[_MOST_LISTED:]) + len(trend.costs[_MOST_LISTED:]):
            print(f"  and {more:,} more")
        if commands := trend.bisect_commands[:_MOST_LISTED]:
            print("To find the commit behind each slowdown:")
            print("\n".join(printable(f"  {each}") for each in commands))
    for note in notes:
        print(printable(f"Note: {note}"))
    print(printable(f"History: {page}"))
    return ExitCode.PASSED


def _also(environment: list[str]) -> str:
    return f" (also: {'; '.join(environment)})" if environment else ""
