"""The intervals, and the share of false alarms that each gets."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from verdict_rates import NOISY, Case, rate
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Options, Reason, Verdict
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import Measurement, Method
from warpgauge.model.run import Group, Run

seeded = settings(derandomize=True, deadline=None)
samples = st.lists(st.integers(1000, 2000).map(float), min_size=2, max_size=9, unique=True)


def judge_suite(suite, threshold=0.01, in_rounds=False):
    """The judgements, in order, of pairs of a baseline's and a candidate's times."""
    runs = [Run(path=None, context={}, gpu_name="GPU") for _ in range(2)]
    for name, sides in enumerate(suite):
        for run, times in zip(runs, sides, strict=True):
            each = run.configurations[str(name)] = Configuration(str(name), str(name), {}, {}, run)
            each.measurements = [
                Measurement("", {"time": time}, Method(), "card", ("", at) if in_rounds else None)
                for at, time in enumerate(times)
            ]
    verdicts = compare(*([Group.of(run)] for run in runs), Options(Thresholds(threshold))).verdicts
    return [each.judgement for each in sorted(verdicts, key=lambda each: int(each.name))]


def judge(baseline, candidate, **arguments):
    return judge_suite([(baseline, candidate)], **arguments)[0]


def draw(generator, centre, deviation, count=5):
    return [generator.gauss(centre, deviation) for _ in range(count)]


@seeded
@given(samples, samples)
def test_the_interval_is_never_narrower_than_welchs(first, second):
    found = judge(first, second)
    if not found.outliers:
        logs = [list(map(math.log, each)) for each in (second, first)]
        low, high = stats.ttest_ind(*logs, equal_var=False).confidence_interval(0.9)
        assert math.log1p(found.low) <= low and high <= math.log1p(found.high)


def test_what_the_two_processes_of_a_round_share_cancels():
    drifting = [50.0, 52.0, 54.0, 56.0, 58.0]
    slowed = [1.02 * time for time in drifting]
    assert judge(drifting, slowed).verdict is Verdict.INCONCLUSIVE
    assert judge(drifting, slowed, in_rounds=True).verdict is Verdict.REGRESSION


def test_configurations_too_quiet_to_cross_the_threshold_leave_their_share_to_others():
    doubtful = [49.5, 50, 50.5, 49.6, 50.4], [51.2, 51.7, 52.2, 51.3, 52.1]
    for spread, expected in ((0.01, Verdict.REGRESSION), (2, Verdict.INCONCLUSIVE)):
        times = [50 - spread, 50, 50 + spread]
        assert judge_suite([doubtful, *[(times, times)] * 20])[0].verdict is expected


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


def test_a_gap_is_the_reason_where_the_interval_is_not():
    found = judge([10.0, 10.1], [20.0, 60.0])
    assert (found.reason, found.low < 0) == (Reason.ALWAYS_SLOWER, True)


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


def test_the_interval_covers_the_true_change_at_least_nine_times_in_ten():
    generator = random.Random(1)
    found = [judge(draw(generator, 50, 0.5), draw(generator, 51, 0.51)) for _ in range(2000)]
    assert 1800 <= sum(each.low <= 0.02 <= each.high for each in found) < 1920


@pytest.mark.parametrize(("size", "suites"), [(1, 2000), (40, 200)])
def test_a_larger_suite_raises_no_more_false_alarms(size, suites):
    generator = random.Random(2)
    alarms = 0
    for _ in range(suites):
        suite = [(draw(generator, 50, 1), draw(generator, 50, 1)) for _ in range(size)]
        alarms += any(each.verdict is Verdict.REGRESSION for each in judge_suite(suite, 0))
    assert alarms <= stats.binom.ppf(0.99, suites, 0.01)


def test_the_detectable_change_is_flagged_about_four_times_in_five():
    generator = random.Random(3)
    unchanged = [judge(draw(generator, 50, 0.5), draw(generator, 50, 0.5)) for _ in range(500)]
    slowed = 50 * (1 + sum(each.detectable for each in unchanged) / 500)
    found = [judge(draw(generator, 50, 0.5), draw(generator, slowed, 0.5)) for _ in range(500)]
    assert 0.7 < sum(each.verdict is Verdict.REGRESSION for each in found) / 500 < 0.88


def test_a_noisy_suite_does_not_hide_a_change_in_its_one_quiet_kernel():
    generator = random.Random(4)
    quiet = draw(generator, 50, 0.02), draw(generator, 51, 0.02)
    others = [(draw(generator, 50, 2), draw(generator, 50, 2)) for _ in range(20)]
    assert judge_suite([quiet, *others])[0].verdict is Verdict.REGRESSION


@pytest.mark.parametrize("outlier", [35.0, 60.0, 5000.0])
def test_one_outlying_process_neither_hides_nor_fakes_a_slowdown(outlier):
    steady = [50.0, 50.05, 49.95, 50.02, 49.98]
    slowed = [1.02 * time for time in steady]
    # Its mean time may be what an application pays, so a gross one is not waved through.
    expected = Verdict.INCONCLUSIVE if outlier > 100 else Verdict.SAME
    assert judge(steady, [*steady[1:], outlier]).verdict is expected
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
    assert rate(case, trials=60) <= stats.binom.ppf(0.99, 60, 0.01) / 60


def test_two_slow_processes_of_five_are_not_explained_away():
    found = judge([50.0, 50.05, 49.95, 50.02, 49.98], [50.0, 50.05, 49.95, 60.0, 60.1])
    assert (found.verdict, found.outliers) == (Verdict.INCONCLUSIVE, 0)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [(0.0105, Verdict.INCONCLUSIVE), (0.014, Verdict.REGRESSION), (-0.014, Verdict.IMPROVEMENT)],
)
def test_a_change_counts_only_when_the_whole_interval_is_beyond_the_threshold(change, verdict):
    baseline = [99.8, 99.9, 100.0, 100.1, 100.2]
    assert judge(baseline, [each * (1 + change) for each in baseline]).verdict is verdict


@pytest.mark.parametrize(
    "case",
    [
        Case(None, 0.01, slowdown=2, slowed_share=0.5, configurations=2),
        Case(None, 0.01, (0.05, 0.05), slowdown=0.1, configurations=2),
    ],
    ids=str,
)
def test_a_gate_goes_on_until_an_erratic_slowdown_shows(case):
    assert rate(case, trials=20) >= 0.9
