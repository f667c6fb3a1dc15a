"""What one process found for one configuration, and how."""

from dataclasses import dataclass
from typing import NamedTuple

from warpgauge.model.digest import Digest
from warpgauge.model.metric import TIME, Tolerance

EVENTS, GRAPH, TRACE = "events", "graph", "trace"
# The tool of a Google Benchmark program that a gate ran.
FASTEST_REPETITION = "Google Benchmark's fastest repetition"


class Method(NamedTuple):
    """How a number was taken. Only numbers of one method are a sample."""

    tool: str = "warpgauge"
    # Of warpgauge's way to time work on a GPU.
    version: int | None = None
    timer: str = EVENTS
    # The work made the host wait, so its time includes the host's delays unless a trace took it.
    unheld: bool = False
    # "cold" or "hot", where the tool says.
    cache: str | None = None
    sustained: bool = False

    @property
    def is_traced(self) -> bool:
        return self.timer == TRACE

    @property
    def untraced_timer(self) -> str:
        """Events time traced work too, and only their reading is like another timer's."""
        return EVENTS if self.is_traced else self.timer

    @property
    def least(self) -> Tolerance:
        """Its narrowest default tolerance on a GPU."""
        # A loop between two CUDA events also times the host's delay in launching. That shifts all
        # of a process's times by about this much, in the fastest repetition too.
        return Tolerance(absolute=0.2 if self.tool == FASTEST_REPETITION else 0.0)


@dataclass(slots=True)
class Measurement:
    """The unit of evidence. Repetitions within a process share an offset, and count once."""

    process_id: str
    # By the metric's name.
    values: dict[str, float]
    method: Method
    # The card's UUID, where the file names it.
    card: str | None = None
    # A gate and its round. Both sides' processes of one round ran one after the other.
    round: tuple[str, int] | None = None
    below_resolution: bool = False
    sm_clock_mhz: float | None = None
    # In some of its samples the card lowered its clock, or did other work.
    throttled: bool = False
    contended: bool = False
    # Why events timed it, where the graph timer was asked for.
    timer_fallback: str | None = None
    # Of the outputs that have no reference, and the hash of what they were made from.
    outputs: tuple[Digest, ...] = ()
    inputs_hash: str = ""

    @property
    def time_us(self) -> float:
        return self.values[TIME.name]

    @property
    def disturbed(self) -> bool:
        return self.throttled or self.contended
