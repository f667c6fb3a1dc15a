"""`warpgauge compare` on whole curves: the best configuration and the shipped one."""

import pytest

from judged import compare
from synthetic import curve, skipped_rows

TIMES = {64: 90.0, 128: 44.0, 256: 40.0}


def test_picking_a_worse_block_size_is_a_regression(tmp_path, capsys):
    result = compare(tmp_path, curve(TIMES, shipped=256), curve(TIMES, shipped=128, seed=1))
    assert (set(result.verdicts), result.code) == ({"same"}, 1)
    (shipped,) = result.curves("shipped")
    assert (shipped["verdict"], shipped["change"]) == ("regression", pytest.approx(0.1, abs=0.005))
    assert result.curves("shipped_behind")
    assert "shipped block:256 → block:128" in capsys.readouterr().out


def test_picking_a_better_block_size_is_an_improvement(tmp_path):
    result = compare(tmp_path, curve(TIMES, shipped=128), curve(TIMES, shipped=256, seed=1))
    assert (result.curves("shipped")[0]["verdict"], result.code) == ("improvement", 0)


def test_shipping_what_cannot_run_is_broken(tmp_path):
    baseline = curve(TIMES, shipped=256) + skipped_rows(tuning={"block": 2048})
    candidate = curve(TIMES) + skipped_rows(tuning={"block": 2048}, shipped=True)
    result = compare(tmp_path, baseline, candidate)
    assert (result.curves("shipped")[0]["verdict"], result.code) == ("failed", 3)


def test_a_new_best_is_advice_and_no_failure(tmp_path):
    faster = curve(TIMES | {128: 35.0}, shipped=256, seed=1)
    result = compare(tmp_path, curve(TIMES, shipped=256), faster)
    assert result.code == 0
    assert result.curves("best")[0]["verdict"] == "improvement"
    assert "from block:256 to block:128" in result.curves("best_moved")[0]["message"]
    assert result.curves("shipped_behind")[0]["change"] == pytest.approx(40 / 35 - 1, abs=0.005)


def test_a_tie_that_falls_the_other_way_and_an_old_gap_are_not_news(tmp_path):
    baseline = curve({64: 90.0, 128: 40.1, 256: 40.0}, shipped=64)
    result = compare(tmp_path, baseline, curve({64: 90.0, 128: 40.0, 256: 40.1}, shipped=64))
    found = {(each["kind"], each["verdict"]) for each in result.document["curves"]}
    assert found == {("best", "same"), ("shipped", "same")}


def test_the_best_time_is_judged_across_configurations(tmp_path):
    result = compare(tmp_path, curve(TIMES), curve(TIMES | {256: 60.0}, seed=1))
    (best,) = result.curves("best")
    assert (best["verdict"], best["change"]) == ("regression", pytest.approx(0.1, abs=0.005))


def test_workloads_have_curves_of_their_own(tmp_path):
    small = curve({64: 4.0, 128: 5.0}, workload={"n": 1})
    result = compare(tmp_path, small + curve(TIMES), small + curve(TIMES | {256: 42.0}))
    found = {each["workload"]: each["verdict"] for each in result.curves("best")}
    assert found == {"scale/n:1": "same", "scale/n:1000": "regression"}


@pytest.mark.parametrize(("slowed", "code"), [(64, 0), (128, 1), (256, 1)])
def test_shipped_only_gates_on_the_shipped_and_the_best(tmp_path, slowed, code):
    candidate = curve(TIMES | {slowed: TIMES[slowed] * 1.05}, shipped=128, seed=1)
    result = compare(tmp_path, curve(TIMES, shipped=128), candidate, "--shipped-only")
    assert (result.worst["verdict"], result.code) == ("regression", code)


def test_shipped_only_gates_on_a_workloads_only_configuration(tmp_path):
    assert compare(tmp_path, curve({64: 40.0}), curve({64: 44.0}), "--shipped-only").code == 1


def test_a_best_that_only_another_time_sets_apart_has_not_moved(tmp_path):
    def side(times):
        made = curve(times)
        return [row | {"mean_us": 50 if row["tuning"]["block"] == 128 else 40} for row in made]

    result = compare(tmp_path, side({128: 40.0, 256: 40.1}), side({128: 40.1, 256: 40.0}))
    assert (result.code, result.curves("best_moved")) == (0, [])
