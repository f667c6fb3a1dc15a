"""The gate's decisions: what is measured again, in which order, and when to stop.

Nothing here starts a process or reads a clock of its own, so recorded or simulated processes can
go through the same decisions.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import Protocol

from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Comparison, Finding, Options, Verdict
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.run import Group

# Fewer processes give no interval, so this many are measured whatever the budget.
FEWEST_FOR_INTERVAL = 2


@dataclass(frozen=True)
class Policy:
    """Measure what is unsettled, until both `seconds` and `rounds` are spent."""

    seconds: float = 60.0
    rounds: int = 12
    most_rounds: int = 1000
    # Nothing is settled sooner. A kernel that is slow in half of its processes is fast in all of
    # these once in 32 gates, and one with two speeds is slow on just one side once in 1,024.
    settles_from: int = 5
    # Where a round takes this long, it pays to learn which configurations have the same code.
    large_round_s: float = 2.0
    # Measure nothing of the workloads that have the same code.
    changed_only: bool = False


class Side(Protocol):
    def measure(self, names: Set[str] | None, round_number: int) -> None:
        """Runs one process on these configurations, or on the whole selection for None."""

    def results(self) -> Group:
        """Of all its processes so far."""


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    rounds: int
    unsettled: int


def run_rounds(
    baseline: Side,
    candidate: Side,
    options: Options,
    policy: Policy,
    elapsed_s: Callable[[], float],
    find_untouched: Callable[[], Set[str]] = set,
    on_round: Callable[[int, int], None] = lambda rounds, unsettled: None,
) -> Outcome:
    """A round is one process of each side. `on_round` hears the counts after each.

    `find_untouched` gives the run names whose code is the same on both sides, which takes time.
    """
    wanted: set[str] | None = None
    untouched: Set[str] = set()
    rounds = 0
    while True:
        rounds, started_s = rounds + 1, elapsed_s()
        # A B, B A, A B, ...: a steady drift of the card then favours neither side.
        for side in (baseline, candidate) if rounds % 2 else (candidate, baseline):
            names = None if wanted is None else _runnable(side, wanted, side is baseline)
            if names != set():
                side.measure(names, rounds)
        round_s = elapsed_s() - started_s
        comparison = compare([baseline.results()], [candidate.results()], options)
        if rounds == FEWEST_FOR_INTERVAL and round_s > policy.large_round_s:
            untouched = find_untouched()
        unsettled = [each for each in comparison.findings if _is_open(each, policy, untouched)]
        wanted = {side.name for each in unsettled for side in each.sides if side}
        on_round(rounds, len(wanted))
        has_time = rounds < policy.rounds or elapsed_s() + round_s <= policy.seconds
        is_too_few = any(_processes(each) < FEWEST_FOR_INTERVAL for each in unsettled)
        open_names = len(wanted)
        if rounds < policy.settles_from and (wanted or not options.expect_all_shards):
            # What one side lacks needs no verdict, but the kept files should hold a usable time.
            wanted |= {each.name for each in comparison.verdicts if None in each.sides}
        if not (wanted and (has_time or is_too_few) and rounds < policy.most_rounds):
            return Outcome(comparison, rounds, open_names)


def _is_open(finding: Finding, policy: Policy, untouched: Set[str]) -> bool:
    """Whether another round could change it."""
    before, after = finding.sides
    if not (before and after and _can_run(before, True) and _can_run(after, False)):
        return False
    # Equal code is not equal time, but it needs less proof of being the same.
    is_expected = finding.verdict is Verdict.SAME and {before.name, after.name} <= untouched
    if _processes(finding) < (FEWEST_FOR_INTERVAL if is_expected else policy.settles_from):
        return True
    return bool(finding.gated and finding.judgement and not finding.judgement.settled)


def _processes(finding: Finding) -> int:
    return min(finding.judgement.processes) if finding.judgement else 0


def _can_run(configuration: Configuration, is_baseline: bool) -> bool:
    """Each try may cost a time-out. The baseline gets two, or one would excuse any slowdown."""
    return configuration.status is not Status.SKIPPED and configuration.failures <= is_baseline


def _runnable(side: Side, wanted: Set[str], is_baseline: bool) -> set[str]:
    known = side.results().configurations
    return {name for name in wanted if name in known and _can_run(known[name], is_baseline)}
