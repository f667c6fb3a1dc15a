"""The verdicts that times do not decide: failures, absences and outputs that are checked less."""

from warpgauge.judge.findings import ConfigurationVerdict, Judgement, Reason, Verdict
from warpgauge.judge.outputs import compare_outputs
from warpgauge.judge.pairing import Pair
from warpgauge.model.configuration import Configuration, Status
from warpgauge.text import counted


def verdict_on(
    name: str, pair: Pair, judgement: Judgement | None, allow_missing: bool
) -> ConfigurationVerdict | None:
    """`judgement` is of its times, where both sides have one. None if there is nothing to say."""
    before = pair.baseline.configurations.get(name)
    after = pair.candidate.configurations.get(name)
    failed_before = name in pair.failed_before

    def verdict(reason: Reason, message: str = "", gated: bool = True) -> ConfigurationVerdict:
        return ConfigurationVerdict(name, pair.gpu, reason, before, after, None, message, gated)

    if after and after.status is Status.FAILED:
        reason = Reason.WRONG_OUTPUT if after.check.wrong else Reason.ERROR
        if not (before and failed_before and _excuses(before, after)):
            return verdict(reason, after.message)
        # Where both sides fail now and then, that is no news, but a slowdown still is.
        if not (judgement and judgement.verdict is Verdict.REGRESSION):
            return verdict(reason, f"{after.message} (the baseline failed too)", gated=False)
    if before and after and judgement:
        if failed_before:
            worked = counted(len(before.measurements), "process")
            judgement.add_remark(
                f"the baseline failed in a process ({before.message}); judged on {worked}"
            )
        # The whole cannot answer for a kernel that is judged by its launch.
        gated = _job(before) == _job(after) or judgement.metric.per_launch
        found = verdict(judgement.reason, judgement.remark, gated)
        found.judgement = judgement
        fell_us = -judgement.difference
        outputs = compare_outputs(before, after, pair.thresholds)
        found.outputs_compared = outputs.compared
        found.message = "; ".join(filter(None, [outputs.message, found.message]))
        if outputs.accepted:
            judgement.accepted += (outputs.accepted,)
        if outputs.changed:
            found.reason = Reason.OUTPUT_CHANGED
        elif after.below_resolution and fell_us > pair.resolution_us and not after.check.verified:
            found.reason = Reason.NO_WORK
            found.message = "the time fell below the timer's resolution, and no output is checked"
        elif lost := _lost_check(before, after):
            found.reason = found.reason if allow_missing else Reason.CHECK_LOST
            found.message = "; ".join(filter(None, [lost, found.message]))
        return found
    if after and after.measured:
        # The whole cannot show what it costs, since the loop just repeats less often.
        if after.launches_vary and after.part and after.time_us > after.part.least.absolute:
            return verdict(Reason.NEW_IN_TIMED_LOOP, "repeat it a set number of times to judge it")
        return verdict(Reason.BASELINE_FAILED if failed_before else Reason.ONLY_CANDIDATE)
    if not before or not before.measured:
        return None
    if after:
        return verdict(Reason.SKIPPED, f"now skipped: {after.message}")
    if before.part:
        return verdict(Reason.NO_LONGER_PART)
    return None if before.heuristic_only else verdict(Reason.ONLY_BASELINE, "", not allow_missing)


def _job(configuration: Configuration) -> str | None:
    return configuration.part.job if configuration.part else None


def _excuses(before: Configuration, after: Configuration) -> bool:
    """Whether a baseline that failed too was no better than the candidate."""
    works_as_often = bool(after.measurements or not before.measurements)
    return works_as_often and (before.check.wrong or not after.check.wrong)


def _lost_check(before: Configuration, after: Configuration) -> str:
    """A time proves nothing about a kernel that may have stopped doing its work."""
    old, new = before.check, after.check
    if old == new:
        return ""
    if old.verified and not new.verified:
        return "the baseline checks its output, and the candidate does not"
    if new.changed_inputs > old.changed_inputs:
        return "the candidate changes an input that the baseline leaves alone"
    if (new.gaps - old.gaps).keys() - old.unreported and (old.verified or not new.verified):
        return "the candidate checks its output less well than the baseline"
    return ""
