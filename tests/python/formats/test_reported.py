"""Inputs that reproduce faults from public bug reports. Each folder's RIGHT.txt has the answer."""

import json
from pathlib import Path

import pytest

from judged import judge
from warpgauge.cli import main
from warpgauge.formats.loading import load_results
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.contents import gather
from warpgauge.show.report.plots.curve import draw_curve

REPORTED = Path(__file__).parents[1] / "data" / "reported"


def compared(tmp_path, case, sides=("base.json", "cand.json")):
    return judge(tmp_path, "compare", *(REPORTED / case / side for side in sides))


def changes(result):
    return {each["name"]: round(each["change"], 3) for each in result.document["verdicts"]}


def causes(result):
    return [tuple(each.values()) for each in result.worst["causes"]]


def test_a_block_size_inside_a_name_is_the_axis_of_a_curve():
    (group,) = load_results(REPORTED / "block-size-inside-name" / "cand.json")
    (workload,) = group.workloads()
    assert workload.name == "tile_sum.Variant:plain/Type:int/Items Per Thread:4"
    assert [each.tuning for each in workload.configurations] == [
        {"Block Size": size} for size in (64, 128, 256)
    ]
    (panel,) = gather([group], None, Choices()).panels
    figure = draw_curve(panel.sweep, "")
    labels = {text.get_text() for axes in figure.axes for text in axes.texts}
    assert labels >= {"Block Size (threads)", "64", "128", "256"}


def test_a_benchmark_with_only_a_minimum_is_compared_by_it(tmp_path):
    result = compared(tmp_path, "custom-aggregate-only")
    assert (result.code, changes(result)) == (1, {"open/repeats:3": 0.5, "close": 0})


def test_the_library_version_stands_beside_a_threaded_benchmark(tmp_path):
    assert causes(compared(tmp_path, "library-version-threads")) == [
        ("library version (1.9 stopped dividing times by the thread count)", "v1.8.5", "v1.9.0")
    ]


def test_the_nvbench_layout_of_2021_is_read(tmp_path):
    result = compared(tmp_path, "nvbench-2021-layout", ["run.json"] * 2)
    assert (result.code, result.verdicts) == (0, ["same"])
    assert result.worst["candidate_us"] == pytest.approx(100)


def test_a_block_axis_with_cubs_mark_gives_wisdom(tmp_path):
    results = REPORTED / "nvbench-marked-block-axis" / "run.json"
    assert main(["wisdom", str(results), "--out", str(tmp_path)]) == 0
    header, record = map(json.loads, (tmp_path / "copy.wisdom").read_text().splitlines())
    assert header["tunable_parameters"] == ["BlockSize{ct}"]
    assert (record["config"], record["time"]) == ([128], pytest.approx(0.02))


def test_nvbench_has_causes(tmp_path):
    result = compared(tmp_path, "nvbench-no-causes")
    assert changes(result) == {"copy/N=1": 0.3}
    assert causes(result) == [
        ("SM clock", "1980 MHz", "1400 MHz"),
        ("PTX version", "900", "520"),
        ("ECC", "off", "on"),
    ]


def test_nvbench_states_that_print_alike_are_judged_apart(tmp_path):
    result = compared(tmp_path, "nvbench-repeated-names")
    assert result.code == 1
    assert changes(result) == {
        "fill/N=1024": 0.5,
        "fill/N=1024 #2": 0,
        "sparse/Density=0.999991": 0.5,
        "sparse/Density=0.999994": 0,
    }


def test_programs_in_one_folder_are_judged_apart(tmp_path):
    result = compared(tmp_path, "programs-pooled", ("base", "cand"))
    assert result.code == 1
    assert changes(result) == {
        f"bench_{program}/base/T=I32 Elements=1048576": change
        for program, change in (("reduce", 0.5), ("scan", 0), ("sort", 0))
    }


def test_nvbenchs_batch_time_is_judged_too(tmp_path):
    result = compared(tmp_path, "nvbench-batch-ignored")
    other = result.worst["overruled_by"]
    assert (result.code, other["metric"], other["change"]) == (1, "batch_time", pytest.approx(1))
