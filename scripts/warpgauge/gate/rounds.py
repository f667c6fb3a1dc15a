"""The gate's decisions: who runs next, what is measured again, and when to stop.

Nothing here starts a process or reads a clock of its own, so the scorecard can replay recorded
processes through the same decisions.
"""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass, replace

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.pooling import pool_runs
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Comparison, Judgement, Options, Verdict
from warpgauge.judge.schedule import Schedule
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.measurement import EVENTS
from warpgauge.model.run import Group, Run

# With starting Python and writing the results, a gate then takes under 8 s.
DEFAULT_BUDGET_S = 7.2
# A suite too large for this many whole rounds in that time gets the time of DEFAULT_BUDGET_ROUNDS.
_FEWEST_WHOLE_ROUNDS = 4
DEFAULT_BUDGET_ROUNDS = 6
# Fewer processes give no interval, so these rounds run whatever the budget.
MIN_ROUNDS = 2
MAX_ROUNDS = 100
# Rather than pass what looks slower, a gate may take this many times its default budget.
OVERTIME_FACTOR = 2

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
    def __init__(self, measure: Measure, retries: int) -> None:
        """A configuration that fails more than `retries` times is given up: it may time out."""
        self._measure = measure
        self._retries = retries
        self._failures: Counter[str] = Counter()
        self._merged: Run | None = None

    @property
    def configurations(self) -> dict[str, Configuration]:
        return self._merged.configurations if self._merged else {}

    def can_measure(self, name: str) -> bool:
        known = self.configurations.get(name)
        is_runnable = known is not None and known.status is not Status.SKIPPED
        return is_runnable and self._failures[name] <= self._retries

    def measure(self, wanted: Set[str] | None) -> None:
        if wanted is not None and not (wanted := set(filter(self.can_measure, wanted))):
            return
        runs = self._measure(wanted)
        self._failures.update(
            name
            for run in runs
            for name, each in run.configurations.items()
            if each.status is Status.FAILED
        )
        runs = [self._merged, *runs] if self._merged else runs
        if len({(run.gpu_name, run.context.get("gpu_uuid")) for run in runs}) > 1:
            raise WarpgaugeError(f"{runs[0].path} moved to another card; pass -- --devices N")
        (group,) = pool_runs(runs)
        completed = all(run.context.get("completed", True) for run in runs)
        warnings = [text for run in runs for text in run.context.get("warnings") or []]
        context = {**group.context, "completed": completed, "warnings": warnings}
        self._merged = replace(runs[0], context=context, configurations=group.configurations)

    def on_events(self) -> set[str]:
        """The run names that some process timed with events."""
        return {
            name
            for name, each in self.configurations.items()
            if each.left_out or (each.measurements and each.method.timer == EVENTS)
        }

    def keep_only_events(self, names: Set[str]) -> set[str]:
        """Returns the names that lost times."""
        changed = set()
        for name in names & self.configurations.keys():
            each = self.configurations[name]
            if each.left_out or each.method.timer != EVENTS:
                every = each.measurements + each.left_out
                self.configurations[name] = each = replace(each)
                each.take_measurements([m for m in every if m.method.timer == EVENTS])
                changed.add(name)
        return changed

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
    find_untouched: Callable[[], Set[str]] = set,
) -> Outcome:
    """A round is one process of each side. `on_round` hears the counts after each.

    `find_untouched` gives the run names whose code is the same on both sides. That takes time, so
    it is called only for a suite too large for the budget.
    """
    # The baseline gets a second try, or one time-out of its own would excuse any slowdown.
    sides = _Side(baseline, retries=1), _Side(candidate, retries=0)

    def judge(by: Schedule) -> Comparison:
        return compare([sides[0].group(by)], [sides[1].group(by)], options)

    durations_s: list[float] = []

    def play_round(wanted: Set[str] | None) -> int:
        started_s = elapsed_s()
        number = len(durations_s) + 1
        for side in _in_turn(sides, number):
            side.measure(wanted)
        durations_s.append(elapsed_s() - started_s)
        _replace_lost_times(*sides, wanted, number)
        return number

    def has_time(limit_s: float, share: float = 1) -> bool:
        return len(durations_s) < MAX_ROUNDS and elapsed_s() + share * durations_s[-1] <= limit_s

    wanted: set[str] | None = None
    untouched: Set[str] = set()
    narrowed_at_s = 0.0
    while True:
        rounds = play_round(wanted)
        comparison = judge(schedule)
        is_early = rounds < schedule.first_look
        wanted = unsettled = _unsettled(comparison, everything=is_early)
        whole_round_s = min(durations_s[: MIN_ROUNDS if untouched else schedule.first_look])
        if rounds == MIN_ROUNDS and _is_large(whole_round_s, budget_s or DEFAULT_BUDGET_S):
            untouched, narrowed_at_s = find_untouched(), elapsed_s()
        limit_s = budget_s or _default_budget_s(whole_round_s)
        if untouched:
            wanted = unsettled - (untouched - _worth_another_round(comparison, is_early))
            if not budget_s and rounds > MIN_ROUNDS:
                limit_s = min(limit_s, narrowed_at_s + _narrowed_budget_s(durations_s[MIN_ROUNDS:]))
        on_round(rounds, len(wanted))
        share = len(wanted) / max(len(unsettled), 1) if rounds == MIN_ROUNDS else 1
        if not wanted or (rounds >= MIN_ROUNDS and not has_time(limit_s, share)):
            break

    schedule = replace(schedule, last_look=rounds)
    comparison = judge(schedule)
    while not budget_s and has_time(OVERTIME_FACTOR * limit_s) and (names := _suspects(comparison)):
        rounds = play_round(names)
        schedule = replace(schedule, overtime_look=rounds)
        comparison = judge(schedule)
        on_round(rounds, len(names))
    return Outcome(comparison, schedule, rounds, len(wanted))


