"""Host time, memory and counts: their verdicts, their tolerances and what the outputs say."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judged import compare
from synthetic import curve, document, noisy, rows
from warpgauge.judge import pairing
from warpgauge.model.measurement import FASTEST_REPETITION
from warpgauge.model.units import BYTES, COUNT, NUMBER

MIB = 2**20
USUAL = {
    "peak_memory_bytes": 4 * MIB,
    "leaked_bytes": 0,
    "synchronisations": 0,
    "host_copies": 1,
    "allocations": 0,
    "compilations": 0,
}


def side(host_us=5.0, time_us=40, in_turn=True, **costs):
    """Only the first process has counts, as in a sweep."""
    made = rows(noisy(time_us))
    for number, (row, host) in enumerate(zip(made, noisy(host_us, noise=0.01), strict=True), 1):
        row |= {"host_us": host} | ({"gate_round": number} if in_turn else {})
    made[0] |= USUAL | costs
    return document(made, timing_method=2, gate_schedule={"gate_id": "g"})


def configured(tmp_path, text, candidate, baseline=None):
    (tmp_path / "c.toml").write_text(text)
    return compare(tmp_path, baseline or side(), candidate, "--config", tmp_path / "c.toml")


@pytest.mark.parametrize(
    ("change", "metric", "words"),
    [
        ({"host_us": 6}, "host_time", "the host time rose from"),
        ({"peak_memory_bytes": 4.4 * MIB}, "peak_memory", "from 4 MiB to 4.4 MiB"),
        ({"leaked_bytes": 4}, "leak", "leaked by each call rose from 0 B to 4 B"),
        ({"synchronisations": 1}, "synchronisations", "synchronisations rose from 0 to 1"),
        ({"host_copies": 2}, "host_copies", "host and device rose from 1 to 2"),
        ({"allocations": 1}, "allocations", "allocations rose from 0 to 1"),
        ({"compilations": 1}, "compilations", "compilations rose from 0 to 1"),
    ],
)
def test_each_cost_fails_and_can_be_switched_off(tmp_path, capsys, change, metric, words):
    result = compare(tmp_path, side(), side(**change), "--markdown", tmp_path / "pr.md")
    assert (result.code, result.worst["reason"]) == (1, "costs_more")
    assert [each["metric"] for each in result.worst["costs"]] == [metric]
    assert words in capsys.readouterr().out
    assert words in (tmp_path / "pr.md").read_text()
    assert configured(tmp_path, f'[tolerances]\n{metric} = "off"', side(**change)).code == 0


def test_small_rises_and_falls_pass(tmp_path):
    assert compare(tmp_path, side(), side(5.3, peak_memory_bytes=4.1 * MIB)).verdicts == ["same"]
    result = compare(tmp_path, side(), side(host_copies=0))
    assert (result.code, result.worst["costs"][0]["verdict"]) == (0, "improvement")


def test_a_faster_kernel_excuses_no_cost_and_a_slower_one_hides_none(tmp_path):
    assert compare(tmp_path, side(), side(time_us=30, allocations=1)).code == 1
    worst = compare(tmp_path, side(), side(time_us=50, allocations=1, leaked_bytes=8)).worst
    assert (worst["reason"], len(worst["costs"])) == ("slower", 2)


def test_the_threshold_is_no_tolerance_of_a_cost(tmp_path):
    assert compare(tmp_path, side(), side(7), "--threshold", "90%").code == 1
    assert compare(tmp_path, side(), side(5.3), "--threshold", "0.5%").code == 0


@pytest.mark.parametrize(("host_us", "code"), [(100, 0), (200, 1)])
def test_stored_results_may_come_from_a_slower_host(tmp_path, host_us, code):
    assert compare(tmp_path, side(50, in_turn=False), side(host_us, in_turn=False)).code == code


@pytest.mark.parametrize(("host_us", "code"), [(7.5, 0), (9, 1)])
def test_the_pace_of_each_process_is_taken_out_of_its_host_time(tmp_path, host_us, code):
    sides = side(5), side(host_us)
    for each, control_us in zip(sides, (3, 4.5), strict=True):
        for row in each["benchmarks"]:
            row["host_control_us"] = control_us
    assert compare(tmp_path, *sides).code == code


def test_only_a_rise_over_every_process_counts(tmp_path):
    candidate = side(allocations=3)
    candidate["benchmarks"][1] |= USUAL
    assert compare(tmp_path, side(), candidate).verdicts == ["same"]


def test_a_baseline_without_costs_is_judged_by_its_time(tmp_path):
    earlier = document(rows(noisy(40)), timing_method=2)
    assert compare(tmp_path, earlier, side(900, allocations=5)).verdicts == ["same"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('[tolerances]\npeak_memory = "150%"', 0),
        ('[tolerances]\npeak_memory = "50%"', 1),
        ('[tolerances]\npeak_memory = "5 MiB"', 0),
        ('[tolerances]\npeak_memory = "1%"\n[tolerances."scale/*"]\npeak_memory = "off"', 0),
        ('[tolerances."other"]\npeak_memory = "off"', 1),
        ('[[accepted]]\nname = "scale"\nmetric = "peak_memory"\nfrom = "4 MiB"\nto = "8 MiB"', 0),
        ('[[accepted]]\nname = "scale"\nmetric = "peak_memory"\nfrom = "4 MiB"\nto = "6 MiB"', 1),
        ('[[accepted]]\nname = "scale"\nmetric = "peak_memory"\nfrom = "0 B"\nto = "4 MiB"', 1),
        ('[[accepted]]\nname = "scale"\nfrom = "40 us"\nto = "90 us"', 1),
    ],
)
def test_a_tolerance_or_an_accepted_cost_applies_where_it_says(tmp_path, text, code):
    assert configured(tmp_path, text, side(peak_memory_bytes=8 * MIB)).code == code


@pytest.mark.parametrize(("count", "code"), [(2, 0), (3, 1)])
def test_a_count_is_allowed_to_the_last_one(tmp_path, count, code):
    accepted = '[[accepted]]\nname = "scale"\nmetric = "allocations"\nfrom = 0\nto = 2'
    for text in accepted, "[tolerances]\nallocations = 2":
        assert configured(tmp_path, text, side(allocations=count)).code == code


@pytest.mark.parametrize(
    "line",
    [
        *("speed = 1", "peak_memory = 5", "outputs = 1", "leak = [1]"),
        *('host_time = "5 MiB"', 'host_time = "0,5 us"', 'host_time = "0,500 us"'),
    ],
)
def test_a_bad_tolerance_names_the_file_and_the_key(tmp_path, capsys, line):
    assert configured(tmp_path, f"[tolerances]\n{line}", side()).code == 2
    assert f"c.toml: [tolerances] {line.split()[0]}: expected" in capsys.readouterr().err


@pytest.mark.parametrize(("allowed", "code"), [("0", 1), ("1", 0), ('"off"', 0)])
def test_work_may_block_the_host_where_a_synchronisation_is_allowed(tmp_path, allowed, code):
    other = rows(noisy(8), "other")
    sides = rows(noisy(40), timing="unheld") + other, rows(noisy(40)) + other
    assert configured(tmp_path, f"[tolerances]\nsynchronisations = {allowed}", *sides).code == code


def test_configurations_of_one_curve_may_differ_in_memory(tmp_path):
    def made(times):
        sizes = {128: MIB, 256: 64 * MIB}
        return [r | {"peak_memory_bytes": sizes[r["tuning"]["block"]]} for r in curve(times)]

    result = compare(tmp_path, made({128: 40, 256: 44}), made({128: 40, 256: 30}))
    assert result.code == 0


def test_a_row_that_the_host_binds_says_what_a_loop_takes(tmp_path, capsys):
    bound = rows(noisy(90), host_us=801, loop_us=801)
    compare(tmp_path, bound, bound)
    assert "bound by the host: 801 µs a call in a loop" in capsys.readouterr().out


@pytest.mark.parametrize(("elapsed_us", "verdict"), [(200, "same"), (230, "regression")])
def test_a_traced_time_meets_an_earlier_releases_by_what_events_read(tmp_path, elapsed_us, verdict):
    held = rows(noisy(8), "other")
    traced = rows(noisy(100), timing="unheld", timer="trace", loop_us=elapsed_us)
    result = compare(tmp_path, rows(noisy(200), timing="unheld") + held, traced + held)
    assert result.verdicts == [verdict, "same"]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 2**45), st.sampled_from([BYTES, COUNT, NUMBER]))
def test_any_amount_can_be_copied_from_a_table(amount, unit):
    assert unit.parse(unit.format(amount)) == pytest.approx(amount, rel=1e-3)


@pytest.mark.parametrize(("time_us", "code"), [(8.15, 0), (8.3, 1)])
def test_a_google_benchmark_loop_may_move_by_the_hosts_delay_in_launching(tmp_path, time_us, code):
    def looped(time_us):
        tool = {"tool": FASTEST_REPETITION}
        return document([row | tool for row in rows(noisy(time_us, noise=0.0005))])

    assert compare(tmp_path, looped(8), looped(time_us)).code == code


@pytest.mark.parametrize("seed", range(3))
def test_passing_over_quiet_metrics_changes_no_figure(tmp_path, monkeypatch, seed):
    generator = random.Random(seed)

    def suite(slowest):
        return [
            row | {"mean_us": factor * generator.gauss(41, 0.6), "host_us": 20 * factor**6}
            for number in range(20)
            for factor in [generator.choice([1, 1, 1.05, slowest])]
            for row in rows(noisy(40), f"kernel{number}")
        ]

    sides = suite(1), suite(1.3)
    found = compare(tmp_path, *sides).document
    assert any(each["stalls"] for each in found["verdicts"])
    monkeypatch.setattr(pairing, "is_quiet", lambda *_: False)
    assert compare(tmp_path, *sides).document == found
