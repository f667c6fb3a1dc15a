"""The search's decisions, on levels that are given."""

import math
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from warpgauge.bisection.search import Reading, search

THRESHOLD = 0.01
quick = settings(max_examples=200, derandomize=True, deadline=None)


class Given:
    """`steps` maps versions to their changes. A version's first readings are off by `errors`."""

    def __init__(self, count, steps, broken=(), errors=None, error=0.001):
        self.levels = [sum(c for at, c in steps.items() if at <= each) for each in range(count)]
        self.broken, self.errors, self.error = set(broken), errors or {}, error
        self.asked = Counter()

    def level(self, version):
        self.asked[version] += 1
        errors = self.errors.get(version, [])[self.asked[version] - 1 :]
        return None if version in self.broken else self.confirm(0, version, *errors[:1])

    def confirm(self, before, after, off_by=0):
        change = self.levels[after] - self.levels[before] + off_by
        return Reading(change, self.error, THRESHOLD, abs(change) > THRESHOLD)

    def search(self):
        count = len(self.levels)
        return search(count, self.confirm(0, count - 1), self)


@st.composite
def histories(draw):
    count = draw(st.integers(2, 200))
    broken = draw(st.sets(st.integers(1, count - 1))) - {count - 1}
    return count, draw(st.integers(1, count - 1)), broken


@quick
@given(histories())
def test_a_step_is_named_as_narrowly_as_the_broken_versions_allow(history):
    count, culprit, broken = history
    versions = Given(count, {culprit: 0.03}, broken)
    ((before, after),) = versions.search().steps
    assert before < culprit <= after
    assert {before, after}.isdisjoint(broken) and broken >= set(range(before + 1, after))
    assert set(versions.asked.values()) <= {1}
    if not broken:
        assert len(versions.asked) <= math.ceil(math.log2(count - 1))


@quick
@given(st.integers(1, 63), st.integers(1, 62))
def test_one_wrong_reading_does_not_change_the_answer(culprit, misread):
    errors = {misread: [0.03 if misread < culprit else -0.03]}
    assert Given(64, {culprit: 0.03}, errors=errors).search().steps == [(culprit - 1, culprit)]


def test_a_doubtful_reading_is_repeated_before_anything_else_is_built():
    versions = Given(65, {50: 0.03}, errors={32: [0.012]}, error=0.003)
    assert versions.search().steps == [(49, 50)]
    assert versions.asked[32] > 1 and min(versions.asked) == 32


def test_a_long_run_of_broken_versions_is_not_walked_through():
    versions = Given(200, {30: 0.03}, broken=range(60, 140))
    assert versions.search().steps == [(29, 30)]
    assert len(versions.asked) < 15


def test_several_steps_are_all_found():
    assert Given(100, {20: 0.04, 70: 0.06}).search().steps == [(19, 20), (69, 70)]


def test_a_slowdown_that_was_undone_is_not_the_culprit():
    assert Given(100, {30: 0.5, 60: -0.5, 90: 0.03}).search().steps == [(89, 90)]


def test_a_slowdown_that_was_mended_in_part_is_named_with_its_repair():
    assert Given(100, {30: 0.5, 60: -0.4}).search().steps == [(29, 30), (59, 60)]


def test_a_drift_has_no_step_but_a_span():
    versions = Given(200, dict.fromkeys(range(100, 150), 0.002))
    found = versions.search()
    assert found.steps == []
    assert 90 <= found.span.before < 110 and 139 <= found.span.after <= 160
    assert len(versions.asked) < 15
