"""The flags that `gate` and `ci-measure` share, and the gate that they describe."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from warpgauge.commands.flags import positive_seconds
from warpgauge.commands.judging import options_from
from warpgauge.drivers.choosing import Driving, both_sides
from warpgauge.drivers.command import Command
from warpgauge.drivers.devices import parse_devices
from warpgauge.drivers.driver import Again, Drivers
from warpgauge.drivers.kind import Kind
from warpgauge.drivers.program import DEFAULT_TIMEOUT_S
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.evidence import explaining
from warpgauge.gate.live import Afterwards, BareGate, run_gate
from warpgauge.gate.rounds import Policy
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration
from warpgauge.settings import without_credentials

DEFAULT_POLICY = Policy()
# What shows the verdicts, and is imported while the programs measure.
_LATER_IMPORTS = ("warpgauge.show.terminal", "warpgauge.show.comment", "warpgauge.show.junit")


def add_driving_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--as",
        choices=[each.value for each in Kind],
        help="the kind of program (default: worked out from its files)",
    )
    add("--range", metavar="NAME", help="of a plain command, time only this NVTX range")
    add(
        "--process-timeout",
        type=positive_seconds,
        metavar="SECONDS",
        help=f"stop if one process of a program takes longer (default: {DEFAULT_TIMEOUT_S:g})",
    )


def add_effort_arguments(parser: argparse.ArgumentParser, can_skip: bool = True) -> None:
    add_driving_arguments(parser)
    add = parser.add_argument
    add(
        "--budget",
        type=positive_seconds,
        metavar="SECONDS",
        help="the most time for measuring what is unsettled (default: "
        f"{DEFAULT_POLICY.seconds:g} or {DEFAULT_POLICY.rounds} rounds, whichever is longer)",
    )
    add(
        "--devices",
        type=parse_devices,
        default=(),
        metavar="all|0,1",
        help="spread the workloads over these cards, which must be of one model",
    )
    if can_skip:
        add(
            "--changed-only",
            action="store_true",
            help="skip workloads whose code and launches are the same",
        )
    add("--no-counters", action="store_true", help="do not run ncu on the worst regressions")


def driving_from(args: argparse.Namespace) -> Driving:
    chosen, timeout_s = getattr(args, "as"), args.process_timeout or DEFAULT_TIMEOUT_S
    kind, devices = Kind(chosen) if chosen else None, getattr(args, "devices", ())
    return Driving(args.forwarded, kind, timeout_s, args.range, devices)


def bare_gate_from(args: argparse.Namespace) -> BareGate:
    is_shard = any(flag.partition("=")[0] == "--shard" for flag in args.forwarded)
    if args.changed_only and is_shard:
        raise WarpgaugeError("--changed-only and --shard both select configurations: give one")
    options = replace(options_from(args), expect_all_shards=not is_shard)
    policy = replace(DEFAULT_POLICY, changed_only=args.changed_only)
    if args.budget:
        policy = replace(policy, seconds=args.budget, rounds=0)

    def gate(
        baseline: Command, candidate: Command, driving: Driving, out_dir: Path, explains: bool
    ) -> tuple[Comparison, Drivers]:
        sides: AbstractContextManager[tuple[Command, Command, Afterwards]] = (
            explaining(baseline, candidate, out_dir, counters=not args.no_counters)
            if explains
            else nullcontext((baseline, candidate, lambda *_: None))
        )
        with sides as (old, new, afterwards):
            programs = both_sides(old, new, driving)
            return run_gate(programs, options, policy, out_dir, afterwards, _LATER_IMPORTS)

    return gate


def gate_from(
    args: argparse.Namespace, out_dir: Path, own_words: Sequence[str] | None = None
) -> Callable[[Command, Command], Comparison]:
    """With `own_words`, which are the gate's flags, the result says how to measure again."""
    driving, bare_gate = driving_from(args), bare_gate_from(args)

    def gate(baseline: Command, candidate: Command) -> Comparison:
        comparison, drivers = bare_gate(baseline, candidate, driving, out_dir, explains=True)

        def gate_command(chosen: Sequence[Configuration]) -> list[str]:
            whole = Again(baseline, candidate, driving.flags)
            old, new, flags = drivers.again(chosen) if drivers.again else whole
            passed_on = ["--", *without_credentials(flags)] if flags else []
            return ["warpgauge", "gate", old.name, new.name, *(own_words or ()), *passed_on]

        comparison.gate_command = None if own_words is None else gate_command
        return comparison

    return gate
