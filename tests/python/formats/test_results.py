"""Reading result files of every format, and pooling them."""

import copy
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreign
import synthetic
from warpgauge.errors import WarpgaugeError
from warpgauge.formats import reading
from warpgauge.formats.loading import load_results
from warpgauge.formats.names import parse_run_name
from warpgauge.formats.pooling import pool_runs
from warpgauge.judge.comparison import compare
from warpgauge.model.axes import split_axes
from warpgauge.model.configuration import Status
from warpgauge.model.environment import differences
from warpgauge.show.comment import render_comment
from warpgauge.show.verdict_file import verdict_document


def load(tmp_path, document):
    (group,) = load_results(synthetic.write_json(tmp_path / "results.json", document))
    return group.configurations


def times(configurations):
    return {name: each.times_us for name, each in configurations.items()}


def test_our_file_gives_a_time_per_process_and_axes_as_data(tmp_path):
    rows = synthetic.rows([40.0, 42.0], workload={"type": "a/b:c"}, tuning={"items": 4})
    rows += foreign.aggregate(rows[0]["name"], "mean", 41.0)
    (configuration,) = load(tmp_path, synthetic.document(rows)).values()
    assert configuration.times_us == [40.0, 42.0]
    assert (configuration.workload, configuration.tuning) == ({"type": "a/b:c"}, {"items": 4})


def test_repetitions_of_one_process_count_once_at_their_median(tmp_path):
    rows = foreign.repetitions("plain/8", [1, 2, 9], process_id="first")
    rows += foreign.repetitions("plain/8", [5], process_id="second")
    assert times(load(tmp_path, synthetic.document(rows))) == {"plain/8": [2, 5]}
    assert times(load(tmp_path, foreign.google_benchmark(rows))) == {"plain/8": [3.5]}


def test_units_may_differ_from_row_to_row(tmp_path):
    rows = [
        row
        for unit, time in (("ns", 2e6), ("us", 2e3), ("ms", 2), ("s", 2e-3))
        for row in foreign.repetitions(unit, [time], unit)
    ]
    found = load(tmp_path, foreign.google_benchmark(rows))
    assert [each.time_us for each in found.values()] == pytest.approx([2000] * 4)


def test_aggregates_alone_give_the_median_or_else_the_mean(tmp_path):
    rows = foreign.aggregate("a", "mean", 7) + foreign.aggregate("a", "median", 5)
    rows += foreign.aggregate("b", "mean", 3) + foreign.aggregate("b", "stddev", 1)
    assert times(load(tmp_path, foreign.google_benchmark(rows))) == {"a": [5], "b": [3]}


def test_old_files_mark_aggregates_by_suffix_alone(tmp_path):
    rows = [("a", 1000), ("a", 3000), ("a_mean", 2000), ("a_stddev", 1400)]
    rows += [("b_mean", 4000), ("b_stddev", 9), ("reduce_mean", 6000), ("a_BigO", 1), ("a_RMS", 0)]
    found = load(tmp_path, foreign.google_benchmark(foreign.old_rows(rows)))
    assert times(found) == {"a": [2], "b": [4], "reduce_mean": [6]}


@pytest.mark.parametrize("time", [float("nan"), float("inf"), 0, -1, None, 10**400])
def test_a_row_without_a_usable_time_has_failed(tmp_path, time):
    found = load(tmp_path, foreign.google_benchmark(foreign.repetitions("a", [5, time])))
    assert found["a"].status is Status.FAILED


def test_nvbench_has_a_group_per_model_and_tells_errors_from_skips(tmp_path):
    states = [
        foreign.nvbench_state(0, 64, 2e-5),
        foreign.nvbench_state(1, 64, skip_reason="Not for this GPU"),
        foreign.nvbench_state(1, 128, skip_reason="Unexpected error: out of memory"),
    ]
    path = synthetic.write_json(tmp_path / "n.json", foreign.nvbench({0: "A", 1: "B"}, states))
    first, second = load_results(path)
    (measured,) = first.configurations.values()
    assert (first.gpu_name, measured.name) == ("A", "copy/BlockSize=64")
    assert (measured.time_us, measured.tuning) == (pytest.approx(20), {"BlockSize": 64})
    statuses = [each.status for each in second.configurations.values()]
    assert statuses == [Status.SKIPPED, Status.FAILED]


@pytest.mark.parametrize(
    ("name", "family", "axes"),
    [
        ("copy/8/0/min_time:0.100/manual_time", "copy", {"arg0": 8, "arg1": 0}),
        ("scan<pair<a, b>, 8>/n:32", "scan", {"template0": "pair<a, b>", "template1": 8, "n": 32}),
        (
            "f<T:std::byte,8>.g<N:2>/1e+06",
            "f.g",
            {"T": "std::byte", "template1": 8, "N": 2, "arg0": 1e6},
        ),
        ("operator</8", "operator</8", {}),
        ("Fixture/method/64/threads:2", "Fixture/method", {"arg0": 64, "threads": 2}),
        ("ns::f/w(s):20/iterations:5/repeats:3", "ns::f", {"w(s)": 20}),
    ],
)
def test_axes_are_recovered_from_names(name, family, axes):
    assert parse_run_name(name) == (family, axes)


