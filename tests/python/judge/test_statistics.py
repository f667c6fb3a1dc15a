"""The estimates, the correction and the look schedule."""

import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from verdict_rates import NOISY, Case, rate
from warpgauge.judge.correction import shared_level, step_up_level
from warpgauge.judge.estimation import Estimate, Imbalance, Sample
from warpgauge.judge.findings import Evidence, Verdict
from warpgauge.judge.judging import Contrast, judge_family
from warpgauge.judge.schedule import Schedule

seeded = settings(derandomize=True, deadline=None)
samples = st.lists(st.integers(1000, 2000).map(float), min_size=2, max_size=9, unique=True)


def contrast(baseline, candidate, threshold=0.01):
    return Contrast(baseline, candidate, Evidence.SAME_CARD, threshold)


def judge(baseline, candidate):
    return judge_family([contrast(baseline, candidate)], step_up=True)[0]


def draw(generator, centre, deviation, count=5):
    return [generator.gauss(centre, deviation) for _ in range(count)]


@seeded
@given(samples, samples)
def test_the_estimate_is_welchs_and_its_p_value_is_more_cautious(first, second):
    found = Estimate(Sample.of(first), Sample.of(second), math.inf, Imbalance())
    welch = stats.ttest_ind(second, first, equal_var=False)
    assert found.difference / found.standard_error == pytest.approx(welch.statistic)
    assert 2 * found.p_value >= 0.95 * welch.pvalue


@seeded
@given(st.lists(st.floats(0, 1), max_size=30), st.floats(1e-4, 0.1))
def test_the_shared_level_keeps_the_rate_and_is_never_under_bonferronis(chances, rate):
    level = shared_level(chances, rate)
    assert sum(min(level, each) for each in chances) <= rate * 1.000001
    assert level >= rate / max(len(chances), 1) * 0.999999


def test_configurations_too_quiet_to_cross_the_threshold_leave_their_share_to_others():
    doubtful = contrast([49.5, 50, 50.5, 49.6, 50.4], [50.6, 51.1, 51.6, 50.7, 51.5])
    for spread, expected in ((0.01, Verdict.REGRESSION), (2, Verdict.INCONCLUSIVE)):
        times = [50 - spread, 50, 50 + spread]
        others = [contrast(times, times)] * 20
        assert judge_family([doubtful, *others], step_up=True)[0].verdict is expected


@pytest.mark.parametrize(
    "case",
    [
        Case((14, 4), 0.005, candidate_noise_factor=10, configurations=10),
        Case((4, 14), 0.005, NOISY, shape="heavy tails", configurations=10),
    ],
    ids=str,
)
def test_unequal_counts_unequal_noise_and_heavy_tails_keep_the_rate(case):
    assert rate(case, trials=400) <= stats.binom.ppf(0.99, 400, 0.01) / 400


@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [
        ([3.0, 3.3], [6.0, 6.6]),
        ([50.0, 50.3], [55.0, 55.4]),
        ([50.0, 50.1, 49.9, 50.0, 50.2], [80.0, 350.0, 85.0, 300.0, 90.0]),
    ],
)
def test_processes_that_would_each_be_flagged_alone_are_flagged_together(baseline, candidate):
    assert judge(baseline, candidate).verdict is Verdict.REGRESSION
    assert judge(candidate, baseline).verdict is Verdict.IMPROVEMENT


@pytest.mark.parametrize(
    ("processes", "settled"), [((3, 3), False), ((4, 4), False), ((5, 4), False), ((5, 5), True)]
)
@pytest.mark.parametrize(
    "slowed",
    [[80.0, 350.0, 85.0, 300.0, 90.0], [52.0, 52.1, 51.9, 52.0, 52.2]],
    ids=["erratic", "steady"],
)
def test_a_regression_is_settled_from_five_processes(slowed, processes, settled):
    steady = [50.0, 50.1, 49.9, 50.0, 50.2]
    found = judge(steady[: processes[0]], slowed[: processes[1]])
    assert (found.verdict, found.settled) == (Verdict.REGRESSION, settled)


def test_a_gap_that_noise_could_leave_proves_nothing():
    assert judge([50.0, 54.0], [58.0, 63.0]).verdict is Verdict.INCONCLUSIVE


@seeded
@given(samples, samples, st.floats(1e-3, 1e6))
def test_a_change_lies_in_its_interval_whatever_the_unit_or_order(first, second, scale):
    forward = judge(first, second)
    backward = judge([t * scale for t in second], [t * scale for t in reversed(first)])
    assert forward.low <= forward.change <= forward.high
    if forward.outliers == backward.outliers == 0:
        assert (1 + forward.low) * (1 + backward.high) == pytest.approx(1)


def test_the_interval_covers_the_true_change_nine_times_in_ten():
    generator = random.Random(1)
    found = [judge(draw(generator, 50, 0.5), draw(generator, 51, 0.51)) for _ in range(2000)]
    assert sum(each.low <= 0.02 <= each.high for each in found) == pytest.approx(1800, abs=45)


