"""What the scorecard counts, and the figures that the trials give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, stdev
from typing import Any

from warpgauge.scorecard.pool import Pool, process_ids
from warpgauge.scorecard.scenarios import ONE_PERCENT, STALL, TWO_PERCENT, Change, Scenario, Trial

Record = dict[str, Any]


@dataclass(frozen=True)
class Rate:
    title: str
    scenario: Scenario
    # It counts the gates that leave something inconclusive, not those that fail.
    of_inconclusive: bool = False

    def own(self, trials: Sequence[Trial], subject: str | None = None) -> list[Trial]:
        return [t for t in trials if t.scenario == self.scenario and subject in (None, t.subject)]

    def count(self, trials: Sequence[Trial], subject: str | None = None) -> Record | None:
        own = self.own(trials, subject)
        if self.of_inconclusive:
            return _share([t.inconclusive for t in own if t.inconclusive is not None])
        return _share([t.subject in t.regressed if t.subject else t.exit_code != 0 for t in own])


_SLOWED = (
    Rate("+2% or more in one kernel is flagged, from 1.5 µs", TWO_PERCENT),
    Rate("+1% or more in one kernel is flagged at 0.5%, from 3 µs", ONE_PERCENT),
)
_SCALED = (
    Rate("Just +2%, by scaling times", replace(TWO_PERCENT, change=Change.SCALED_TIMES)),
    Rate("Just +1% at 0.5%, by scaling times", replace(ONE_PERCENT, change=Change.SCALED_TIMES)),
)
RATES = (
    Rate("A harmless edit fails, threshold 0.5%", Scenario(threshold_percent=0.5)),
    Rate("A harmless edit fails, default threshold", Scenario()),
    Rate("A harmless edit fails, threshold 2%", Scenario(threshold_percent=2)),
    Rate("A harmless edit leaves something inconclusive, default threshold", Scenario(), True),
    *_SLOWED,
    *_SCALED,
    Rate("A stall in one launch of five is flagged", STALL),
)


def score(
    pool: Pool | None, resampled: Sequence[Trial], live: Sequence[Trial], races: Sequence[bool]
) -> Record:
    """The scorecard as JSON. What was not measured is null."""
    return {
        "gpu": pool.groups[0].label if pool else None,
        "pool": pool and _pool_sizes(pool),
        "process_seconds": pool and pool.costs.whole_s,
        "rates": [_rate(each, resampled, live) for each in RATES],
        "races": _share(races),
        "gate_seconds": _gate_seconds(live),
        "configurations": _configurations(pool, resampled) if pool else [],
    }


def _share(hits: Sequence[bool]) -> Record | None:
    return {"count": sum(hits), "of": len(hits), "rate": fmean(hits)} if hits else None


def _pool_sizes(pool: Pool) -> Record:
    sizes = [len(process_ids(group)) for group in pool.unchanged]
    return {"unchanged_builds": len(sizes), "unchanged_processes": sum(sizes)}


def _rate(rate: Rate, resampled: Sequence[Trial], live: Sequence[Trial]) -> Record:
    by_kernel = {t.subject: t.slowdown for t in rate.own(resampled) if t.slowdown is not None}
    slowdowns = by_kernel.values()
    return {
        "target": rate.title,
        "resampled": rate.count(resampled),
        "live": rate.count(live),
        "kernels": len(slowdowns),
        "measured_slowdown": [min(slowdowns), max(slowdowns)] if slowdowns else None,
    }


def _gate_seconds(live: Sequence[Trial]) -> Record | None:
    seconds = [t.seconds for t in live if (t.suite, t.scenario) == ("reference", Scenario())]
    if not seconds:
        return None
    return {"gates": len(seconds), "median": median(seconds), "longest": max(seconds)}


def _configurations(pool: Pool, resampled: Sequence[Trial]) -> list[Record]:
    def slowed(rate: Rate, name: str) -> Record | None:
        counted = rate.count(resampled, name)
        return counted and {
            "flagged": counted["rate"],
            "slowdown": rate.own(resampled, name)[0].slowdown,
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
            "slowed": [slowed(rate, name) for rate in (*_SLOWED, *_SCALED)],
        }

    return [record(each.name) for each in pool.configurations]
