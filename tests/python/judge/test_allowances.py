"""`warpgauge compare` between timing methods and between timers."""

import pytest

from judged import compare
from synthetic import document, noisy, rows


def build(name, method, time_us, **fields):
    benchmarks = [
        row
        for block in (64, 128)
        for row in rows(noisy(time_us, noise=0.0005), tuning={"block": block}, **fields)
    ]
    return document(benchmarks, timing_method=method, binary_hash=name)


@pytest.mark.parametrize(
    ("methods", "time_us", "change", "flags", "verdict"),
    [
        ((1, 2), 9, 0.1, [], "same"),
        ((2, 1), 9, 0.1, ["--threshold", "0.5%"], "same"),
        ((1, 2), 9, 0.15, [], "regression"),
        ((1, 2), 90, 0.05, [], "same"),
        ((2, 1), 90, 0.08, [], "regression"),
        ((1, 1), 9, 0.1, [], "same"),
        ((1, 1), 9, 0.03, ["--threshold", "2%"], "regression"),
        ((1, 1), 90, 0.02, [], "regression"),
        ((2, 2), 1.5, 0.02, [], "regression"),
    ],
)
def test_the_bias_of_method_1_widens_the_threshold_with_one_note(
    tmp_path, methods, time_us, change, flags, verdict
):
    sides = build("a", methods[0], time_us), build("b", methods[1], time_us * (1 + change))
    result = compare(tmp_path, *sides, *flags)
    assert result.verdicts == [verdict] * 2
    assert ["timing method 1" in note for note in result.document["notes"]] == [True] * (
        1 in methods
    )


def test_one_build_of_method_1_shares_its_bias(tmp_path):
    assert compare(tmp_path, build("a", 1, 9), build("a", 1, 9.2)).code == 1


@pytest.mark.parametrize(("time_us", "verdict"), [(3.15, "same"), (3.3, "regression")])
def test_different_timers_widen_the_threshold_by_their_offset(tmp_path, time_us, verdict):
    result = compare(tmp_path, build("a", 2, 3, timer="graph"), build("b", 2, time_us))
    assert result.verdicts == [verdict] * 2
    (note,) = result.document["notes"]
    assert "different timers for 2 configurations" in note


def test_the_graph_timer_resolves_thirty_nanoseconds(tmp_path):
    sides = build("a", 2, 3, timer="graph"), build("b", 2, 3.03, timer="graph")
    assert compare(tmp_path, *sides, "--threshold", "0.5%").code == 1