@pytest.mark.parametrize(("size", "suites"), [(1, 4000), (40, 300)])
def test_a_larger_suite_raises_no_more_false_alarms(size, suites):
    generator = random.Random(2)
    alarms = 0
    for _ in range(suites):
        suite = [contrast(draw(generator, 50, 1), draw(generator, 50, 1), 0) for _ in range(size)]
        alarms += any(each.verdict is Verdict.REGRESSION for each in judge_family(suite, True))
    assert alarms <= stats.binom.ppf(0.99, suites, 0.01)


def test_the_detectable_change_is_flagged_about_four_times_in_five():
    generator = random.Random(3)
    unchanged = [judge(draw(generator, 50, 0.5), draw(generator, 50, 0.5)) for _ in range(500)]
    slowed = 50 * (1 + sum(each.detectable for each in unchanged) / 500)
    found = [judge(draw(generator, 50, 0.5), draw(generator, slowed, 0.5)) for _ in range(500)]
    assert 0.7 < sum(each.verdict is Verdict.REGRESSION for each in found) / 500 < 0.88


def test_changes_under_the_threshold_do_not_lower_the_bar_for_others():
    doubtful = contrast([49.5, 50, 50.5, 49.6, 50.4], [50.6, 51.1, 51.6, 50.7, 51.5])
    steady, noisy = [50, 50.001, 50.002], [contrast([48, 50, 52], [48, 50, 52])] * 20
    for factor, expected in ((1.005, Verdict.INCONCLUSIVE), (1.05, Verdict.REGRESSION)):
        others = [contrast(steady, [factor * time for time in steady])] * 20 + noisy
        assert judge_family([doubtful, *others], step_up=True)[0].verdict is expected
        assert judge_family([doubtful, *others], step_up=False)[0].verdict is Verdict.INCONCLUSIVE


def test_the_step_up_level_follows_the_largest_rank_that_passes():
    assert step_up_level([0.9, 0.02, 0.03, 0.021], [1] * 4, 0.05) == pytest.approx(0.0375)
    assert step_up_level([0.9, 0.5], [1, 1], 0.05) == 0.025


@pytest.mark.parametrize("outlier", [35.0, 60.0, 5000.0])
def test_one_outlying_process_neither_hides_nor_fakes_a_slowdown(outlier):
    steady = [50.0, 50.05, 49.95, 50.02, 49.98]
    slowed = [1.02 * time for time in steady]
    assert judge(steady, [*steady[1:], outlier]).verdict is Verdict.SAME
    found = judge([outlier, *steady[1:]], [*slowed[1:], outlier])
    assert (found.verdict, found.outliers) == (Verdict.REGRESSION, 2)


@pytest.mark.parametrize("slow_us", [52.0, 55.0, 150.0])
def test_a_process_that_takes_the_other_sides_time_is_no_outlier(slow_us):
    fast = [50.0, 50.01, 49.99, 50.02, 49.98]
    slow = [time * slow_us / 50 for time in fast]
    found = judge([*fast[1:], slow_us], [*slow[1:], 50.0])
    assert (found.verdict, found.outliers) == (Verdict.INCONCLUSIVE, 0)
    # Enough processes still show a regression in spite of it.
    assert judge([*fast, *fast, slow_us], [*slow, *slow, 50.0]).verdict is Verdict.REGRESSION


def test_a_kernel_with_two_states_keeps_the_gates_rate():
    case = Case(None, 0.005, second_state=0.1, configurations=1)
    assert rate(case, trials=400) <= stats.binom.ppf(0.99, 400, 0.01) / 400


def test_two_slow_processes_of_five_are_not_explained_away():
    found = judge([50.0, 50.05, 49.95, 50.02, 49.98], [50.0, 50.05, 49.95, 60.0, 60.1])
    assert (found.verdict, found.outliers) == (Verdict.INCONCLUSIVE, 0)


@seeded
@given(st.integers(1, 500))
def test_the_looks_never_spend_more_than_the_whole_rate(last_look):
    schedule = Schedule("gate", last_look=last_look)
    assert 0.85 <= sum(schedule.share(look) for look in range(1, last_look + 1)) <= 1
    overtime = Schedule("gate", last_look=last_look, overtime_look=500)
    assert 0.85 <= sum(overtime.share(look) for look in range(1, 501)) <= 1


@pytest.mark.parametrize(
    ("change", "usually", "in_a_gate"),
    [
        (0.0105, Verdict.REGRESSION, Verdict.INCONCLUSIVE),
        (0.013, Verdict.REGRESSION, Verdict.REGRESSION),
        (-0.0105, Verdict.IMPROVEMENT, Verdict.IMPROVEMENT),
    ],
)
def test_a_gate_fails_only_when_the_whole_interval_is_beyond_the_threshold(
    change, usually, in_a_gate
):
    baseline = [99.8, 99.9, 100.0, 100.1, 100.2]
    plain = contrast(baseline, [each * (1 + change) for each in baseline])
    first, second = (
        judge_family([each], step_up=True)[0]
        for each in (plain, replace(plain, whole_interval=True))
    )
    assert (first.verdict, second.verdict) == (usually, in_a_gate)
    assert second.detectable > first.detectable


@seeded
@given(samples, samples)
def test_needing_the_whole_interval_never_adds_a_regression(baseline, candidate):
    strict = replace(contrast(baseline, candidate), whole_interval=True)
    if judge_family([strict], step_up=True)[0].verdict is Verdict.REGRESSION:
        assert judge(baseline, candidate).verdict is Verdict.REGRESSION
