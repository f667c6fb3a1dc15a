"""The card that a program will use: which it is, whose turn it is, and the holes in its memory."""

import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from warpgauge.errors import WarpgaugeError

LOCK_VARIABLE = "WARPGAUGE_LOCK_DIR"
# The settings that decide which card has which number.
CARD_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
_KEEPER = Path(__file__).with_name("card_keeper.py")


class Card:
    """Our end of card_keeper.py."""

    def __init__(self, keeper: "subprocess.Popen[str]", described: Mapping[str, Any]) -> None:
        self._keeper = keeper
        self.name: str = described["name"]
        self.uuid: str = described["uuid"]
        # In an exclusive compute mode, a context of ours would lock the program out.
        self._is_shared: bool = described["is_shared"]
        self._has_waited = False

    def hold_holes(self, seed: int) -> bool:
        """One seed gives one layout. False if the card has none."""
        return self._is_shared and self._ask(seed)

    def give_back(self) -> None:
        self._ask(0)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Takes the lock that benchmarks take, in src/device/card_lock.cpp."""
        path = Path(os.environ.get(LOCK_VARIABLE, "/tmp"), f"warpgauge-{self.uuid}.lock")
        flags = os.O_RDONLY | os.O_NOFOLLOW
        try:
            # Linux refuses O_CREAT on another user's file in /tmp.
            with suppress(FileExistsError):
                created = os.open(path, flags | os.O_CREAT | os.O_EXCL)
                os.fchmod(created, 0o444)
                os.close(created)
            lock = os.open(path, flags)
        except OSError as error:
            raise WarpgaugeError(
                f"cannot lock {path}: {error.strerror} ({LOCK_VARIABLE} sets its directory)"
            ) from None
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if not self._has_waited:
                    print(f"taking turns with other work on {self.name}", file=sys.stderr)
                self._has_waited = True
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            os.close(lock)

    def _ask(self, seed: int) -> bool:
        assert self._keeper.stdin and self._keeper.stdout
        with suppress(BrokenPipeError):
            os.write(self._keeper.stdin.fileno(), b"%d\n" % seed)
        return self._keeper.stdout.readline() == "true\n"


@contextmanager
def open_card(number: int, settings: Mapping[str, str]) -> Iterator[Card | None]:
    """None where NVIDIA's driver has no such card."""
    with _keeper(number, settings) as keeper:
        assert keeper.stdout
        line = keeper.stdout.readline()
        yield Card(keeper, json.loads(line)) if line else None


def count_cards(settings: Mapping[str, str]) -> int:
    with _keeper("count", settings) as keeper:
        assert keeper.stdout
        return int(keeper.stdout.readline() or 0)


@contextmanager
def driver_kept_open() -> Iterator[None]:
    """The driver sets a card up for its first user and undoes that after its last, every time."""
    with _keeper(0, {}):
        yield


@contextmanager
def _keeper(number: int | str, settings: Mapping[str, str]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", _KEEPER, str(number)],
        env={**os.environ, **settings},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as keeper:
        try:
            yield keeper
        finally:
            keeper.kill()
