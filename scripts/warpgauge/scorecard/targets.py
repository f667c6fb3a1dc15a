"""The gate's targets, and the figure that the trials give for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, stdev
from typing import Any

from warpgauge.scorecard.pool import Pool, process_ids
from warpgauge.scorecard.scale import PROCESSES, Scale
from warpgauge.scorecard.scenarios import ONE_PERCENT, STALL, TWO_PERCENT, Change, Scenario, Trial

GATE_SECONDS = 8.0
RACES_CAUGHT = 0.95
SCALE_CONFIGURATIONS = 10_000
SCALE_SECONDS = 5.0
SCALE_BYTES = 10**9

Record = dict[str, Any]


@dataclass(frozen=True)
class RateTarget:
    title: str
    scenario: Scenario
    # The most resampled gates that may fail where nothing changed (no live one may), and else the
    # fewest that must flag the change. None for a case that is shown without a goal.
    goal: float | None

    @property
    def is_ceiling(self) -> bool:
        return self.scenario.change is Change.NOTHING

    def own(self, trials: Sequence[Trial], subject: str | None = None) -> list[Trial]:
        return [t for t in trials if t.scenario == self.scenario and subject in (None, t.subject)]

    def count(self, trials: Sequence[Trial], subject: str | None = None) -> Record | None:
        return _share(
            [
                trial.exit_code != 0 if self.is_ceiling else trial.subject in trial.regressed
                for trial in self.own(trials, subject)
            ]
        )


_SLOWED = (
    RateTarget("+2% or more in one kernel is flagged, from 1.5 µs", TWO_PERCENT, 0.99),
    RateTarget("+1% or more in one kernel is flagged at 0.5%, from 3 µs", ONE_PERCENT, 0.95),
)
_SCALED = tuple(
    RateTarget(title, replace(target.scenario, change=Change.SCALED_TIMES), None)
    for target, title in zip(
        _SLOWED, ("Just +2%, by scaling times", "Just +1% at 0.5%, by scaling times"), strict=True
    )
)
RATE_TARGETS = (
    RateTarget("A harmless edit fails, threshold 0.5%", Scenario(threshold_percent=0.5), 0.01),
    RateTarget("A harmless edit fails, default threshold", Scenario(), 0.01),
    RateTarget("A harmless edit fails, threshold 2%", Scenario(threshold_percent=2), 0.01),
    *_SLOWED,
    *_SCALED,
    RateTarget("A stall in one launch of five is flagged", STALL, 0.95),
)


def score(
    pool: Pool | None,
    resampled: Sequence[Trial],
    live: Sequence[Trial],
    races: Sequence[bool],
    scale: Scale | None,
) -> Record:
    """The scorecard as JSON. What was not measured is null."""
    caught = _share(races)
    return {
        "gpu": pool.groups[0].label if pool else None,
        "pool": pool and _pool_sizes(pool),
        "process_seconds": pool and pool.costs.whole_s,
        "rates": [_rate(target, resampled, live) for target in RATE_TARGETS],
        "races": caught and caught | {"met": caught["rate"] >= RACES_CAUGHT},
        "gate_seconds": _gate_seconds(live),
        "scale": scale and _scale(scale),
        "configurations": _configurations(pool, resampled) if pool else [],
    }


def _share(hits: Sequence[bool]) -> Record | None:
    return {"count": sum(hits), "of": len(hits), "rate": fmean(hits)} if hits else None


def _pool_sizes(pool: Pool) -> Record:
    sizes = [len(process_ids(group)) for group in pool.unchanged]
    return {"unchanged_builds": len(sizes), "unchanged_processes": sum(sizes)}


def _rate(target: RateTarget, resampled: Sequence[Trial], live: Sequence[Trial]) -> Record:
    counted, counted_live = target.count(resampled), target.count(live)
    met = None
    if counted and target.goal is not None:
        rate = counted["rate"]
        live_alarms = counted_live["count"] if counted_live else 0
        met = rate <= target.goal and not live_alarms if target.is_ceiling else rate >= target.goal
    slowdowns = {t.subject: t.slowdown for t in target.own(resampled) if t.slowdown is not None}
    return {
        "target": target.title,
        "goal": target.goal,
        "goal_is": "at most" if target.is_ceiling else "at least",
        "resampled": counted,
        "live": counted_live,
        "kernels": len(slowdowns),
        "measured_slowdown": [min(slowdowns.values()), max(slowdowns.values())]
        if slowdowns
        else None,
        "met": met,
    }


def _gate_seconds(live: Sequence[Trial]) -> Record | None:
    seconds = [trial.seconds for trial in live if trial.suite == "reference" and not trial.subject]
    if not seconds:
        return None
    return {
        "gates": len(seconds),
        "median": median(seconds),
        "longest": max(seconds),
        "met": max(seconds) <= GATE_SECONDS,
    }


def _scale(scale: Scale) -> Record:
    within = scale.seconds <= SCALE_SECONDS and scale.peak_bytes <= SCALE_BYTES
    met = within if scale.configurations >= SCALE_CONFIGURATIONS else None
    return vars(scale) | {"processes": PROCESSES, "met": met}


def _configurations(pool: Pool, resampled: Sequence[Trial]) -> list[Record]:
    def slowed(target: RateTarget, name: str) -> Record | None:
        counted = target.count(resampled, name)
        return counted and {
            "flagged": counted["rate"],
            "slowdown": target.own(resampled, name)[0].slowdown,
        }

    def record(name: str) -> Record:
        builds_us = pool.build_times_us(name)
        time_us = fmean(builds_us)
        deviations_us = [stdev(group.configurations[name].times_us) for group in pool.unchanged]
        return {
            "name": name,
            "time_us": time_us,
            "process_deviation": fmean(deviations_us) / time_us,
            "build_range": (max(builds_us) - min(builds_us)) / time_us,
            "slowed": [slowed(target, name) for target in (*_SLOWED, *_SCALED)],
        }

    return [record(each.name) for each in pool.configurations]
