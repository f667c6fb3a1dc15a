"""The gate's targets, and the figure that the trials give for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev
from typing import Any

from warpgauge.scorecard.pool import Pool
from warpgauge.scorecard.scale import PROCESSES, Scale
from warpgauge.scorecard.scenarios import (
    LONG_KERNEL_US,
    SHORT_KERNEL_US,
    Scenario,
    Trial,
    lasts_at_least,
)

GATE_SECONDS = 8.0
SCALE_CONFIGURATIONS = 10_000
SCALE_SECONDS = 5.0
SCALE_BYTES = 10**9

Record = dict[str, Any]


@dataclass(frozen=True)
class RateTarget:
    title: str
    scenario: Scenario
    # None for a weak case that is shown without a goal.
    goal: float | None
    # The verdict to count among kernels this long, at least `goal`. Without one, failed gates
    # are counted, at most `goal`.
    verdict: str | None = None
    kernel_us: float = LONG_KERNEL_US

    def count(self, trials: Sequence[Trial], only: str | None = None) -> Record | None:
        """Over every kernel that is long enough, or over the run name `only`."""
        own = [trial for trial in trials if trial.scenario == self.scenario]
        if self.verdict is None:
            hits = [trial.exit_code != 0 for trial in own]
        else:
            hits = [
                verdict == self.verdict
                for trial in own
                for name, time_us, verdict in trial.verdicts
                if (name == only if only else lasts_at_least(time_us, self.kernel_us))
            ]
        return {"count": sum(hits), "of": len(hits), "rate": fmean(hits)} if hits else None


_SAME = RateTarget("Unchanged code is `same`, 30 µs or more", Scenario(0), 0.95, "same")
_SLOWED = (
    RateTarget(
        "+1% flagged at threshold 0.5%, 30 µs or more", Scenario(1, 0.5), 0.95, "regression"
    ),
    RateTarget("+2% flagged, 30 µs or more", Scenario(2), 0.99, "regression"),
    RateTarget("+10% flagged, 2 µs or more", Scenario(10), 0.99, "regression", SHORT_KERNEL_US),
)
RATE_TARGETS = (
    RateTarget("Unchanged code fails the gate, threshold 0.5%", Scenario(0, 0.5), 0.01),
    RateTarget("Unchanged code fails the gate, default threshold (1%)", Scenario(0), 0.01),
    RateTarget("Unchanged code fails the gate, threshold 2%", Scenario(0, 2), 0.01),
    _SAME,
    *_SLOWED,
    RateTarget(
        "+1% in one kernel alone flagged at threshold 0.5%, 30 µs or more",
        Scenario(1, 0.5, alone=True),
        None,
        "regression",
    ),
    RateTarget(
        "+2% in one kernel alone flagged, 30 µs or more",
        Scenario(2, alone=True),
        None,
        "regression",
    ),
)


def score(
    pool: Pool | None, resampled: Sequence[Trial], live: Sequence[Trial], scale: Scale | None
) -> Record:
    """The scorecard as JSON. What was not measured is null."""
    return {
        "gpu": pool.groups[0].label if pool else None,
        "pool": pool and {f"extra_{n}": len(pool.process_ids(n)) for n in pool.groups},
        "process_seconds": pool and pool.costs.whole_s,
        "rates": [_rate(target, pool, resampled, live) for target in RATE_TARGETS],
        "gate_seconds": _gate_seconds(live),
        "scale": scale and _scale(scale),
        "configurations": _configurations(pool, resampled) if pool else [],
    }


def _rate(
    target: RateTarget, pool: Pool | None, resampled: Sequence[Trial], live: Sequence[Trial]
) -> Record:
    counted = target.count(resampled)
    at_most = target.verdict is None
    met = None
    if counted and target.goal is not None:
        met = counted["rate"] <= target.goal if at_most else counted["rate"] >= target.goal
    slowdowns = [
        slowdown
        for name, each in (pool.groups[0].configurations.items() if pool else ())
        if pool and each.measured and lasts_at_least(each.time_us, target.kernel_us)
        if (slowdown := _slowdown(pool, name, target.scenario.extra_percent)) is not None
    ]
    return {
        "target": target.title,
        "goal": target.goal,
        "goal_is": "at most" if at_most else "at least",
        "resampled": counted,
        "live": target.count(live),
        "measured_slowdown": [min(slowdowns), max(slowdowns)] if slowdowns else None,
        "met": met,
    }


def _slowdown(pool: Pool, name: str, extra_percent: int) -> float | None:
    slowed = pool.groups[extra_percent].configurations.get(name)
    if not extra_percent or not slowed or not slowed.measured:
        return None
    return slowed.time_us / pool.groups[0].configurations[name].time_us - 1


def _gate_seconds(live: Sequence[Trial]) -> Record | None:
    seconds = [trial.seconds for trial in live if not trial.scenario.extra_percent]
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
    def rate(target: RateTarget, name: str) -> float | None:
        counted = target.count(resampled, only=name)
        return counted["rate"] if counted else None

    return [
        {
            "name": name,
            "time_us": each.time_us,
            "process_deviation": stdev(each.times_us) / each.time_us,
            "same": rate(_SAME, name),
            "slowed": [
                {
                    "extra_percent": target.scenario.extra_percent,
                    "measured_slowdown": _slowdown(pool, name, target.scenario.extra_percent),
                    "flagged": rate(target, name),
                }
                for target in _SLOWED
            ],
        }
        for name, each in pool.groups[0].configurations.items()
        if each.measured and len(each.measurements) > 1
    ]
