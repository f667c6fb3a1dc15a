"""How a gate shares its false-alarm rate among its looks at the data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from warpgauge.errors import WarpgaugeError
from warpgauge.results import Run, fields


@dataclass(frozen=True)
class Schedule:
    """Early looks share `early_share` of the rate, however many they are; the last has the rest.

    The clock picks the last look, not the data of the configurations that reach it. So the shares
    that any configuration can meet sum to at most 1. Looks are counted in processes a side.
    """

    gate_id: str
    first_look: int = 3
    early_share: float = 0.15
    # None while the gate is running.
    last_look: int | None = None

    def share(self, processes: int) -> float:
        if self.last_look is not None and processes >= self.last_look:
            return 1 - self.early_share
        if processes < self.first_look:
            return 0.0
        # The sum of 1 / (n (n + 1)) from n = k on is 1 / k.
        return self.early_share * self.first_look / (processes * (processes + 1))

    def as_context(self) -> dict[str, Any]:
        return {"gate_schedule": asdict(self)}


def stored_schedule(run: Run) -> Schedule | None:
    try:
        stored = fields.optional(run.context, "gate_schedule", dict) if run.native else None
        return None if stored is None else _parse(stored)
    except fields.FormatError as error:
        raise WarpgaugeError(f"{run.path}: gate_schedule: {error}") from error


def _parse(stored: Mapping[str, Any]) -> Schedule:
    schedule = Schedule(
        fields.required(stored, "gate_id", str),
        fields.required(stored, "first_look", int),
        fields.number(stored, "early_share"),
        fields.optional(stored, "last_look", int),
    )
    if not (0 < schedule.early_share < 1 and 0 < schedule.first_look < 1000):
        raise fields.FormatError('"early_share" or "first_look" is out of range')
    return schedule
