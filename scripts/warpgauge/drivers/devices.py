"""The cards that a gate's --devices names, and how a program is kept to one of them."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from warpgauge.drivers.card import CARD_VARIABLES, count_cards
from warpgauge.drivers.command import Command
from warpgauge.errors import ExitCode, WarpgaugeError

Devices = Literal["all"] | tuple[int, ...]

_VISIBLE = "CUDA_VISIBLE_DEVICES"
# These do not hand our environment to the program.
_SETTING_THEIR_OWN = {"docker", "podman", "srun", "ssh", "sudo"}


def parse_devices(text: str) -> Devices:
    if text == "all":
        return "all"
    words = [each.strip() for each in text.split(",")]
    if not all(map(str.isdecimal, words)) or len(set(map(int, words))) < len(words):
        raise argparse.ArgumentTypeError(
            f"expected `all`, or different numbers such as 0,1,3, not {text!r}"
        )
    # Plain BENCHMARK()s run in the first lane, and on device 0 whatever they are told.
    return tuple(sorted(map(int, words)))


def cards_for(devices: Devices, command: Command) -> Sequence[int]:
    """Numbered among those that the command sees."""
    if devices != "all":
        return devices
    settings = {k: v for k, v in command.own_settings.items() if k in CARD_VARIABLES}
    if count := count_cards(settings):
        return range(count)
    raise WarpgaugeError(
        "--devices all: no usable GPU: NVIDIA's driver shows none. For AMD's, list them, as in 0,1",
        ExitCode.NO_GPU,
    )


def kept_to(card: int, command: Command) -> Command:
    """For a program that has no flag of ours. The card becomes its device 0."""
    launchers = _SETTING_THEIR_OWN.intersection(Path(word).name for word in command.words)
    if obstacle := min(launchers | (command.own_settings.keys() & CARD_VARIABLES), default=None):
        raise WarpgaugeError(
            f"{command.name}: --devices sets {_VISIBLE}, which {obstacle} in the command would undo"
        )
    visible = os.environ[_VISIBLE].split(",") if _VISIBLE in os.environ else None
    if visible is not None and card >= len(visible):
        raise WarpgaugeError(f"there is no device {card} in {_VISIBLE}", ExitCode.NO_GPU)
    return command.with_environment(**{_VISIBLE: visible[card] if visible else str(card)})
