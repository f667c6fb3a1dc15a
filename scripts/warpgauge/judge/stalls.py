"""Finds a mean time that rose while the typical time did not: some launches now stall."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high, median_low

from warpgauge.judge.findings import Evidence, Judgement, Verdict
from warpgauge.judge.judging import SETTLED_FROM_PROCESSES, Contrast, judge_family
from warpgauge.text import format_change, format_time

# Without stalls the mean stays within a few percent, or about 0.1 µs, of the typical time.
_THRESHOLD = 0.1
_FLOOR_US = 0.3
# One process cannot show that its stalls were the kernel's own, unless they are gross.
_SINGLE_PROCESS_THRESHOLD = 0.5
# Of the false-alarm rate, on top of what the typical times spend.
_SHARE = 0.1


def judge_stalls(contrasts: Sequence[Contrast], judgements: Sequence[Judgement]) -> None:
    """Worsens each of the `judgements` of typical times whose contrast's mean times rose."""
    pairs = list(zip(contrasts, judgements, strict=True))
    if not any(_is_suspect(*pair) for pair in pairs):
        return
    pairs = [pair for pair in pairs if pair[0].means_us]
    of_means = judge_family([_of_means(contrast) for contrast, _ in pairs], step_up=False)
    for (contrast, typical), means in zip(pairs, of_means, strict=True):
        if means.verdict in (Verdict.REGRESSION, Verdict.INCONCLUSIVE) and _is_suspect(
            contrast, typical
        ):
            _worsen(typical, means)


def _is_suspect(contrast: Contrast, typical: Judgement) -> bool:
    """Whether most processes' means rose well beyond what the typical time explains."""
    if not contrast.means_us or typical.verdict is Verdict.REGRESSION:
        return False
    before, after = median_high(contrast.means_us[0]), median_low(contrast.means_us[1])
    unexplained_us = after - before - max(typical.difference_us, 0)
    return unexplained_us > max(_THRESHOLD * before, _FLOOR_US)


def _of_means(contrast: Contrast) -> Contrast:
    assert contrast.means_us
    single = contrast.evidence is Evidence.SINGLE_PROCESS
    return replace(
        contrast,
        baseline_us=contrast.means_us[0],
        candidate_us=contrast.means_us[1],
        threshold=max(contrast.threshold, _SINGLE_PROCESS_THRESHOLD if single else _THRESHOLD),
        share=_SHARE * contrast.share,
        whole_interval=False,  # The threshold for means is far above any bias between builds.
    )


def _worsen(typical: Judgement, means: Judgement) -> None:
    typical.verdict, typical.means = means.verdict, means
    typical.settled = means.settled and min(means.processes) >= SETTLED_FROM_PROCESSES
    stall = "stall" if means.verdict is Verdict.REGRESSION else "may stall"
    change = "" if means.change is None else f" ({format_change(means.change)})"
    remark = (
        f"some launches {stall}: the mean time rose from {format_time(means.baseline_us)} to "
        f"{format_time(means.candidate_us)}{change}, and the typical time does not show it"
    )
    typical.remark = "; ".join(filter(None, [remark, typical.remark]))
