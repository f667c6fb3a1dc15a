"""Decides which results may be compared, and by which rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.compare.judging import Contrast
from warpgauge.compare.model import Evidence, Options
from warpgauge.compare.schedule import Schedule, stored_schedule
from warpgauge.errors import WarpgaugeError
from warpgauge.results import Configuration, Group, Measurement, Run, fields
from warpgauge.results.model import EVENT_RESOLUTION_US

# Evidence -> the default threshold, and the floor in µs on a named GPU.
DEFAULT_LIMITS = {
    Evidence.SAME_CARD: (0.01, 0.0),
    Evidence.OTHER_CARD: (0.03, 0.5),
    Evidence.SINGLE_PROCESS: (0.05, 1.5),
}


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
        self.baseline, self.candidate = Side(baseline), Side(candidate)
        self.gpu = candidate.gpu_name or baseline.gpu_name
        self._thresholds = options.thresholds
        self._resolution_us = max(_resolution_us(run) for run in baseline.runs + candidate.runs)

    def across(self, baseline: Configuration, candidate: Configuration) -> Contrast:
        """Refuses unlike cache modes and timing methods."""
        before, after = self.baseline.origins[baseline.name], self.candidate.origins[candidate.name]
        first, second = _alike(baseline, candidate, before.run, after.run)
        contrast = self._contrast(first, second, candidate, before.shares_card_with(after))
        for schedule in before.schedules & after.schedules:
            contrast.share = min(contrast.share, schedule.share(min(len(first), len(second))))
        return contrast

    def within(self, side: Side, reference: Configuration, subject: Configuration) -> Contrast:
        same_card = side.origins[reference.name].shares_card_with(side.origins[subject.name])
        return self._contrast(reference.measurements, subject.measurements, subject, same_card)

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
        threshold, floor_us = DEFAULT_LIMITS[evidence] if explicit is None else (explicit, 0.0)
        unresolved = any(each.below_resolution for each in first + second)
        return Contrast(
            [each.time_us for each in first],
            [each.time_us for each in second],
            evidence,
            threshold,
            floor_us=floor_us if self.gpu else 0.0,
            resolution_us=self._resolution_us if unresolved else None,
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


def _timer(configuration: Configuration, run: Run) -> str:
    # A plain BENCHMARK() in a warpgauge file is timed by Google Benchmark like any other.
    if run.native and "benchmark" in configuration.details:
        return f"warpgauge's method {run.context.get('timing_method')}"
    return "NVBench" if run.context.get("tool") == "NVBench" else "Google Benchmark"


def _alike(
    baseline: Configuration, candidate: Configuration, baseline_run: Run, candidate_run: Run
) -> tuple[list[Measurement], list[Measurement]]:
    """The processes that both sides measured in one way. One that fell back is left out."""

    def refusal(what: str, first: object, second: object) -> WarpgaugeError:
        return WarpgaugeError(
            f"{candidate.name}: different {what} cannot be compared: {first} in "
            f"{baseline_run.path}, {second} in {candidate_run.path}"
        )

    timers = _timer(baseline, baseline_run), _timer(candidate, candidate_run)
    if timers[0] != timers[1]:
        raise refusal("timing methods", *timers)
    versions = [run.context.get("timing_method") for run in (baseline_run, candidate_run)]
    if None not in versions and versions[0] != versions[1]:
        raise refusal("timing methods", *(f"version {each}" for each in versions))
    first, second = baseline.measurements, candidate.measurements
    caches = (
        first[0].cache or baseline_run.context.get("cache"),
        second[0].cache or candidate_run.context.get("cache"),
    )
    if caches in (("cold", "hot"), ("hot", "cold")):
        raise refusal("cache modes", *caches)
    first_timings, second_timings = {m.timing for m in first}, {m.timing for m in second}
    # Aggregates do not say how they were timed.
    if len((first_timings | second_timings) - {None}) <= 1:
        return first, second
    common = first_timings & second_timings
    if not common:
        raise refusal("timing methods", first[0].timing, second[0].timing)
    timing = min(common, key=lambda each: (each != "held", str(each)))
    return [m for m in first if m.timing == timing], [m for m in second if m.timing == timing]
