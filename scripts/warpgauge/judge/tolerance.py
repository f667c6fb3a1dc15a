"""How large a change must be to count, given the evidence and the two sides' methods."""

from warpgauge.judge.costs import least_cost
from warpgauge.judge.findings import Allowance, Evidence
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import Metric, Tolerance

# For a GPU's times, in µs. Two machines can read a short kernel 0.1 µs apart.
DEFAULTS = {
    Evidence.SAME_CARD: Tolerance(0.01),
    Evidence.OTHER_CARD: Tolerance(0.03, 0.1),
    Evidence.SINGLE_PROCESS: Tolerance(0.05),
}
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


class Tolerances:
    """Of the metrics of two configurations."""

    def __init__(
        self,
        before: Configuration,
        after: Configuration,
        evidence: Evidence,
        thresholds: Thresholds,
        on_gpu: bool,
        resolution_us: float,
    ) -> None:
        """`resolution_us` is 0 for times that are resolved."""
        self._before, self._after, self._thresholds = before, after, thresholds
        self._is_alone = evidence is Evidence.SINGLE_PROCESS
        own = thresholds.lookup(after)
        threshold = Tolerance(DEFAULTS[evidence].relative if own is None else own)
        self.assumed_noise_us = 0.0
        if own is None and on_gpu:
            threshold = DEFAULTS[evidence].at_least(before.method.least)
            self.assumed_noise_us = SINGLE_PROCESS_NOISE_US
        threshold, self.allowances = _widened(threshold, before, after, own is not None)
        threshold = threshold.at_least(Tolerance(absolute=resolution_us))
        self._threshold = threshold.at_least(before.part.least) if before.part else threshold

    def of(self, metric: Metric) -> Tolerance | None:
        """None where it is switched off."""
        is_weak = self._is_alone or (metric.follows_host and not self._ran_in_turn())
        least = metric.least_alone if is_weak else metric.least
        if metric.is_cost:
            return self._of_cost(metric, least)
        if metric.per_launch:
            return Tolerance(self._threshold.fraction_of(self._before.time_us))
        return self._threshold.at_least(least)

    def _of_cost(self, metric: Metric, usual: Tolerance) -> Tolerance | None:
        usual = least_cost(metric, usual, self._before.includes_setup, min(self._before.times_us))
        if own := self._thresholds.tolerance_of(metric, self._after):
            return None if own.is_off else own.replacing(usual)
        return usual

    def _ran_in_turn(self) -> bool:
        first, second = self._before.measurements[0].round, self._after.measurements[0].round
        return bool(first and second and first[0] == second[0])


def _widened(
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
