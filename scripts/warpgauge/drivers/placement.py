"""Varies where a program's buffers lie, for the programs that do not move them.

Without that, an unrelated allocation can make a kernel several percent slower in every process.
"""

import random
import threading
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from warpgauge.drivers.card import Card
from warpgauge.drivers.driver import Driver, Output
from warpgauge.drivers.program import TimedOutError
from warpgauge.errors import WarpgaugeError

_BIAS = "Where its buffers lie may bias a short kernel's time by a few percent."


class Layouts:
    """The holes in one card's memory. Both sides of a round get the same, which then cancels."""

    def __init__(self, card: Card) -> None:
        self.card = card
        # So that the two sides do not wait for each other at the card's lock, and say so.
        self.in_use = threading.Lock()
        # Why there are no holes any more.
        self.note = ""
        self._seed = 0
        self._users: set[object] = set()

    def arrange_for(self, user: object) -> bool:
        """Whether there are holes. The first round has none, and shows what a program can do."""
        if user in self._users:
            self._users, self._seed = set(), random.randrange(1, 2**32)
        self._users.add(user)
        return self.restore()

    def restore(self) -> bool:
        if self._seed and not self.note and not self.card.hold_holes(self._seed):
            self.give_up(f"{self.card.name} is full or in an exclusive compute mode")
        return bool(self._seed and not self.note)

    def give_up(self, reason: str) -> None:
        self.card.give_back()
        self.note = f"The card's memory was left as it is, since {reason}. {_BIAS}"


class _Attempt(NamedTuple):
    outputs: list[Output]
    error: WarpgaugeError | None = None

    @property
    def measured(self) -> set[str]:
        found = (each.run.configurations for each in self.outputs)
        return {name for each in found for name in each if each[name].measured}


class Placed:
    """A driver whose program has the card to itself, with holes in its memory."""

    def __init__(self, driver: Driver, layouts: Layouts) -> None:
        self.command = driver.command
        self._driver, self._layouts = driver, layouts
        self._worked: set[str] = set()

    def measure(self, names: Set[str] | None) -> list[Output]:
        with self._layouts.in_use, self._layouts.card.turn():
            has_holes = self._layouts.arrange_for(self)
            attempt = self._attempt(names)
            if has_holes and self._has_lost(attempt, names):
                attempt = self._without_holes(names) or attempt
        if attempt.error:
            raise attempt.error
        self._worked = self._worked - (names or self._worked) | attempt.measured
        return attempt.outputs

    def _without_holes(self, names: Set[str] | None) -> _Attempt | None:
        """If the holes are what makes it fail. A program that fails now and then has failed."""
        self._layouts.card.give_back()
        bare = self._attempt(names)
        if self._has_lost(bare, names) or not self._layouts.restore():
            return None
        if not self._has_lost(self._attempt(names), names):
            return None
        self._layouts.give_up(f"{self.command.name} needs all of it")
        return bare

    def _attempt(self, names: Set[str] | None) -> _Attempt:
        try:
            return _Attempt(self._driver.measure(names))
        except TimedOutError:
            raise
        except WarpgaugeError as error:
            return _Attempt([], error)

    def _has_lost(self, attempt: _Attempt, names: Set[str] | None) -> bool:
        expected = self._worked if names is None else self._worked & names
        return bool(attempt.error or expected - attempt.measured)

    def trace(self, names: Set[str] | None) -> list[Output]:
        with self._layouts.in_use, self._layouts.card.turn():
            self._layouts.card.give_back()
            return self._driver.trace(names)

    @property
    def can_trace(self) -> bool:
        return self._driver.can_trace

    @property
    def code_files(self) -> list[Path]:
        return self._driver.code_files

    def profiling_command(self, names: Set[str]) -> list[str]:
        return self._driver.profiling_command(names)

    def leave_out(self, names: Set[str]) -> None:
        self._driver.leave_out(names)

    def stop(self) -> None:
        self._driver.stop()
