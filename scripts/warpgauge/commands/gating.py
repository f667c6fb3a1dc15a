"""The flags that `gate` and `ci-measure` share, and the gate that they describe."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from warpgauge.commands.flags import positive_seconds
from warpgauge.commands.judging import options_from
from warpgauge.drivers.command import Command
from warpgauge.drivers.flags import BinaryFlags
from warpgauge.drivers.harness import harnesses
from warpgauge.drivers.program import DEFAULT_TIMEOUT_S
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.evidence import explain_gate
from warpgauge.gate.live import run_gate
from warpgauge.gate.rounds import Policy
from warpgauge.judge.findings import Comparison

DEFAULT_POLICY = Policy()


def add_effort_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--budget",
        type=positive_seconds,
        metavar="SECONDS",
        help="the most time for measuring what is unsettled (default: "
        f"{DEFAULT_POLICY.seconds:g} or {DEFAULT_POLICY.rounds} rounds, whichever is longer)",
    )
    add(
        "--process-timeout",
        type=positive_seconds,
        metavar="SECONDS",
        help=f"stop if one run of a program takes longer (default: {DEFAULT_TIMEOUT_S:g})",
    )
    add(
        "--changed-only",
        action="store_true",
        help="skip workloads whose code and launches are the same",
    )
    add("--no-counters", action="store_true", help="do not run ncu on the worst regressions")


def gate_from(args: argparse.Namespace, out_dir: Path) -> Callable[[Command, Command], Comparison]:
    """Bad flags are refused now, before anything is built or measured."""
    flags = BinaryFlags.parse(args.forwarded)
    if args.changed_only and flags.shard:
        raise WarpgaugeError("--changed-only and --shard both select configurations: give one")
    options = replace(options_from(args), expect_all_shards=not flags.shard)
    policy = replace(DEFAULT_POLICY, changed_only=args.changed_only)
    if args.budget:
        policy = replace(policy, seconds=args.budget, rounds=0)
    explain = partial(explain_gate, counters=not args.no_counters)

    def gate(baseline: Command, candidate: Command) -> Comparison:
        programs = harnesses(baseline, candidate, flags, args.process_timeout or DEFAULT_TIMEOUT_S)
        return run_gate(programs, options, policy, out_dir, explain)

    return gate
