"""Keeps large comparisons fast, and a lack of memory an ordinary error."""

import gc
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager

# The address space that importing NumPy and SciPy takes, with one thread.
_NUMPY_BYTES = 256 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def require_room_for_numpy() -> None:
    """Raises MemoryError under a tight `ulimit -v`, where their OpenBLAS would exit 1 or hang."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        bytes(_NUMPY_BYTES)


@contextmanager
def collector_slowed() -> Iterator[None]:
    """For long work that keeps most of its objects, and makes some cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 2)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        gc.freeze()


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes millions of objects and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the next collection, at exit if not before, would walk them all.
        if was_enabled:
            gc.enable()
