"""Types of flag values, for argparse."""

import argparse
import math


def positive_seconds(text: str) -> float:
    seconds = float(text.removesuffix("s"))
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text!r}")
    return seconds


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"expected 0 or more, not {text!r}")
    return int(text)
