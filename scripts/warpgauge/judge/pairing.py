"""Decides which results may be compared, and makes contrasts of their metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warpgauge.errors import WarpgaugeError
from warpgauge.judge.accepted import AcceptedCost
from warpgauge.judge.cards import Cards, cards_of
from warpgauge.judge.findings import Allowance, Evidence
from warpgauge.judge.interval import Contrast
from warpgauge.judge.thresholds import Thresholds
from warpgauge.judge.tolerance import (
    DEFAULTS,
    DEFAULTS_BY_TOOL,
    KNOWN_VERSIONS,
    SINGLE_PROCESS_NOISE_US,
    widened,
)
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.estimator import mean
from warpgauge.model.measurement import TRACE
from warpgauge.model.metric import (
    LAUNCH_TIME,
    LOOP_TIME,
    METRICS,
    PEAK_MEMORY,
    SYNCHRONISATIONS,
    TIME,
    Metric,
    Tolerance,
)
from warpgauge.model.run import Group

# A rise of the host's time by less than this share of the GPU's shows in no application.
_NEGLIGIBLE_HOST_SHARE = 0.001
_GPU_TIMES = [each for each in METRICS if not each.is_cost]


@dataclass(slots=True)
class Match:
    """Two configurations that both have a time."""

    before: Configuration
    after: Configuration
    evidence: Evidence
    # The time's comes first.
    contrasts: list[Contrast]
    allowances: tuple[Allowance, ...]
    # What stands in for the noise where a single process cannot show it.
    assumed_noise_us: float
    accepted: tuple[AcceptedCost, ...]
    # The user has allowed for synchronisations, or for what they do to the time.
    may_block: bool


class Pair:
    """A baseline group and the candidate group that it is compared with."""

    def __init__(self, baseline: Group, candidate: Group, thresholds: Thresholds) -> None:
        # The run names that failed in some or all of the baseline's processes.
        self.failed_before = {
            name for name, each in baseline.configurations.items() if each.status is Status.FAILED
        }
        self.baseline, self.candidate = _with_what_worked(baseline), candidate
        self.gpu = candidate.gpu_name or baseline.gpu_name
        self.cards = Cards(baseline, candidate)
        self.resolution_us = max(run.resolution_us for run in baseline.runs + candidate.runs)
        self.thresholds = thresholds

    def match(self, before: Configuration, after: Configuration, costs: bool = False) -> Match:
        """Of two sides or of one. Refuses methods whose offset from each other is unknown."""
        if before.method != after.method:
            _refuse_unlike(before, after)
        evidence = _evidence(before, after)
        own = self.thresholds.lookup(after)
        by_default = own is None and self.gpu is not None
        tolerance = Tolerance(DEFAULTS[evidence].relative if own is None else own)
        if by_default:
            of_tool = DEFAULTS_BY_TOOL.get(before.method.tool, Tolerance())
            tolerance = DEFAULTS[evidence].at_least(of_tool)
        tolerance, allowances = widened(tolerance, before, after, own is not None)
        resolution = self.resolution_us if before.below_resolution or after.below_resolution else 0
        tolerance = tolerance.at_least(Tolerance(absolute=resolution))
        if before.part:
            tolerance = tolerance.at_least(before.part.least)
        if _is_judged_by_launch(before, after):
            tolerance = Tolerance(tolerance.fraction_of(before.time_us))
        rounds = [[each.round for each in side.measurements] for side in (before, after)]
        paired = rounds[0] == rounds[1] and None not in rounds[0]
        card, is_alone = self.cards.between(before, after), evidence is Evidence.SINGLE_PROCESS
        offered, accepted, contrasts = self.thresholds.costs_of(after), [], []
        for metric in _metrics(before, after, costs):
            if not (samples := _samples(metric, before, after)):
                continue
            is_weak = is_alone or (metric.follows_host and not _ran_in_turn(before, after))
            if metric.is_cost:
                allowed = self._tolerance_of_cost(metric, is_weak, before, after)
            else:
                allowed = tolerance.at_least(metric.least_alone if is_weak else metric.least)
            if not allowed:
                continue
            if cost := _cost_in(metric, samples, before, offered):
                allowed = cost.added_to(allowed)
                accepted.append(cost)
            if metric.is_cost:
                # One more makes a ratio of an amount that may be zero.
                shift = 1 if metric.is_exact else 0
                contrasts.append(Contrast(metric, samples, allowed, paired, resolution=shift))
            else:
                contrasts.append(Contrast(metric, samples, allowed, paired, card, resolution))
        assumed_us = SINGLE_PROCESS_NOISE_US if by_default else 0
        may_block = bool(self.thresholds.tolerance_of(SYNCHRONISATIONS, after)) or any(
            each.metric in (TIME, SYNCHRONISATIONS) for each in accepted
        )
        taken = tuple(dict.fromkeys(accepted))
        return Match(before, after, evidence, contrasts, allowances, assumed_us, taken, may_block)

    def _tolerance_of_cost(
        self, metric: Metric, is_weak: bool, before: Configuration, after: Configuration
    ) -> Tolerance | None:
        """None where it is switched off."""
        usual = metric.least_alone if is_weak else metric.least
        if before.includes_setup:
            usual = usual.at_least(metric.least_with_setup)
        if metric.follows_host:
            usual = usual.at_least(
                Tolerance(absolute=_NEGLIGIBLE_HOST_SHARE * min(before.times_us))
            )
        if own := self.thresholds.tolerance_of(metric, after):
            return None if own.is_off else own.replacing(usual)
        return usual


def match_groups(
    baseline: Sequence[Group], candidate: Sequence[Group], any_gpu: bool
) -> list[tuple[Group, Group]]:
    """Each candidate group with its baseline, which is empty for a GPU that only it has."""
    if len(baseline) == len(candidate) == 1:
        first, second = baseline[0], candidate[0]
        if any_gpu or first.gpu_name is None or second.gpu_name is None:
            return [(first, second)]
    by_name = {group.gpu_name: group for group in baseline}
    if not any(group.gpu_name in by_name for group in candidate):
        names = [", ".join(group.label for group in side) for side in (baseline, candidate)]
        raise WarpgaugeError(
            f"different GPU models: the baseline ({baseline[0].runs[0].path}) has {names[0]} and "
            f"the candidate ({candidate[0].runs[0].path}) has {names[1]}; --any-gpu compares "
            "them when each side has one model"
        )
    return [(by_name.get(each.gpu_name, Group(each.gpu_name, [], {})), each) for each in candidate]


def _evidence(before: Configuration, after: Configuration) -> Evidence:
    if min(len(before.measurements), len(after.measurements)) == 1:
        return Evidence.SINGLE_PROCESS
    cards = cards_of(before)
    is_same = None not in cards and cards == cards_of(after)
    return Evidence.SAME_CARD if is_same else Evidence.OTHER_CARD


def _is_judged_by_launch(*sides: Configuration) -> bool:
    """A slower kernel that is repeated for a set time takes no longer in all."""
    has_times = all(len(each.values_of(LAUNCH_TIME)) == len(each.measurements) for each in sides)
    return any(each.launches_vary for each in sides) and has_times


def _metrics(before: Configuration, after: Configuration, costs: bool) -> Sequence[Metric]:
    if _is_judged_by_launch(before, after):
        return [LAUNCH_TIME]
    if costs and (before.launches_vary or after.launches_vary):
        # A faster kernel may be repeated more often, which raises every other cost.
        return [*_GPU_TIMES, PEAK_MEMORY]
    return METRICS if costs else _GPU_TIMES


def _ran_in_turn(before: Configuration, after: Configuration) -> bool:
    first, second = before.measurements[0].round, after.measurements[0].round
    return bool(first and second and first[0] == second[0])


def _samples(
    metric: Metric, before: Configuration, after: Configuration
) -> tuple[list[float], list[float]] | None:
    """None unless there is something to judge."""
    if metric.is_exact:
        # An autotuner or a cold cache can make a process take more, and only a sure rise counts.
        old, new = before.values_of(metric), after.values_of(metric)
        if old and new and (min(new) > max(old) or max(new) < min(old)):
            return ([max(old)], [min(new)]) if new[0] > old[0] else ([min(old)], [max(new)])
        return None
    is_traced = before.method.timer == TRACE, after.method.timer == TRACE
    if is_traced[0] != is_traced[1]:
        # Only what events read of the traced side is like the other's time.
        old, new = (
            side.values_of(LOOP_TIME if traced else TIME) or side.times_us
            for side, traced in zip((before, after), is_traced, strict=True)
        )
        return (old, new) if metric is TIME else None
    for each in filter(None, (metric, metric.stand_in)):
        old, new = before.values_of(each), after.values_of(each)
        if len(old) == len(before.measurements) and len(new) == len(after.measurements):
            return old, new
    return None


def _cost_in(
    metric: Metric,
    samples: tuple[list[float], list[float]],
    before: Configuration,
    costs: list[AcceptedCost],
) -> AcceptedCost | None:
    """One that starts from this metric, or from the time, whose rise the other times share."""
    if not costs or (old := mean(samples[0])) >= mean(samples[1]):
        return None
    starts = [old] if metric.is_cost else [old, before.time_us]
    return next((c for c in costs if c.covers(metric) and any(map(c.starts_from, starts))), None)


def _with_what_worked(baseline: Group) -> Group:
    """A baseline that failed in some processes still has a time, and so excuses no slowdown."""
    revived = {
        name: replace(each, status=Status.MEASURED)
        for name, each in baseline.configurations.items()
        if each.status is Status.FAILED and each.measurements
    }
    return replace(baseline, configurations=baseline.configurations | revived)


def _refuse_unlike(before: Configuration, after: Configuration) -> None:
    def refusal(what: str, first: object, second: object) -> WarpgaugeError:
        return WarpgaugeError(
            f"{after.name}: different {what} cannot be compared: {first} in "
            f"{before.origin.path}, {second} in {after.origin.path}"
        )

    old, new = before.method, after.method
    if old.tool != new.tool:
        raise refusal("timing methods", old.tool, new.tool)
    if old.version != new.version and not {old.version, new.version} <= {*KNOWN_VERSIONS}:
        raise refusal("timing methods", f"version {old.version}", f"version {new.version}")
    if {old.cache, new.cache} == {"cold", "hot"}:
        raise refusal("cache modes", old.cache, new.cache)
    # A card slows its clock under lasting load, so a burst would hide a slowdown or fake one.
    if old.sustained != new.sustained:
        seconds = before.origin.sustained_seconds, after.origin.sustained_seconds
        loads = (f"--sustained {each:g}" if each else "short bursts" for each in seconds)
        raise refusal("kinds of load", *loads)
