"""Different things that share a name are judged apart, and runs of one thing together."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreign
import synthetic
from judged import judge
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.loading import load_results, load_sides
from warpgauge.formats.reading import parse_runs


def times(group):
    return {name: each.times_us for name, each in group.configurations.items()}


def read(document):
    (run,) = parse_runs(document, Path("results.json"))
    return run


def write_programs(folder, *programs):
    """One file for each (executable, time), each with a benchmark called `base`."""
    for index, (executable, time) in enumerate(programs):
        document = foreign.google_benchmark(
            foreign.instance("base/8", [time], 0), executable=executable
        )
        synthetic.write_json(folder / f"{index}.json", document)
    return folder


@pytest.mark.parametrize(
    "rows",
    [
        foreign.instance("a", [1], 0) + foreign.instance("a", [5], 1),
        foreign.instance("a", [1], 0, 0) + foreign.instance("a", [5], 0, 1),
        foreign.instance("a", [1, 1], None, None) + foreign.instance("a", [5, 5], None, None),
        foreign.repetitions("a", [1, 1])
        + foreign.aggregate("a", "mean", 1)
        + foreign.repetitions("a", [5, 5])
        + foreign.aggregate("a", "mean", 5),
        foreign.aggregate("a", "mean", 1) + foreign.aggregate("a", "mean", 5),
        foreign.old_rows([("a", 1000), ("a", 5000)]),
    ],
    ids=["families", "arguments", "of 2019", "of 2018", "aggregates only", "of 2017"],
)
def test_a_benchmark_registered_twice_is_two(rows):
    run = read(foreign.google_benchmark(rows))
    assert times(run) == {"a": [1], "a #2": [5]}
    assert run.notes == ["results.json: benchmarks that share a name are numbered in order: a #2."]
    assert [each.run_name for each in run.configurations.values()] == ["a", "a"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["a", "b", "a #2"]), min_size=1, max_size=6), st.randoms())
def test_no_instance_is_lost_or_renamed_by_shuffling(names, random):
    instances = [
        foreign.instance(name, [family + 1] * 2, family) for family, name in enumerate(names)
    ]
    rows = [row for each in instances for row in each]
    in_order = times(read(foreign.google_benchmark(rows)))
    assert list(in_order.values()) == [[family + 1] for family in range(len(names))]
    random.shuffle(rows)
    assert times(read(foreign.google_benchmark(rows))) == in_order


def test_plain_namesakes_in_our_file_are_matched_across_processes():
    rows = [
        row
        for process, first_family in (("all", 7), ("filtered", 0))
        for rank, time in enumerate((1, 5))
        for row in foreign.instance("a", [time], first_family + rank, process_id=process)
    ]
    assert times(read(synthetic.document(rows))) == {"a": [1, 1], "a #2": [5, 5]}


def test_two_cards_of_one_model_do_not_dilute_each_other(tmp_path):
    for name, first, seconds in (("base", 0, 1e-4), ("cand", 2, 1.5e-4)):
        states = [
            foreign.nvbench_state(first, 64, 1e-4),
            foreign.nvbench_state(first + 1, 64, seconds),
        ]
        document = foreign.nvbench(dict.fromkeys(range(4), "A"), states)
        synthetic.write_json(tmp_path / f"{name}.json", document)
    result = judge(tmp_path, "compare", tmp_path / "base.json", tmp_path / "cand.json")
    assert (result.code, result.verdicts) == (1, ["regression", "same"])
    assert result.worst["name"] == "copy/BlockSize=64 (card 2)"


def test_programs_are_apart_and_runs_of_one_are_pooled(tmp_path):
    write_programs(tmp_path, ("./scan", 3), ("C:\\build\\scan.exe", 4), ("bin/sort", 9))
    (group,) = load_results(tmp_path)
    assert times(group) == {"scan/base/8": [3, 4], "sort/base/8": [9]}
    assert "Several programs have a benchmark called base." in group.notes[0]
    assert "differ: executable ./scan and C:" in group.notes[1]


def test_unnamed_programs_are_pooled_with_a_warning_when_far_apart(tmp_path):
    (group,) = load_results(write_programs(tmp_path, (None, 100), (None, 900)))
    assert "base/8 takes 100 µs and 900 µs" in group.notes[0]


def test_a_side_with_one_of_the_programs_has_the_same_names(tmp_path):
    baseline = write_programs(tmp_path / "base", ("scan", 100), ("sort", 900))
    candidate = write_programs(tmp_path / "cand", ("scan", 150))
    result = judge(tmp_path, "compare", baseline, candidate, "--allow-missing")
    assert (result.code, result.worst["name"]) == (1, "scan/base/8")


def test_a_renamed_program_is_still_compared(tmp_path):
    sides = write_programs(tmp_path / "a", ("old", 10)), write_programs(tmp_path / "b", ("new", 20))
    result = judge(tmp_path, "compare", *sides)
    assert (result.code, result.worst["name"]) == (1, "base/8")
    assert result.worst["causes"] == [{"what": "program", "baseline": "old", "candidate": "new"}]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (("scan", "sort"), {"scan/bench/base/8": [3], "sort/bench/base/8": [4]}),
        (("tmp3", "tmp4"), {"base/8": [3, 4]}),
    ],
)
def test_folders_tell_programs_apart_where_both_sides_have_them(tmp_path, folders, expected):
    baseline = write_programs(tmp_path / "a", ("/old/scan/bench", 1), ("/old/sort/bench", 2))
    paths = [f"/new/{folder}/bench" for folder in folders]
    candidate = write_programs(tmp_path / "b", *zip(paths, (3, 4), strict=True))
    _, (group,) = load_sides(baseline, candidate)
    assert times(group) == expected


def test_our_programs_are_told_apart_by_name_and_build(tmp_path):
    def write(name, time, build):
        rows = synthetic.rows([time], workload={}, tuning={})
        synthetic.write_result(tmp_path / f"{time}.json", rows, executable=name, binary_hash=build)

    write("a", 1.0, "first")
    write("copy_of_a", 2.0, "first")
    write("b", 3.0, "second")
    assert times(load_results(tmp_path)[0]) == {
        "a/scale/manual_time": [1, 2],
        "b/scale/manual_time": [3],
    }
    write("b", 4.0, "third")
    with pytest.raises(WarpgaugeError, match="different builds"):
        load_results(tmp_path)
