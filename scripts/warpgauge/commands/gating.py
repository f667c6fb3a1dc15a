"""The flags that `gate` and `ci-measure` share."""

import argparse
from typing import TYPE_CHECKING

from warpgauge.commands.flags import positive_seconds
from warpgauge.gate.rounds import DEFAULT_BUDGET_ROUNDS, DEFAULT_BUDGET_S

if TYPE_CHECKING:
    from warpgauge.gate.live import Effort


def add_effort_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--budget",
        type=positive_seconds,
        metavar="SECONDS",
        help=f"time for measuring (default: {DEFAULT_BUDGET_S:g}, or for a large suite up to that "
        f"of {DEFAULT_BUDGET_ROUNDS} runs of both binaries; up to twice that if something looks "
        "slower)",
    )
    add(
        "--changed-only",
        action="store_true",
        help="skip workloads whose code and launches are the same",
    )
    add("--no-counters", action="store_true", help="do not run ncu on the worst regressions")


def effort_from(args: argparse.Namespace) -> "Effort":
    from warpgauge.gate.live import Effort

    return Effort(args.budget, args.changed_only, not args.no_counters)
