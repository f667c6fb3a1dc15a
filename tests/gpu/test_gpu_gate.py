"""What a gate does to the machine while it runs."""

import os
import time
from contextlib import suppress
from pathlib import Path

from programs import cuda_only

from warpgauge.drivers.card import driver_kept_open

pytestmark = cuda_only


def children_with_the_driver_open():
    found = set()
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            is_child = f"PPid:\t{os.getpid()}\n" in status.read_text()
            if is_child and "/dev/nvidia-uvm" in map(os.readlink, status.parent.glob("fd/*")):
                found.add(status.parent.name)
    return found


def test_a_child_keeps_the_driver_open_for_just_as_long_as_asked():
    others = children_with_the_driver_open()
    with driver_kept_open():
        deadline = time.monotonic() + 30
        while children_with_the_driver_open() == others and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(0.5)
        (keeper,) = children_with_the_driver_open() - others
    assert not Path("/proc", keeper).exists()
