"""A cause, and how likely each kind is to be the one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto


class Likelihood(IntEnum):
    """Declared most likely first. It ranks the causes that explain the same time."""

    # The clock moved by enough to explain much of the change.
    CLOCK = auto()
    ADDED_WORK = auto()
    SLOWER_KERNEL = auto()
    WAITING = auto()
    UNKNOWN = auto()
    # The launch leaves much more of the card idle.
    FEWER_THREADS = auto()
    CLEAR_CODE = auto()
    CLEAR_COUNTER = auto()
    # It is inferred from the code's loops, and not counted.
    LOST_OVERLAP = auto()
    OCCUPANCY = auto()
    LAUNCH = auto()
    LIKELY_CODE = auto()
    # Where the code changed too, the launch's shape or the name mostly follows from that.
    SIDE_EFFECT = auto()
    # Almost any edit gives such a difference, so it is shown only where no likelier one is known.
    OTHER_CODE = auto()
    STALLS = auto()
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
    # How much of the change lies in the part of the work that it is about.
    explains_us: float = field(default=0.0, compare=False)
    # Its source line, with the calls through which that was inlined.
    where: str = ""

    @property
    def rank(self) -> tuple[bool, float, Likelihood]:
        """Lowest first. A slower clock is in every part's time, so it comes before them."""
        return self.likelihood is not Likelihood.CLOCK, -self.explains_us, self.likelihood

    def __str__(self) -> str:
        values = f" {self.baseline} → {self.candidate}" * bool(self.baseline or self.candidate)
        return self.what + values + f" at {self.where}" * bool(self.where)


def listed(causes: Iterable[Cause]) -> list[str]:
    """For reading in a row, so a line or a kernel's name is not repeated."""
    texts, last = [], Cause("")
    for each in causes:
        heading, colon, _ = last.what.partition(": ")
        what = each.what.removeprefix(heading + colon) if colon else each.what
        texts.append(str(replace(each, what=what, where=each.where * (each.where != last.where))))
        last = each
    return texts
