"""The search for steps and drift, on made-up series."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import history_public_score
import history_score
from warpgauge.history.changes import find_changes

quick = settings(max_examples=25, deadline=None, derandomize=True)


def noise(runs=60, seed=0, size=0.001):
    return 40 * (1 + np.random.default_rng(seed).normal(0, size, runs))


def on_one_card(times):
    return find_changes(times, [None] * len(times))


def test_finds_steps_in_recorded_noise_and_nothing_without_one():
    for outcome, (count, total) in history_score.score(processes=5, trials=2).items():
        assert count == (0 if "unchanged" in outcome else total), outcome


@quick
@given(st.integers(2, 58), st.floats(1.02, 10), st.booleans(), st.integers(0, 999))
def test_a_step_is_located_and_sized(first, ratio, faster, seed):
    times, ratio = noise(seed=seed), 1 / ratio if faster else ratio
    times[first:] *= ratio
    changes = on_one_card(times)
    assert [step.index for step in changes.steps] == [first]
    assert 1 + changes.steps[0].change == pytest.approx(ratio, rel=0.005)
    assert changes.drift is None


@quick
@given(st.integers(0, 59), st.floats(0.5, 10), st.integers(0, 999))
def test_one_odd_run_is_no_change(index, ratio, seed):
    times = noise(seed=seed)
    times[index] *= ratio
    changes = on_one_card(times)
    assert (changes.steps, changes.drift) == ([], None)


@quick
@given(st.integers(0, 999))
def test_a_kernel_that_flips_between_two_speeds_has_no_steps(seed):
    fast = np.random.default_rng(seed).random(100) < 0.3
    assert on_one_card(noise(100, seed) * np.where(fast, 0.985, 1)).steps == []


def test_a_step_and_its_revert_are_both_found():
    times = noise()
    times[20:23] *= 1.05
    assert [step.index for step in on_one_card(times).steps] == [20, 23]


@quick
@given(st.integers(0, 999))
def test_a_large_step_is_not_blamed_on_a_small_one_before_it_nor_short_levels_on_drift(seed):
    levels = [1, 1.035, 1, 1.013, 1.055, 1, 1.04, 1.06]
    changes = on_one_card(noise(44, seed, 0.002) * np.repeat(levels, [2, 5, 12, 2, 11, 4, 5, 3]))
    sizes = {step.index: step.change for step in changes.steps}
    assert sizes[21] > 0.035 and sizes.get(19, 0) < 0.02
    assert changes.drift is None


def test_a_step_under_one_percent_is_not_reported():
    assert on_one_card([40.0] * 20 + [40.3] * 20).steps == []


def test_cards_that_take_turns_make_no_steps_and_hide_none():
    cards = ["a", "b"] * 5 + ["a"] * 15 + ["b"] * 15 + ["a", "b"] * 10
    times = noise() * np.where(np.array(cards) == "b", 1.04, 1)
    assert find_changes(times, cards).steps == []
    times[33:] *= 1.03
    assert [step.index for step in find_changes(times, cards).steps] == [33]


def test_a_card_that_replaces_another_is_a_step_even_if_they_overlapped():
    cards = ["a"] * 25 + ["b", "a"] * 3 + ["b"] * 29
    (step,) = find_changes(noise() * np.where(np.array(cards) == "b", 1.04, 1), cards).steps
    assert 25 <= step.index <= 31


@quick
@given(st.integers(20, 80), st.integers(0, 999))
def test_lone_outliers_hide_no_step(first, seed):
    times = noise(100, seed, 0.01)
    times[first:] *= 1.15
    times[[run for run in range(2, 100, 7) if abs(run - first) > 2]] *= 3
    assert [step.index for step in on_one_card(times).steps] == [first]


def test_two_outliers_in_a_row_are_no_step_where_outliers_are_common():
    times = noise(200)
    times[[*range(5, 200, 20), 106]] *= 2
    assert on_one_card(times).steps == []


def test_a_noisy_spell_hides_no_step_in_a_quiet_one():
    times = np.concatenate([noise(150, size=0.15), noise(40), 1.05 * noise(40, seed=1)])
    assert 190 in [step.index for step in on_one_card(times).steps]


@quick
@given(st.integers(0, 999))
def test_a_sharp_step_in_much_noise_is_no_drift(seed):
    times = noise(seed=seed, size=0.05)
    times[30:] *= 1.2
    changes = on_one_card(times)
    (step,) = changes.steps
    assert abs(step.index - 30) <= 3
    assert step.change == pytest.approx(0.2, abs=0.08)
    assert changes.drift is None


@quick
@given(st.integers(0, 999))
def test_a_series_that_ends_where_it_began_has_no_drift(seed):
    times = noise(seed=seed, size=0.025)
    times[20:40] *= 1.15
    changes = on_one_card(times)
    assert [step.index for step in changes.steps] == pytest.approx([20, 40], abs=1)
    assert changes.drift is None


def test_a_step_on_top_of_a_drift_leaves_the_drift():
    times = noise(100) * np.linspace(1, 1.05, 100)
    times[60:] *= 1.2
    changes = on_one_card(times)
    assert [step.index for step in changes.steps] == [60]
    assert changes.drift == pytest.approx(0.05, abs=0.01)


@quick
@given(
    st.lists(st.tuples(st.sampled_from([1e-90, 1, 1.02, 3, 1e90]), st.integers(1, 15)), max_size=9)
)
def test_any_series_gives_ordered_steps_of_a_finite_size(levels):
    times = [time for time, runs in levels for _ in range(runs)]
    steps = on_one_card(times).steps
    indices = [step.index for step in steps]
    assert indices == sorted(set(indices))
    assert all(0 < step.index < len(times) and 0.01 <= abs(step.change) < np.inf for step in steps)


def test_the_public_score_labels_a_plain_step_and_no_smaller_one():
    logs = np.log(noise(90) * np.repeat([1, 1.05, 0.9], 30))
    assert history_public_score.plain_steps(logs) == [(60, 60, -1)]
