"""A cause, and how likely each kind is to be the one."""

from dataclasses import dataclass, field
from enum import IntEnum, auto


class Likelihood(IntEnum):
    """Declared most likely first."""

    # The clock moved by enough to explain much of the change.
    CLOCK = auto()
    ADDED_WORK = auto()
    SLOWER_KERNEL = auto()
    WAITING = auto()
    SAME_CODE = auto()
    CLEAR_CODE = auto()
    CLEAR_COUNTER = auto()
    OCCUPANCY = auto()
    LAUNCH = auto()
    LIKELY_CODE = auto()
    # Almost any edit gives such a difference, so it is shown only where no likelier one is known.
    OTHER_CODE = auto()
    COUNTER = auto()
    CIRCUMSTANCE = auto()


@dataclass(frozen=True)
class Cause:
    """Something that differs between the sides and may explain a change.

    Where there are no two values to give, `what` is a whole statement.
    """

    what: str
    baseline: str = ""
    candidate: str = ""
    likelihood: Likelihood = field(default=Likelihood.CIRCUMSTANCE, compare=False)

    def __str__(self) -> str:
        if not (self.baseline or self.candidate):
            return self.what
        return f"{self.what} {self.baseline} → {self.candidate}"
