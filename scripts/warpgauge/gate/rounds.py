"""The gate's decisions: who runs next, what is measured again, and when to stop.

Nothing here starts a process or reads a clock of its own, so the scorecard can replay recorded
processes through the same decisions.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace

from warpgauge.compare import Comparison, Options, compare
from warpgauge.compare.schedule import Schedule
from warpgauge.errors import WarpgaugeError
from warpgauge.results import Group, Run, Status, pool_runs

DEFAULT_BUDGET_S = 7.5
# A large suite gets the time of this many whole rounds instead.
DEFAULT_BUDGET_ROUNDS = 6
# Fewer processes give no interval, so these rounds run whatever the budget.
MIN_ROUNDS = 2
MAX_ROUNDS = 100

# Runs one process on the named configurations, or on the whole selection for None. It returns
# one run, or several when the names had to be spread over processes.
Measure = Callable[[Set[str] | None], list[Run]]


@dataclass
class Outcome:
    comparison: Comparison
    schedule: Schedule
    rounds: int
    unsettled: int


class _Side:
    def __init__(self, measure: Measure) -> None:
        self._measure = measure
        self._merged: Run | None = None

    def measure(self, wanted: Set[str] | None) -> None:
        if wanted is not None and self._merged:
            known = self._merged.configurations
            wanted = {name for name in wanted if name in known and known[name].measured}
            if not wanted:
                return
        runs = self._measure(wanted)
        runs = [self._merged, *runs] if self._merged else runs
        if len({(run.gpu_name, run.context.get("gpu_uuid")) for run in runs}) > 1:
            raise WarpgaugeError(f"{runs[0].path} moved to another card; pass -- --devices N")
        (group,) = pool_runs(runs)
        completed = all(run.context.get("completed", True) for run in runs)
        warnings = [text for run in runs for text in run.context.get("warnings") or []]
        context = {**group.context, "completed": completed, "warnings": warnings}
        self._merged = Run(runs[0].path, context, group.configurations)

    def group(self, schedule: Schedule) -> Group:
        assert self._merged
        run = replace(self._merged, context={**self._merged.context, **schedule.as_context()})
        return Group(run.gpu_name, [run], run.configurations)


def run_rounds(
    baseline: Measure,
    candidate: Measure,
    options: Options,
    schedule: Schedule,
    budget_s: float | None,
    elapsed_s: Callable[[], float],
    on_round: Callable[[int, int], None] = lambda rounds, unsettled: None,
) -> Outcome:
    """A round is one process of each side. `on_round` hears the counts after each."""
    sides = _Side(baseline), _Side(candidate)

    def judge(by: Schedule) -> Comparison:
        return compare([sides[0].group(by)], [sides[1].group(by)], options)

    wanted: set[str] | None = None
    durations_s: list[float] = []
    while True:
        started_s = elapsed_s()
        # A B, B A, A B, ...: a steady drift of the card then favours neither side.
        for side in reversed(sides) if len(durations_s) % 2 else sides:
            side.measure(wanted)
        comparison = judge(schedule)
        durations_s.append(elapsed_s() - started_s)
        rounds = len(durations_s)
        wanted = _unsettled(comparison, everything=rounds < schedule.first_look)
        on_round(rounds, len(wanted))

        whole_round_s = min(durations_s[: schedule.first_look])
        limit_s = budget_s or max(DEFAULT_BUDGET_S, DEFAULT_BUDGET_ROUNDS * whole_round_s)
        out_of_time = rounds >= MIN_ROUNDS and elapsed_s() + durations_s[-1] > limit_s
        if not wanted or out_of_time or rounds == MAX_ROUNDS:
            final = replace(schedule, last_look=rounds)
            return Outcome(judge(final), final, rounds, len(wanted))


def _unsettled(comparison: Comparison, everything: bool) -> set[str]:
    """The run names to measure again. What failed is not retried: it may cost a time-out."""
    names = set()
    for finding in comparison.curves:
        if finding.gated and finding.judgement and not finding.judgement.settled:
            names |= {finding.reference.name, finding.subject.name}
    for verdict in comparison.verdicts:
        judgement = verdict.judgement
        if judgement and (everything or (verdict.gated and not judgement.settled)):
            names.add(verdict.name)
    if names and everything:
        # A new configuration needs no verdict, but the kept files should hold a usable time.
        names |= {
            verdict.name
            for verdict in comparison.verdicts
            if verdict.candidate is None or verdict.candidate.status is Status.MEASURED
        }
    return names
