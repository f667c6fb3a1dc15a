"""How a gate shares its false-alarm rate among its looks at the data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from warpgauge.errors import WarpgaugeError
from warpgauge.formats import fields
from warpgauge.model.run import Run


@dataclass(frozen=True)
class Schedule:
    """Gives most of the rate to the look at the end of the budget, and `early_share` to all others.

    The clock decides when that look happens, and the measurements that reach it do not. So the
    shares that any configuration can meet sum to at most 1. Looks are counted in processes a side.
    """

    gate_id: str
    first_look: int = 3
    early_share: float = 0.15
    # The last look within the budget. None until the gate gets there.
    last_look: int | None = None
    # The last look of all, if the gate went on after that.
    overtime_look: int | None = None
    # Whether a regression's whole interval must lie beyond the threshold. Not so in 0.1.0.
    whole_interval: bool = True

    def share(self, processes: int) -> float:
        last = self.last_look
        is_overtime = last is not None and last < processes <= (self.overtime_look or last)
        if last is not None and processes >= last and not is_overtime:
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
        fields.optional(stored, "overtime_look", int),
        bool(fields.optional(stored, "whole_interval", bool)),
    )
    if not (0 < schedule.early_share < 1 and 0 < schedule.first_look < 1000):
        raise fields.FormatError('"early_share" or "first_look" is out of range')
    return schedule
