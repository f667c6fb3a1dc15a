"""A configuration whose time is also counted in another's: a command's kernel, or its range."""

from dataclasses import dataclass

from warpgauge.model.metric import Tolerance

KERNEL, RANGE = "kernel", "range"
# An untouched kernel moves by up to 3% when its neighbours change the cache and the power drawn.
_TOLERANCE = 0.05
_NEGLIGIBLE_SHARE = 0.001


@dataclass(frozen=True, slots=True)
class Part:
    """The whole answers for it, so it may come and go."""

    kind: str
    # Equal where two sides give it the same work. Otherwise its time only explains the whole's.
    job: str
    whole_us: float

    @property
    def least(self) -> Tolerance:
        """Its narrowest tolerance, whatever the threshold."""
        return Tolerance(_TOLERANCE, _NEGLIGIBLE_SHARE * self.whole_us)
