"""How large a change must be to count, given the evidence and how the two sides were measured."""

from warpgauge.judge.findings import Allowance, Evidence
from warpgauge.judge.judging import SINGLE_PROCESS_THRESHOLD, Contrast

# Evidence -> the default threshold, and the floor in µs on a named GPU.
DEFAULT_LIMITS = {
    Evidence.SAME_CARD: (0.01, 0.0),
    Evidence.OTHER_CARD: (0.03, 0.5),
    Evidence.SINGLE_PROCESS: (SINGLE_PROCESS_THRESHOLD, 1.5),
}
# Five times the most that CUDA events vary between processes.
MIN_GAP_US = 0.25
# An unheld time includes the host's delay in launching, which is well under this.
HOST_DELAY_US = 50.0

# Timing method 1 measures one placement of the buffers, which biases all processes of a build
# alike. Harmless edits moved short kernels by up to 10.4%, and longer ones by up to 6%.
SHORT_KERNEL_US = 30.0
SHORT_PLACEMENT_BIAS = 0.12
LONG_PLACEMENT_BIAS = 0.06
# CUDA events and the graph timer disagree by up to about 0.15 µs.
TIMER_OFFSET_US = 0.2


def allow_for_placement(contrast: Contrast, both_biased: bool, explicit: bool) -> None:
    """Widens the threshold between two builds, of which one or both used timing method 1.

    Two results of method 1 keep a threshold that the user set, and the default for long kernels.
    """
    is_short = min(contrast.baseline_us) < SHORT_KERNEL_US
    bias = SHORT_PLACEMENT_BIAS if is_short else LONG_PLACEMENT_BIAS
    if bias <= contrast.threshold:
        return
    if both_biased and (explicit or not is_short):
        contrast.allowances += (Allowance.PLACEMENT_IGNORED,)
    else:
        contrast.threshold = bias
        contrast.allowances += (Allowance.PLACEMENT if both_biased else Allowance.METHOD,)


def allow_for_timers(contrast: Contrast) -> None:
    if contrast.resolution_us is None:  # The resolution is wider than the offset.
        contrast.threshold += TIMER_OFFSET_US / min(contrast.baseline_us)
    contrast.allowances += (Allowance.TIMER,)