def _in_turn(sides: tuple[_Side, _Side], round_number: int) -> tuple[_Side, ...]:
    """A B, B A, A B, ...: a steady drift of the card then favours neither side."""
    return sides if round_number % 2 else sides[::-1]


def _replace_lost_times(
    baseline: _Side, candidate: _Side, wanted: Set[str] | None, rounds: int
) -> None:
    """Measures again, whatever the budget, what a change of timer or a failure left short.

    A configuration with fewer processes than the gate has rounds would miss the last look.
    """
    sides = baseline, candidate
    lost = {
        name
        for name, each in baseline.configurations.items()
        if each.status is Status.FAILED
        and candidate.can_measure(name)
        and (wanted is None or name in wanted)
    }
    for turn in range(rounds + 1):
        on_events = baseline.on_events() | candidate.on_events()
        lost |= baseline.keep_only_events(on_events) | candidate.keep_only_events(on_events)
        if not lost or turn == rounds:
            return
        for side in _in_turn(sides, rounds + turn + 1):
            known = side.configurations
            side.measure({n for n in lost & known.keys() if len(known[n].measurements) < rounds})


def _is_large(whole_round_s: float, budget_s: float) -> bool:
    return _FEWEST_WHOLE_ROUNDS * whole_round_s > budget_s


def _default_budget_s(whole_round_s: float) -> float:
    is_large = _is_large(whole_round_s, DEFAULT_BUDGET_S)
    return DEFAULT_BUDGET_ROUNDS * whole_round_s if is_large else DEFAULT_BUDGET_S


def _narrowed_budget_s(rounds_s: list[float]) -> float:
    """For what a change touched: the rounds or the time that a whole gate has left."""
    rounds = DEFAULT_BUDGET_ROUNDS - MIN_ROUNDS
    return max(
        rounds_s[0] + (rounds - 1) * min(rounds_s),
        DEFAULT_BUDGET_S * rounds / DEFAULT_BUDGET_ROUNDS,
    )


def _worth_another_round(comparison: Comparison, is_early: bool) -> set[str]:
    """Equal code is not equal time, so these are measured again even if nothing touched them."""

    def is_doubtful(judgement: Judgement | None) -> bool:
        if not judgement or judgement.verdict is Verdict.IMPROVEMENT:
            return False
        if judgement.verdict is not Verdict.SAME and (is_early or judgement.change is None):
            return True
        return bool(judgement.means) or (judgement.change or 0) > judgement.threshold / 2

    return _names_where(is_doubtful, comparison)


def _names_where(holds: Callable[[Judgement | None], bool], comparison: Comparison) -> set[str]:
    """The run names behind the judgements that count towards the exit code."""
    names = {each.name for each in comparison.verdicts if each.gated and holds(each.judgement)}
    for finding in comparison.curves:
        if finding.gated and holds(finding.judgement):
            names |= {finding.reference.name, finding.subject.name}
    return names


def _unsettled(comparison: Comparison, everything: bool) -> set[str]:
    """The run names to measure again."""
    names = _names_where(lambda each: each is not None and not each.settled, comparison)
    if everything:
        names |= {verdict.name for verdict in comparison.verdicts if verdict.judgement}
    if names and everything:
        # A new configuration needs no verdict, but the kept files should hold a usable time.
        names |= {
            verdict.name
            for verdict in comparison.verdicts
            if verdict.candidate is None or verdict.candidate.status is Status.MEASURED
        }
    return names


def _suspects(comparison: Comparison) -> set[str]:
    """The run names that look slower without proof, unless something else already fails."""
    if comparison.gated_verdicts & {Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION}:
        return set()
    return _names_where(_looks_slower, comparison)


def _looks_slower(judgement: Judgement | None) -> bool:
    if not judgement or judgement.settled or judgement.verdict is not Verdict.INCONCLUSIVE:
        return False
    found = judgement.means or judgement
    return (found.change or 0) > found.threshold and (found.low or 0) > 0
