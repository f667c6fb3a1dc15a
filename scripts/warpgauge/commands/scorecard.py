"""`warpgauge scorecard [STEP ...] [-- flags]`."""

import argparse
from pathlib import Path

from warpgauge.commands.flags import count
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.files import write_atomically, write_json
from warpgauge.outputs import claim

_STEPS = ("record", "live", "analyze")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "steps",
        nargs="*",
        metavar="STEP",
        help="record a pool of processes (GPU), run live gates (GPU), "
        "analyze what these left (default: all three)",
    )
    for flag, default, purpose in (
        ("--dir", "reports/latest/scorecard", "where the steps keep their data"),
        ("--binaries", "build/scorecard", "where the scorecard's programs are"),
    ):
        text = f"{purpose} (default: %(default)s)"
        parser.add_argument(flag, type=Path, default=Path(default), metavar="DIR", help=text)
    for flag, number, purpose in (
        ("--unchanged-processes", 90, "record: processes of unchanged code, over nine builds"),
        ("--slowed-processes", 10, "record: processes of each slowed program"),
        ("--unchanged-gates", 24, "live: gates on harmless edits"),
        ("--slowed-gates", 6, "live: gates on +2%%, +1%% and a stall in turn"),
        ("--race-runs", 40, "live: default runs of a kernel with a race"),
        ("--trials", 2_000, "analyze: resampled gates per rate"),
        ("--seed", 0, "analyze: seed of the resampling"),
    ):
        text = f"{purpose} (default: %(default)s)"
        parser.add_argument(flag, type=count, default=number, metavar="N", help=text)
    parser.add_argument(
        "--threshold", metavar="PERCENT", help="live: of the gates on harmless edits (default: 1%%)"
    )
    parser.epilog = "Flags after --, such as --devices 1, go to the binaries."
    parser.set_defaults(forwarded=[])


def run(args: argparse.Namespace) -> int:
    from warpgauge.drivers.flags import BinaryFlags
    from warpgauge.judge.thresholds import parse_percentage
    from warpgauge.scorecard.analysis import analyze
    from warpgauge.scorecard.folder import outputs_of
    from warpgauge.scorecard.live import run_live_gates, run_races
    from warpgauge.scorecard.recording import record_pool
    from warpgauge.scorecard.scenarios import Scenario
    from warpgauge.scorecard.tables import render_scorecard

    steps = args.steps or _STEPS
    if unknown := [step for step in steps if step not in _STEPS]:
        raise WarpgaugeError(f"unknown step {unknown[0]}; the steps are {', '.join(_STEPS)}")
    flags = BinaryFlags.parse(args.forwarded)
    if flags.filter or flags.shard:
        raise WarpgaugeError("the scorecard selects its own benchmarks: give no filter or shard")
    percent = args.threshold and round(100 * parse_percentage(args.threshold, "--threshold"), 6)
    claim(each for step in steps for each in outputs_of(step, args.dir))
    if set(steps) != {"analyze"}:
        args.dir.mkdir(parents=True, exist_ok=True)  # Fail before any GPU time is spent.
    if "record" in steps:
        record_pool(args.binaries, args.dir, args.unchanged_processes, args.slowed_processes, flags)
    if "live" in steps:
        gates = args.unchanged_gates, args.slowed_gates
        run_live_gates(args.binaries, args.dir, Scenario(threshold_percent=percent), *gates, flags)
        run_races(args.binaries, args.dir, args.race_runs, flags)
    if "analyze" in steps:
        card = analyze(args.dir, args.trials, args.seed)
        table = render_scorecard(card)
        print(table, end="")
        write_json(args.dir / "scorecard.json", card)
        write_atomically(args.dir / "scorecard.md", table)
    return ExitCode.PASSED
