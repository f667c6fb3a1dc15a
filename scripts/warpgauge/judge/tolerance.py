"""How large a change must be to count, given the evidence and the two sides' methods."""

from warpgauge.judge.findings import Allowance, Evidence
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import FASTEST_REPETITION
from warpgauge.model.metric import Tolerance

# For a GPU's times, in µs. Two machines can read a short kernel 0.1 µs apart.
DEFAULTS = {
    Evidence.SAME_CARD: Tolerance(0.01),
    Evidence.OTHER_CARD: Tolerance(0.03, 0.1),
    Evidence.SINGLE_PROCESS: Tolerance(0.05),
}
# A loop between two CUDA events also times the host's delay in launching. That shifts all of a
# process's times by about this much, in the fastest repetition too.
DEFAULTS_BY_TOOL = {FASTEST_REPETITION: Tolerance(absolute=0.2)}
# The noise that is assumed of a single process on a GPU, unless the user sets a threshold.
SINGLE_PROCESS_NOISE_US = 1.5
# An unheld time includes the host's delay in launching, which is well under this.
HOST_DELAY_US = 50.0

# The versions of warpgauge's timing method whose offsets from each other are known.
KNOWN_VERSIONS = (None, 1, 2)
# Version 1 measures one placement of the buffers, which biases all processes of a build alike.
# Harmless edits moved short kernels by up to 10.4%, and longer ones by up to 6%.
SHORT_KERNEL_US = 30.0
SHORT_PLACEMENT_BIAS, LONG_PLACEMENT_BIAS = 0.12, 0.06
# CUDA events and the graph timer disagree by up to about 0.15 µs.
TIMER_OFFSET_US = 0.2


def widened(
    tolerance: Tolerance, before: Configuration, after: Configuration, is_users: bool
) -> tuple[Tolerance, tuple[Allowance, ...]]:
    """By the known offsets between the two configurations' methods."""
    first, second = before.method, after.method
    allowances = []
    biased = (first.version == 1) + (second.version == 1)
    if biased and not (biased == 2 and before.origin.build == after.origin.build):
        is_short = min(before.times_us) < SHORT_KERNEL_US
        if biased == 2 and (is_users or not is_short):
            allowances.append(Allowance.PLACEMENT_IGNORED)
        else:
            bias = SHORT_PLACEMENT_BIAS if is_short else LONG_PLACEMENT_BIAS
            tolerance = tolerance.at_least(Tolerance(bias))
            allowances.append(Allowance.PLACEMENT if biased == 2 else Allowance.METHOD)
    if first.timer != second.timer:
        tolerance = tolerance._replace(offset=TIMER_OFFSET_US)
        allowances.append(Allowance.TIMER)
    return tolerance, tuple(allowances)
