"""Decides which results may be compared, and by which rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.judge import limits
from warpgauge.judge.findings import Evidence, Options
from warpgauge.judge.judging import Contrast
from warpgauge.judge.schedule import Schedule, stored_schedule
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.measurement import Measurement
from warpgauge.model.origin import EVENT_RESOLUTION_US
from warpgauge.model.run import Group, Run
from warpgauge.text import counted

# The versions of warpgauge's timing method whose offsets from each other are known.
_BIASED_METHOD = 1
_COMPARABLE_METHODS = (_BIASED_METHOD, 2)


@dataclass(frozen=True)
class Origin:
    """Where a configuration was measured: its first run, and the cards and gates of all."""

    run: Run
    cards: frozenset[str | None]
    schedules: frozenset[Schedule]

    def shares_card_with(self, other: "Origin") -> bool:
        return None not in self.cards and self.cards == other.cards


class Side:
    """One side's group, with the origin of each run name."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self.origins: dict[str, Origin] = {}
        for run in group.runs:
            schedule = stored_schedule(run)
            own = Origin(
                run,
                frozenset([run.context.get("gpu_uuid") or None]),
                frozenset([schedule] if schedule else []),
            )
            for name in run.configurations:
                known = self.origins.setdefault(name, own)
                if known is not own:
                    self.origins[name] = Origin(
                        known.run, known.cards | own.cards, known.schedules | own.schedules
                    )


