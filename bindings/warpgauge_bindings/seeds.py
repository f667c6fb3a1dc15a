"""Gives a body the same random inputs in every process, so that its outputs can be compared."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from warpgauge_bindings import frameworks


@contextmanager
def seeded() -> Iterator[None]:
    """Afterwards the numbers are random again, so work that draws some is seen to vary."""
    _seed(0)
    yield
    _seed(random.SystemRandom().getrandbits(32))


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := frameworks.torch():
        torch.default_generator.manual_seed(seed)
        torch.cuda.manual_seed_all(seed)
    if cupy := frameworks.cupy():
        # Its own seed() would load cuRAND, which most benchmarks never need.
        os.environ["CUPY_SEED"] = str(seed)
        cupy.random.reset_states()
