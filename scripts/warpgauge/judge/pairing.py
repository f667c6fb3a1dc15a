"""Decides which results may be compared, and makes contrasts of their metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from warpgauge.errors import WarpgaugeError
from warpgauge.judge.accepted import AcceptedCost
from warpgauge.judge.cards import Cards, cards_of
from warpgauge.judge.findings import Allowance, Evidence
from warpgauge.judge.interval import SAME_CARD, Contrast, Quiet, is_quiet
from warpgauge.judge.samples import Samples, samples_of
from warpgauge.judge.thresholds import Thresholds
from warpgauge.judge.tolerance import KNOWN_VERSIONS, Tolerances
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.estimator import mean
from warpgauge.model.metric import SYNCHRONISATIONS, TIME, Metric
from warpgauge.model.run import Group


@dataclass(slots=True)
class Match:
    """Two configurations that both have a time."""

    before: Configuration
    after: Configuration
    evidence: Evidence
    # The time's comes first.
    contrasts: list[Contrast]
    quiet: Quiet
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
        card = SAME_CARD if evidence is Evidence.SAME_CARD else self.cards.between(before, after)
        resolution = self.resolution_us if before.below_resolution or after.below_resolution else 0
        on_gpu, paired = self.gpu is not None, _are_paired(before, after)
        tolerances = Tolerances(before, after, evidence, self.thresholds, on_gpu, resolution)
        offered, accepted = self.thresholds.costs_of(after), []
        contrasts: list[Contrast] = []
        quiet: Quiet = {}
        for metric, samples in samples_of(before, after, costs):
            if not (allowed := tolerances.of(metric)):
                continue
            if cost := _cost_in(metric, samples, before, offered):
                allowed = cost.added_to(allowed)
                accepted.append(cost)
            contrast = partial(Contrast, metric, samples, allowed, paired, card, resolution)
            if contrasts and is_quiet(samples, allowed, card):
                quiet[metric] = contrast
            else:
                contrasts.append(contrast())
        waits = self.thresholds.tolerance_of(SYNCHRONISATIONS, after)
        may_block = bool(waits and (waits.is_off or waits.absolute)) or any(
            each.metric in (TIME, SYNCHRONISATIONS) for each in accepted
        )
        return Match(
            before,
            after,
            evidence,
            contrasts,
            quiet,
            tolerances.allowances,
            tolerances.assumed_noise_us,
            tuple(dict.fromkeys(accepted)),
            may_block,
        )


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


def _are_paired(before: Configuration, after: Configuration) -> bool:
    """Whether each process has its twin of the same round."""
    return len(before.measurements) == len(after.measurements) and all(
        old.round and old.round == new.round
        for old, new in zip(before.measurements, after.measurements, strict=True)
    )


def _evidence(before: Configuration, after: Configuration) -> Evidence:
    if min(len(before.measurements), len(after.measurements)) == 1:
        return Evidence.SINGLE_PROCESS
    cards = cards_of(before)
    is_same = None not in cards and cards == cards_of(after)
    return Evidence.SAME_CARD if is_same else Evidence.OTHER_CARD


def _cost_in(
    metric: Metric, samples: Samples, before: Configuration, costs: list[AcceptedCost]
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
