"""A cost that the thresholds file accepts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreign
from judged import compare
from synthetic import curve, failed_rows, noisy, rows
from warpgauge.judge.accepted import AcceptedCost, Entry
from warpgauge.text import format_time

ENTRY = '[[accepted]]\nname = "{}"\nfrom = "{}"\nto = "{}"\nwhy = "exact erf"\n'
ROW = "scale/n:1000/block:256"
OTHER = rows(noisy(40), "other")


def accepting(tmp_path, before, after, *entry):
    config = tmp_path / "warpgauge.toml"
    config.write_text(ENTRY.format(*(entry or (ROW, "40 µs", "44 us"))), encoding="utf-8")
    return compare(tmp_path, before, after, "--config", config, "--markdown", tmp_path / "pr.md")


@pytest.mark.parametrize(
    ("before", "after", "code", "reason"),
    [
        (40, 44, 0, "accepted"),
        (41, 45.1, 0, "accepted"),
        (40, 45, 1, "slower"),
        (40, 38, 0, "faster"),
        # The change was merged, or the kernel has since become another.
        (44, 48, 1, "slower"),
        (30, 33, 1, "slower"),
    ],
)
def test_just_that_cost_is_accepted_and_only_once(tmp_path, before, after, code, reason):
    result = accepting(tmp_path, rows(noisy(before)), rows(noisy(after)))
    assert (result.code, result.worst["reason"]) == (code, reason)
    assert ("can be removed" in " ".join(result.document["notes"])) == (before not in (40, 41))


def test_every_output_says_what_was_accepted(tmp_path, capsys):
    result = accepting(tmp_path, rows(noisy(40)) + OTHER, rows(noisy(44)) + OTHER)
    assert result.document["summary"] == "Passed: 2 same; 1 accepted cost"
    for text in capsys.readouterr().out, (tmp_path / "pr.md").read_text():
        assert f"Accepted for {ROW}: 40 µs → 44 µs (exact erf)." in text


def test_it_excuses_no_other_row_and_no_failure(tmp_path):
    baseline = rows(noisy(40)) + OTHER
    assert accepting(tmp_path, baseline, rows(noisy(44)) + rows(noisy(44), "other")).code == 1
    assert accepting(tmp_path, baseline, failed_rows() + OTHER).code == 3


def test_it_covers_the_mean_time_and_the_curve(tmp_path):
    sides = (
        [row | {"mean_us": 1.2 * row["real_time"]} for row in curve({64: 90, 256: each}, 256)]
        for each in (40, 44)
    )
    assert accepting(tmp_path, *sides).code == 0


def test_a_slower_shipped_configuration_and_a_new_synchronisation_can_be_accepted(tmp_path):
    sides = (curve({128: 44, 256: 40}, shipped) for shipped in (256, 128))
    assert accepting(tmp_path, *sides, "scale/n:1000", "40 us", "44 us").code == 0
    for time_us, code in ((44, 0), (50, 1)):
        blocking = rows(noisy(time_us), timing="unheld") + OTHER
        assert accepting(tmp_path, rows(noisy(40)) + OTHER, blocking).code == code


def test_a_cost_in_another_metric_leaves_the_time_gated(tmp_path):
    def side(cold_s, batch_s):
        state = foreign.nvbench_state(0, 64, cold_s)
        value = {"name": "value", "type": "float64", "value": str(batch_s)}
        state["summaries"].append({"tag": "nv/batch/time/gpu/mean", "data": [value]})
        return foreign.nvbench({0: "A"}, [state])

    for cold_s, code in ((1e-4, 0), (1.5e-4, 1)):
        sides = side(1e-4, 4e-5), side(cold_s, 8e-5)
        assert accepting(tmp_path, *sides, "*", "40 us", "80 us").code == code


@pytest.mark.parametrize("times", [("40", "44 us"), ("44 us", "40 us"), ("0 s", "1 s"), ("", "8%")])
def test_a_bad_entry_is_named(tmp_path, capsys, times):
    assert accepting(tmp_path, OTHER, OTHER, ROW, *times).code == 2
    assert f"warpgauge.toml: the accepted cost of {ROW}: " in capsys.readouterr().err


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-2, 1e8))
def test_any_time_can_be_copied_from_a_table(time_us):
    cost = AcceptedCost.of(Entry("a", format_time(time_us), format_time(2 * time_us)), "file")
    assert (cost.before, cost.after) == pytest.approx((time_us, 2 * time_us), rel=2e-3)


@pytest.mark.parametrize(
    ("metric", "before", "after", "inside", "outside"),
    [
        ("time", "40 us", "80 us", (36.1, 43.9), (35.9, 44.1)),
        ("host_time", "10 us", "1000 us", (1, 99), (101, 400)),
        ("allocations", 0, 2, (0,), (1, 2)),
        ("outputs", "1", "0", (0.95, 1), (0, 0.5)),
    ],
)
def test_it_applies_up_to_the_geometric_midpoint(metric, before, after, inside, outside):
    cost = AcceptedCost.of(Entry("a", before, after, metric=metric), "file")
    assert all(map(cost.starts_from, inside))
    assert not any(map(cost.starts_from, outside))
