"""Shares one false-alarm rate among all the tests of a comparison.

Each test has a `chance`: the most that it can add to the rate, however lenient its level. That is
zero for a configuration too quiet to cross its threshold by luck, so it leaves its share to the
others. This is Tarone's refinement of Bonferroni's correction.
"""

from collections.abc import Sequence


def shared_level(chances: Sequence[float], rate: float) -> float:
    """The highest level, up to `rate`, at which the tests' chances of an alarm sum to `rate`."""
    left = rate
    for index, chance in enumerate(sorted(chances)):
        level = left / (len(chances) - index)
        if chance > level:
            return level
        left -= chance
    return rate


def step_up_level(p_values: Sequence[float], chances: Sequence[float], rate: float) -> float:
    """The level at or under which Benjamini and Hochberg's procedure rejects.

    When nothing differs, the chance of any rejection is at most `rate`. Otherwise `rate` bounds
    the expected share of false rejections. `p_values` may leave out tests that cannot reject.
    """
    chances = sorted(chances)
    rejected = len(p_values)
    while True:
        level = min(rate, shared_level(chances, max(rejected, 1) * rate))
        passing = sum(p <= level for p in p_values)
        if passing >= rejected:
            return level
        rejected = passing
