"""Keeps NVIDIA's driver ready between the short processes of a gate."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# It makes no context, so it takes no turn on the card. It ends with its parent, and at once on a
# machine without this driver.
_KEEPER = "import ctypes, sys; ctypes.CDLL('libcuda.so.1').cuInit(0); sys.stdin.read()"


@contextmanager
def driver_kept_open() -> Iterator[None]:
    """The driver sets a card up for its first user and undoes that after its last, every time."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _KEEPER],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as keeper:
        try:
            yield
        finally:
            keeper.kill()
