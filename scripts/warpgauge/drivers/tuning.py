"""Lets the autotuners of a gate's two sides know each other's choices.

autotuning.py and tuner_luck.py in bindings/warpgauge_bindings are the other end.
"""

import uuid

from warpgauge.drivers.command import Command


def tuned_in(folder: str, side: Command) -> Command:
    """Both sides get the same `folder`, which lasts for one gate."""
    return side.with_environment(
        WARPGAUGE_TUNING_DIR=folder,
        WARPGAUGE_SIDE=uuid.uuid4().hex,
        # Or else one side would come with an earlier gate's choices, and only the other be tuned.
        TORCH_COMPILE_CACHE_KEY_TAG=folder,
    )
