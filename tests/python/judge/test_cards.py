"""`warpgauge compare` between two cards of one model."""

import pytest

from judged import compare
from synthetic import document, noisy, rows

MEMORY_BOUND = ("copy", "add", "sum", "scan")


def suite(card, memory_factor=1.0, code="same", **factors):
    """Four kernels at the memory's peak, and a short one far from it."""
    times = dict.fromkeys(MEMORY_BOUND, 500 * memory_factor) | {"short": 0.8}
    benchmarks = [
        row
        for name, time_us in times.items()
        for row in rows(
            noisy(time_us * factors.get(name, 1), seed=card + name),
            name,
            share_of_peak=0.9 if name in MEMORY_BOUND else 0.1,
        )
    ]
    return traced(benchmarks, card, code)


def traced(benchmarks, card, code="same"):
    facts = {"registers": 16, "static_shared_bytes": 0, "local_bytes": 0, "fingerprint": code}
    launch = {"kind": "launch", "count": 1, "kernel": 0}
    inventory = {
        "kernels": [facts | {"name": "k", "symbol": "k"}],
        "configurations": [{"run_name": r["name"], "operations": [launch]} for r in benchmarks],
    }
    return document(benchmarks, gpu_uuid=card, timing_method=2) | {"inventory": inventory}


def test_what_unchanged_kernels_show_of_the_card_is_taken_out(tmp_path):
    result = compare(tmp_path, suite("a"), suite("b", 1.04))
    assert result.verdicts == ["same"] * 5
    assert any("memory-bound" in note and "+4.0" in note for note in result.document["notes"])


def test_without_unchanged_kernels_the_interval_carries_the_card(tmp_path):
    result = compare(tmp_path, suite("a"), suite("b", 1.04, code="other"))
    assert (result.code, result.worst["reason"]) == (0, "reads_slower")
    assert result.worst["low"] < 0.02


@pytest.mark.parametrize("code", ["same", "other"])
@pytest.mark.parametrize("slowed", [{"add": 1.1}, {"short": 1.5}])
def test_a_slowdown_shows_even_on_a_faster_card(tmp_path, code, slowed):
    result = compare(tmp_path, suite("a"), suite("b", 0.97, code, **slowed))
    assert (result.code, result.worst["name"].split("/")[0]) == (1, *slowed)


def test_a_slowdown_of_everything_is_not_taken_for_the_card(tmp_path):
    assert compare(tmp_path, suite("a"), suite("b", 1.1)).verdicts.count("regression") == 4


def test_one_card_explains_nothing(tmp_path):
    assert compare(tmp_path, suite("a"), suite("a", 1.02)).verdicts.count("regression") == 4


@pytest.mark.parametrize("offset_us", [-0.2, 0.2])
def test_a_machine_that_reads_every_launch_longer_or_shorter_hides_and_fakes_nothing(
    tmp_path, offset_us
):
    def side(card, offset_us=0, slowdown=1):
        times = {"a": 2.0 * slowdown, "b": 1.0, "c": 4.0, "d": 3.0}
        made = [r for n, t in times.items() for r in rows(noisy(t + offset_us, seed=card), n)]
        return traced(made, card)

    assert compare(tmp_path, side("a"), side("b", offset_us)).verdicts == ["same"] * 4
    slowed = compare(tmp_path, side("a"), side("b", offset_us, 1.1))
    assert slowed.verdicts == ["regression", "same", "same", "same"]
