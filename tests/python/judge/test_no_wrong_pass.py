"""`warpgauge compare` where a slower or broken candidate could slip through."""

import pytest

from judged import compare, judge
from synthetic import document, failed_rows, noisy, rows, write_result
from verdict_rates import Case, rate

OTHER = {"tuning": {"block": 64}}


def steady(time_us, processes=5, **arguments):
    return rows(noisy(time_us, processes, noise=0.0005), **arguments)


def with_means(time_us, means_us):
    processes = zip(steady(time_us, len(means_us)), means_us, strict=True)
    return [row | {"mean_us": mean_us} for row, mean_us in processes]


def test_launches_that_stall_are_a_regression_and_every_output_says_so(tmp_path, capsys):
    sides = with_means(10, noisy(10.1, noise=0.01)), with_means(10, noisy(18, noise=0.05))
    result = compare(tmp_path, *sides, "--markdown", tmp_path / "pr.md")
    assert (result.code, result.worst["change"]) == (1, 0)
    assert result.worst["stalls"]["change"] == pytest.approx(0.8, abs=0.1)
    for text in capsys.readouterr().out, (tmp_path / "pr.md").read_text(), result.worst["message"]:
        assert "some launches stall: the mean time rose from 10" in text


@pytest.mark.parametrize(
    ("time_us", "means_us", "verdict"),
    [
        (10, [10, 10.1, 45], "inconclusive"),
        (10, [10, 14, 45], "inconclusive"),
        (10, [10.5, 10.5, 10.5], "same"),
        (1, [1.2, 1.2, 1.2], "same"),
        (10, [13], "same"),
        (10, [18], "regression"),
        (8, [18, 18.1, 18.2], "regression"),
    ],
)
def test_the_mean_must_rise_clearly_and_in_most_processes(tmp_path, time_us, means_us, verdict):
    before_us = 1 if time_us == 1 else 10
    baseline = with_means(before_us, noisy(before_us, 3))
    assert compare(tmp_path, baseline, with_means(time_us, means_us)).verdicts == [verdict]


def test_the_gate_measures_until_it_is_sure_of_a_stall():
    assert rate(Case(None, 0.01, stalling=0.2, configurations=3), trials=20) == 1


def test_a_baseline_that_failed_once_is_judged_on_the_processes_that_worked(tmp_path):
    baseline = steady(40, 4) + failed_rows("timed out")
    result = compare(tmp_path, baseline, steady(120))
    assert (result.code, result.worst["processes"]) == (1, [4, 5])
    assert "timed out" in result.worst["message"]
    for candidate, code in (
        (steady(40), 0),
        (steady(40, 4) + failed_rows("timed out"), 0),
        (steady(120, 4) + failed_rows("timed out"), 1),
        (failed_rows("wrong output"), 3),
    ):
        others = steady(9, **OTHER)
        assert compare(tmp_path, baseline + others, candidate + others).code == code


@pytest.mark.parametrize(
    ("before", "after", "codes"),
    [
        ("passed", steady(40, verification="none"), (3, 0)),
        ("passed", steady(50, verification="none"), (3, 1)),
        ("passed", steady(0.01, verification="none", below_resolution=True), (3, 3)),
        ("none", steady(0.01, verification="none", below_resolution=True), (3, 3)),
        ("passed", steady(0.3, below_resolution=True), (0, 0)),
        ("none", steady(40, verification="none"), (0, 0)),
    ],
)
def test_a_removed_check_needs_allow_missing_and_vanished_work_never_passes(
    tmp_path, before, after, codes
):
    baseline = steady(40, verification=before)
    for flags, code in zip(([], ["--allow-missing"]), codes, strict=True):
        assert compare(tmp_path, baseline, after, *flags).code == code
        assert compare(tmp_path, baseline, after, "--shipped-only", *flags).code == code


@pytest.mark.parametrize(("binary_hash", "is_said"), [("0123456789abcdef", True), ("other", False)])
def test_a_binary_against_itself_is_pointed_out(tmp_path, binary_hash, is_said):
    result = compare(tmp_path, steady(40), document(steady(40), binary_hash=binary_hash))
    assert ("same binary" in " ".join(result.document["notes"])) == is_said


def test_a_gpu_that_only_the_baseline_has_is_in_the_headline_and_can_fail(tmp_path):
    for side, gpu in (("a", "X"), ("a", "<Y>"), ("b", "X")):
        write_result(tmp_path / side / f"{gpu}.json", steady(40), gpu_name=gpu)
    sides = tmp_path / "a", tmp_path / "b"
    assert judge(tmp_path, "compare", *sides, "--markdown", tmp_path / "pr.md").code == 0
    assert (tmp_path / "pr.md").read_text().splitlines()[0].endswith(r"not measured on \<Y\>")
    assert judge(tmp_path, "compare", *sides, "--require-all-gpus").code == 3
