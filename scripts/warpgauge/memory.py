"""Keeps Python's cycle collector away from work that makes millions of objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the next collection, at exit if not before, would walk them all.
        if was_enabled:
            gc.enable()