def test_only_block_sizes_are_taken_for_tuning_axes():
    assert split_axes({"n": 1, "block_size": 2, "blocks": 3}) == (
        {"n": 1, "blocks": 3},
        {"block_size": 2},
    )


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.from_regex("ax[a-z]{1,5}", fullmatch=True), st.integers(0, 2**62)))
def test_named_arguments_survive_a_round_trip(axes):
    assert parse_run_name(synthetic.run_name("kernel", axes, {})) == ("kernel", axes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    document = foreign.google_benchmark(foreign.repetitions("größe", [5]))
    text = json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "windows.json").write_bytes(text.encode(encoding))
    assert times(load_results(tmp_path)[0].configurations) == {"größe": [5]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"benchmarks": [{"name": "a"}\n', "truncated"),
        (b'{"benchmarks": [{"name": "a', "truncated"),
        (b"Segmentation fault\n", "not valid JSON"),
        (b"\x80\x81\x82\x83", "not valid JSON"),
        (b"[" * 200_000, "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"cache": {}}', 'no "benchmarks"'),
        (b'{"verdicts": []}', "not a result file"),
        (b'{"benchmarks": [{"name": "a", "real_time": "1,5"}]}', 'a: "real_time" must be a number'),
        (b'{"benchmarks": [{"name": "a", "time_unit": "min"}]}', "time_unit"),
        (b'{"benchmarks": [], "context": {"warpgauge_schema": 2}}', "upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "bad.json"
    path.write_bytes(content)
    with pytest.raises(WarpgaugeError, match=f"bad.json: .*{cause}"):
        load_results(path)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(reading.MAX_FILE_BYTES + 1)
    with pytest.raises(WarpgaugeError, match="limit of 512 MiB"):
        load_results(tmp_path)


def test_a_directory_pools_by_gpu_and_a_copy_adds_no_evidence(tmp_path):
    first = synthetic.write_result(tmp_path / "a.json", synthetic.rows([1.0, 2.0]))
    shutil.copy(first, tmp_path / "copy.json")
    synthetic.write_result(tmp_path / "b.json", synthetic.rows([3.0]))
    synthetic.write_result(tmp_path / "c.json", synthetic.rows([9.0]), gpu_name="Other")
    synthetic.write_json(tmp_path / "verdicts.json", {"verdicts": []})
    found = {g.gpu_name: list(times(g.configurations).values()) for g in load_results(tmp_path)}
    assert found == {synthetic.GPU: [[1, 2, 3]], "Other": [[9]]}


@pytest.mark.parametrize(
    ("fields", "context", "cause"),
    [
        ({}, {"binary_hash": "other"}, "different builds"),
        ({}, {"timing_method": 2}, "different timing methods"),
        ({"cache": "hot"}, {}, "cold and hot"),
        ({}, {"sustained_seconds": 2}, "different --sustained"),
    ],
)
def test_unlike_files_are_not_pooled(tmp_path, fields, context, cause):
    synthetic.write_result(tmp_path / "a.json", synthetic.rows([1.0]))
    synthetic.write_result(tmp_path / "b.json", synthetic.rows([1.0], **fields), **context)
    with pytest.raises(WarpgaugeError, match=cause):
        load_results(tmp_path)


VALID_DOCUMENTS = [
    synthetic.document(
        synthetic.curve({64: 9.0, 128: 5.0}, shipped=64, processes=2),
        gate_schedule={"gate_id": "gate"},
    ),
    foreign.google_benchmark(foreign.repetitions("a/1", [1]) + foreign.aggregate("b", "mean", 1)),
    foreign.google_benchmark(
        foreign.instance("a", [1, 2], 0) + foreign.instance("a", [3], 1),
        executable="./bench",
        mhz_per_cpu=3000,
        load_avg=[0.5],
        caches=[{"type": "Data", "level": 1, "size": 1024}],
    ),
    foreign.nvbench({0: "A"}, [foreign.nvbench_state(0, 64, 1e-5)], program="./bench"),
]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e99,
    1e-99,
    10**400,
    float("nan"),
    "",
    "x",
    [],
    [[]],
    {},
    {"": []},
]


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from places(child, (*path, key))


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(VALID_DOCUMENTS), st.data())
def test_any_field_of_any_type_gives_verdicts_or_a_message(valid, data):
    damaged = node = copy.deepcopy(valid)
    *parents, key = data.draw(st.sampled_from(list(places(valid))))
    for parent in parents:
        node = node[parent]
    node[key] = data.draw(st.sampled_from(ODD_VALUES))
    try:
        sides = [pool_runs(reading.parse_runs(each, Path("f.json"))) for each in (valid, damaged)]
        comparison = compare(*sides)
        differences(*(groups[0].runs[0].environment for groups in sides))
    except WarpgaugeError as error:
        assert "f.json" in str(error)
    else:
        assert json.dumps(verdict_document(comparison), allow_nan=False)
        assert render_comment(comparison).startswith("### warpgauge")
