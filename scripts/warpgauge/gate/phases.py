"""Where a gate's time goes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Phases:
    """Each second counts for one phase, which is the innermost."""

    def __init__(self, first: str) -> None:
        self._seconds: dict[str, float] = defaultdict(float)
        self._current, self._since = first, time.monotonic()

    def turn_to(self, phase: str) -> None:
        now = time.monotonic()
        self._seconds[self._current] += now - self._since
        self._current, self._since = phase, now

    @contextmanager
    def within(self, phase: str) -> Iterator[None]:
        outer = self._current
        self.turn_to(phase)
        try:
            yield
        finally:
            self.turn_to(outer)

    def seconds(self) -> dict[str, float]:
        self.turn_to(self._current)
        return {phase: round(each, 4) for phase, each in self._seconds.items()}
