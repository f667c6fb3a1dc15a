import csv
import io

import pytest
from programs import run, strict_json

pytestmark = pytest.mark.usefixtures("private_locks")

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def test_list_and_help_work_without_a_gpu(tmp_path):
    listed = run("warpgauge_bench", tmp_path, "--benchmark_list_tests", env=NO_GPU)
    assert listed.code == 0
    assert "vector_add/n:10000000/block:256/manual_time" in listed.out.splitlines()
    helped = run("warpgauge_bench", tmp_path, "--help", env=NO_GPU)
    assert helped.code == 0
    assert "--benchmark_filter" in helped.out


@pytest.mark.parametrize("flags", [(), ("--in-process",)])
def test_a_run_without_a_gpu_exits_4_with_one_line(tmp_path, flags):
    result = run("warpgauge_bench", tmp_path, *flags, env=NO_GPU)
    assert (result.code, result.out) == (4, "")
    (line,) = result.err.splitlines()
    assert line.startswith("warpgauge: no usable GPU: ")
    assert not list(tmp_path.iterdir())


def test_filters_see_the_suffix_and_can_be_negative(scripted):
    listed = scripted("n:100/block:.*/manual_time$", "--benchmark_list_tests=true")
    assert listed.out.split() == [f"curve/n:100/block:{b}/manual_time" for b in (64, 128, 256)]
    assert scripted("-manual_time|error|throws", "--benchmark_list_tests").out.split() == [
        "plain_fine/iterations:7"
    ]


def test_a_filter_that_matches_nothing_keeps_the_old_file(scripted, tmp_path):
    old = tmp_path / "old.json"
    old.write_text("kept")
    result = scripted("nothing", f"--benchmark_out={old}")
    assert result.code == 3
    assert "no benchmark matches 'nothing'" in result.err
    assert old.read_text() == "kept"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--benchmark_filter=(", "not a regular expression"),
        ("--benchmark_format=xml", "xml"),
        ("--benchmark_out=/dev/null/results.json", "/dev/null/results.json"),
        ("--out-dir=/dev/null/results", "/dev/null/results"),
        ("--axis=blok=64", "'blok'"),
        ("--axis=block=wide", "'wide'"),
        ("--benchmark_context=gpu_name=other", "gpu_name"),
        ("--unknown", "--unknown"),
    ],
)
def test_bad_usage_exits_2_before_measuring(scripted, flag, cause):
    result = scripted("curve", flag)
    assert result.code == 2
    (line,) = result.err.splitlines()
    assert cause in line


def test_repetitions_are_processes(scripted):
    rows = scripted("library/n:100", "--benchmark_repetitions=3").rows()
    assert [row["repetition_index"] for row in rows] == [0, 1, 2]
    assert len({row["process_id"] for row in rows}) == 3


def test_variables_act_like_flags_and_lose_to_them(scripted, tmp_path):
    out = tmp_path / "by-variable.json"
    env = {"BENCHMARK_MIN_TIME": "50x", "BENCHMARK_OUT": str(out), "BENCHMARK_REPETITIONS": "4"}
    result = scripted("library/n:100", "--processes=2", env=env)
    assert [row["iterations"] for row in result.rows()] == [50, 50]
    assert strict_json(out.read_text()) == result.document


def test_json_on_standard_output_is_all_that_is_there(scripted):
    result = scripted("library|plain_fine", "--benchmark_format=json", "--processes=1")
    assert strict_json(result.out) == result.document
    assert "a benchmark's own output" in result.err


def test_csv_keeps_text_whole(scripted):
    result = scripted(
        "^text", "--benchmark_format=csv", "--processes=1", "--benchmark_time_unit=ns"
    )
    (row,) = csv.DictReader(io.StringIO(result.out))
    assert row["name"] == 'text/label:a,"b" <µ>/manual_time'
    assert (float(row["real_time"]), row["time_unit"]) == (10_000, "ns")


def test_aggregates_only_spares_the_file_per_gpu(scripted, tmp_path):
    out = tmp_path / "short.json"
    result = scripted("library", f"--benchmark_out={out}", "--benchmark_report_aggregates_only")
    assert {row["run_type"] for row in strict_json(out.read_text())["benchmarks"]} == {"aggregate"}
    assert len(result.rows()) == 10


def test_out_may_be_standard_output(scripted):
    result = scripted("library", "--benchmark_out=/dev/stdout", "--processes=1")
    assert result.code == 0
    assert '"warpgauge_schema": 1' in result.out


def test_shuffling_changes_no_name_or_order_in_the_file(scripted):
    names = [row["name"] for row in scripted("curve").rows()]
    shuffled = scripted("curve", "--benchmark_enable_random_interleaving")
    assert [row["name"] for row in shuffled.rows()] == names


def test_cache_is_the_benchmarks_own_unless_given(scripted):
    own = scripted("curve|library", "--processes=1")
    assert own.document["context"]["cache"] == "mixed"
    assert {(r["benchmark"], r["cache"]) for r in own.rows()} == {
        ("curve", "cold"),
        ("library", "hot"),
    }
    assert {row["cache"] for row in scripted("curve|library", "--cache=cold").rows()} == {"cold"}