class Pair:
    """A baseline group and the candidate group that it is compared with."""

    def __init__(self, baseline: Group, candidate: Group, options: Options) -> None:
        self.baseline, self.candidate = Side(_with_what_worked(baseline)), Side(candidate)
        self.gpu = candidate.gpu_name or baseline.gpu_name
        # The run names that failed in some or all of the baseline's processes.
        self.failed_before = {
            name for name, each in baseline.configurations.items() if each.status is Status.FAILED
        }
        self._thresholds = options.thresholds
        self.resolution_us = max(_resolution_us(run) for run in baseline.runs + candidate.runs)

    def across(self, baseline: Configuration, candidate: Configuration) -> Contrast:
        """Refuses unlike cache modes, timing methods and kinds of load."""
        before, after = self.baseline.origins[baseline.name], self.candidate.origins[candidate.name]
        _refuse_unlike(baseline, candidate, before.run, after.run)
        first, second, remark = baseline.measurements, candidate.measurements, ""
        if out := candidate.left_out:
            remark = f"left out {len(out)} of the candidate's {len(out + second)} processes"
            remark += ", which ran unheld" * out[0].method.unheld
        contrast = self._contrast(first, second, candidate, before.shares_card_with(after))
        if baseline.name in self.failed_before:
            worked = counted(len(baseline.measurements), "process")
            failure = f"the baseline failed in a process ({baseline.message}); judged on {worked}"
            remark = "; ".join(filter(None, [remark, failure]))
        contrast.remark = remark
        if baseline.method.unheld != candidate.method.unheld:
            side = "candidate" if candidate.method.unheld else "baseline"
            contrast.remark = f"the {side} blocks the host, so its time includes the host's delays"
            contrast.unlike = True
            contrast.floor_us = max(contrast.floor_us, limits.HOST_DELAY_US)
        if biased := _biased_sides(candidate, before.run, after.run):
            explicit = self._thresholds.lookup(candidate) is not None
            limits.allow_for_placement(contrast, biased == 2, explicit)
        if first[0].method.timer != second[0].method.timer:
            limits.allow_for_timers(contrast)
        means = [
            [mean for m in side if (mean := m.values.get("mean_time"))] for side in (first, second)
        ]
        if len(means[0]) == len(first) and len(means[1]) == len(second):
            contrast.means_us = means[0], means[1]
        for schedule in before.schedules & after.schedules:
            contrast.share = min(contrast.share, schedule.share(min(len(first), len(second))))
            contrast.whole_interval = schedule.whole_interval
        return contrast

    def within(self, side: Side, reference: Configuration, subject: Configuration) -> Contrast:
        same_card = side.origins[reference.name].shares_card_with(side.origins[subject.name])
        contrast = self._contrast(reference.measurements, subject.measurements, subject, same_card)
        if reference.method.timer != subject.method.timer:
            limits.allow_for_timers(contrast)
        return contrast

    def _contrast(
        self,
        first: list[Measurement],
        second: list[Measurement],
        subject: Configuration,
        same_card: bool,
    ) -> Contrast:
        if min(len(first), len(second)) == 1:
            evidence = Evidence.SINGLE_PROCESS
        else:
            evidence = Evidence.SAME_CARD if same_card else Evidence.OTHER_CARD
        explicit = self._thresholds.lookup(subject)
        threshold, floor_us = limits.DEFAULT_LIMITS[evidence] if explicit is None else (explicit, 0)
        unresolved = any(each.below_resolution for each in first + second)
        return Contrast(
            [each.time_us for each in first],
            [each.time_us for each in second],
            evidence,
            threshold,
            floor_us=floor_us if self.gpu else 0.0,
            resolution_us=self.resolution_us if unresolved else None,
            min_gap_us=limits.MIN_GAP_US if self.gpu else 0.0,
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


def _resolution_us(run: Run) -> float:
    stated = run.context.get("timer_resolution_us")
    is_usable = isinstance(stated, int | float) and fields.is_usable_time(stated)
    return float(run.context["timer_resolution_us"]) if is_usable else EVENT_RESOLUTION_US


def _with_what_worked(baseline: Group) -> Group:
    """A baseline that failed in some processes still has a time, and so excuses no slowdown."""
    revived = {
        name: replace(each, status=Status.MEASURED)
        for name, each in baseline.configurations.items()
        if each.status is Status.FAILED and each.measurements
    }
    return replace(baseline, configurations=baseline.configurations | revived)


def _tool(configuration: Configuration, run: Run) -> str:
    # A plain BENCHMARK() in a warpgauge file is timed by Google Benchmark like any other.
    if run.native and "benchmark" in configuration.details:
        return "warpgauge"
    return "NVBench" if run.context.get("tool") == "NVBench" else "Google Benchmark"


def _biased_sides(configuration: Configuration, baseline: Run, candidate: Run) -> int:
    """How many sides have a bias from buffer placement that the other does not share."""
    before, after = baseline.context, candidate.context
    methods = [before.get("timing_method"), after.get("timing_method")]
    same_build = methods[0] == methods[1] and before.get("binary_hash") == after.get("binary_hash")
    # A plain BENCHMARK() on the CPU's clock has no buffers on the card.
    is_on_gpu = configuration.name.endswith("/manual_time") or "benchmark" in configuration.details
    return methods.count(_BIASED_METHOD) if is_on_gpu and not same_build else 0


def _refuse_unlike(
    baseline: Configuration, candidate: Configuration, baseline_run: Run, candidate_run: Run
) -> None:
    def refusal(what: str, first: object, second: object) -> WarpgaugeError:
        return WarpgaugeError(
            f"{candidate.name}: different {what} cannot be compared: {first} in "
            f"{baseline_run.path}, {second} in {candidate_run.path}"
        )

    tools = _tool(baseline, baseline_run), _tool(candidate, candidate_run)
    if tools[0] != tools[1]:
        raise refusal("timing methods", *tools)
    methods = [run.context.get("timing_method") for run in (baseline_run, candidate_run)]
    if methods[0] != methods[1] and any(m not in (None, *_COMPARABLE_METHODS) for m in methods):
        raise refusal("timing methods", *(f"version {each}" for each in methods))
    caches = (
        baseline.method.cache or baseline_run.context.get("cache"),
        candidate.method.cache or candidate_run.context.get("cache"),
    )
    if caches in (("cold", "hot"), ("hot", "cold")):
        raise refusal("cache modes", *caches)
    # A card slows its clock under lasting load, so a burst would hide a slowdown or fake one.
    seconds = baseline_run.sustained_seconds, candidate_run.sustained_seconds
    if bool(seconds[0]) != bool(seconds[1]):
        loads = (f"--sustained {each:g}" if each else "short bursts" for each in seconds)
        raise refusal("kinds of load", *loads)
