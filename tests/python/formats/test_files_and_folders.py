"""Results as users store them, and the files that lie beside them."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreign
import synthetic
from judged import compare
from warpgauge.errors import WarpgaugeError
from warpgauge.formats import reading
from warpgauge.formats.loading import load_results
from warpgauge.formats.reading import read_runs

CONSOLE = """2026-01-01T10:00:00+00:00
Running ./bench
Run on (8 X 3000 MHz CPU s)
----------------------------------------------
Benchmark     Time          CPU   Iterations
----------------------------------------------
copy/8     10.0 ns      10.0 ns         1000
"""
CSV = 'name,iterations,real_time,cpu_time,time_unit\n"copy/8",1000,10,10,ns\n'
OTHER_FORMATS = [
    (CONSOLE, "Google Benchmark's console text.*--benchmark_out="),
    (CONSOLE.partition("s)\n")[2], "Google Benchmark's console text"),
    (CSV, "Google Benchmark's CSV.*--benchmark_out="),
    (CONSOLE.partition("---")[0] + CSV, "Google Benchmark's CSV"),
    ("Benchmark,Device,Device Name,Skipped\ncopy,0,A,No\n", "NVBench's CSV.*--json"),
    ("# Devices\n\n## [0] `A`\n", "NVBench's console text.*--json"),
    ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS.*git lfs pull"),
]


def plain(time, name="a", **context):
    return foreign.google_benchmark(foreign.instance(name, [time], 0), **context)


def loaded(path):
    (group,) = load_results(path)
    return {name: each.times_us for name, each in group.configurations.items()}, group.notes


def test_artifact_folders_and_gzip_are_read(tmp_path):
    synthetic.write_json(tmp_path / "job-1" / "results.json", plain(11))
    synthetic.write_json(tmp_path / "job-2" / "out" / "results.JSON", plain(12))
    (tmp_path / "job-1" / "b.json.gz").write_bytes(gzip.compress(json.dumps(plain(13)).encode()))
    synthetic.write_json(tmp_path / ".cache" / "results.json", plain(9))
    assert loaded(tmp_path) == ({"a": [13, 11, 12]}, [])


def test_a_subfolder_adds_benchmarks_but_does_not_dilute_those_above_it(tmp_path):
    synthetic.write_json(tmp_path / "new.json", plain(1))
    synthetic.write_json(tmp_path / "old" / "last-year.json", plain(9))
    synthetic.write_json(tmp_path / "more" / "b.json", plain(2, "b"))
    times, (note,) = loaded(tmp_path)
    assert times == {"a": [1], "b": [2]}
    assert "last-year.json: the files directly in" in note


def test_a_subfolder_adds_processes_of_the_same_build(tmp_path):
    synthetic.write_result(tmp_path / "a.json", synthetic.rows([1.0]))
    synthetic.write_result(tmp_path / "again" / "a.json", synthetic.rows([2.0]))
    synthetic.write_result(tmp_path / "old" / "a.json", synthetic.rows([9.0]), binary_hash="old")
    assert list(loaded(tmp_path)[0].values()) == [[1, 2]]


@pytest.mark.parametrize(
    "document", [plain(5), foreign.nvbench({0: "A"}, [foreign.nvbench_state(0, 64, 5e-6)])]
)
def test_a_copy_counts_once_however_it_was_saved(tmp_path, document):
    synthetic.write_json(tmp_path / "a.json", document)
    (tmp_path / "b.json").write_text(json.dumps(document, indent=2), "utf-16")
    times, (note,) = loaded(tmp_path)
    assert list(times.values()) == [[pytest.approx(5)]]
    assert "b.json repeats" in note


@pytest.mark.parametrize(
    "content",
    [
        '[{"directory": "build", "command": "nvcc a.cu", "file": "a.cu"}]',
        '{"version": 3, "configurePresets": []}',
        '{"benchmarks": ["copy", "scan"]}',
        '{"machine_info": {}, "benchmarks": [{"name": "test_a", "stats": {"mean": 1}}]}',
        '{\n  // A comment.\n  "editor.tabSize": 2\n}',
    ],
)
def test_unrelated_json_is_skipped_in_a_folder_and_refused_alone(tmp_path, content):
    (tmp_path / "other.json").write_text(content)
    with pytest.raises(WarpgaugeError, match=r"holds no result files.*other\.json"):
        load_results(tmp_path)
    with pytest.raises(WarpgaugeError, match=r"other\.json: not "):
        load_results(tmp_path / "other.json")
    synthetic.write_json(tmp_path / "results.json", plain(1))
    note = f"Skipped 1 JSON file without results: {tmp_path / 'other.json'}."
    assert loaded(tmp_path) == ({"a": [1]}, [note])


@pytest.mark.parametrize(
    "content",
    [b"", b"{\n", b'{"context": {}, "benchmarks": [oops]}', b"Killed\n", gzip.compress(b"{}")[:-5]],
    ids=["empty", "cut short", "damaged", "a message", "gzip cut short"],
)
def test_what_may_be_damaged_results_is_never_skipped(tmp_path, content):
    synthetic.write_json(tmp_path / "good.json", plain(1))
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(WarpgaugeError, match=r"bad\.json: "):
        load_results(tmp_path)


def test_the_limit_holds_for_what_gzip_unpacks(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 2**20)
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(b" " * 2**21))
    with pytest.raises(WarpgaugeError, match="limit of 1 MiB"):
        load_results(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("text", "message"), OTHER_FORMATS, ids=range(len(OTHER_FORMATS)))
def test_other_formats_are_named_with_the_remedy(tmp_path, text, message, encoding):
    file = tmp_path / "results.txt"
    file.write_text(text, encoding, newline="\r\n")
    for path in (file, tmp_path):
        with pytest.raises(WarpgaugeError, match=f"results.txt.* is .*{message}"):
            load_results(path)
    synthetic.write_json(tmp_path / "results.json", plain(1))
    assert "results.txt" in loaded(tmp_path)[1][0]


def test_rows_without_a_time_are_named(tmp_path):
    rows = foreign.instance("timed", [1], 0) + foreign.aggregate("spread", "stddev", 1)
    rows += foreign.aggregate("timed", "BigO", 1)
    rows += foreign.instance("big", [0], 1, skipped=True, skip_message="no memory")
    _, notes = loaded(synthetic.write_json(tmp_path / "a.json", foreign.google_benchmark(rows)))
    assert [note.rpartition(": ")[2] for note in notes] == [
        "timed_BigO.",
        "spread_stddev.",
        "big (no memory).",
    ]


def test_what_a_file_says_of_its_machine_is_a_cause(tmp_path):
    def side(time, host, megahertz, cache_kib, load, **context):
        caches = [{"type": "Unified", "level": 2, "size": cache_kib * 1024}]
        context |= {"host_name": host, "mhz_per_cpu": megahertz, "caches": caches}
        return plain(time, load_avg=[load], library_build_type="release", **context)

    before = side(10, "a", 3000, 512, 0.2)
    assert compare(tmp_path, before, side(20, "a", 3020, 512, 0.9)).worst["causes"] == []
    after = side(20, "b", 2000, 1280, 8, library_version="v1.9.0")
    assert {tuple(each.values()) for each in compare(tmp_path, before, after).worst["causes"]} == {
        ("host", "a", "b"),
        ("CPU clock", "3000 MHz", "2000 MHz"),
        ("CPU caches", "L2 512 KiB", "L2 1280 KiB"),
        ("load average", "0.2", "8.0"),
        ("library version", "before v1.8.4", "v1.9.0"),
    }


def test_unlike_statistics_are_a_cause(tmp_path):
    minimum = foreign.google_benchmark(foreign.aggregate("a", "min", 5))
    (cause,) = compare(tmp_path, plain(10), minimum).worst["causes"]
    assert tuple(cause.values()) == ("statistic", "median", "min")


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["\ud800", 10**400]),
    lambda values: st.lists(values, max_size=3),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON_VALUES)
def test_the_fast_decoder_changes_nothing(tmp_path_factory, value):
    rows = synthetic.rows([1.0, 2.0], future_field=value) + foreign.instance("plain", [3], 1)
    path = synthetic.write_result(tmp_path_factory.getbasetemp() / "decoded.json", rows)
    fast = read_runs(path)
    assert repr(reading.parse_runs(reading.read_document(path), path)) == repr(fast)
    assert repr(next(iter(fast[0].configurations.values())).details["future_field"]) == repr(value)
