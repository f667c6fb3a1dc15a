import math

import pytest
from programs import strict_json

pytestmark = pytest.mark.usefixtures("private_locks")


def blocks_with(result, field):
    return [row["tuning"]["block"] for row in result.rows("curve/n:100") if row.get(field)]


def test_rows_hold_axes_times_and_labels(scripted):
    result = scripted("curve|library", "--processes=1", "--benchmark_context=team=vision")
    assert [path.name for path in result.directory.iterdir()] == ["scripted-gpu-v2.json"]
    assert result.document["context"]["team"] == "vision"
    assert result.row("curve/n:200/block:64")["block_axes"] == ["block"]
    assert result.row("library/n:100")["block_axes"] == []
    row = result.row("curve/n:200/block:64")
    assert (row["workload"], row["tuning"]) == ({"n": 200}, {"block": 64})
    assert (row["real_time"], row["gross_us"], row["control_us"], row["iterations"]) == (
        11,
        15,
        4,
        8,
    )
    assert row["share_of_peak"] == pytest.approx(1000 / 11e-6 / 1e9, abs=1e-4)
    assert row["counters"] == {"not_finite": None}
    assert blocks_with(result, "shipped") == [128]
    assert blocks_with(result, "marks") == [256]
    assert result.row("library/n:100")["reference_for"] == ["curve"]


def test_the_programs_own_context_reaches_the_file_but_replaces_no_field(scripted):
    context = scripted("library", "--processes=1").document["context"]
    assert (context["library"], context["team"]) == ("custom", "custom")
    assert isinstance(context["timing_method"], int)


def test_aggregates_follow_the_processes(scripted):
    rows = scripted("library/n:100", "--processes=2").document["benchmarks"]
    assert [(row.get("aggregate_name"), row["real_time"]) for row in rows] == [
        (None, 10),
        (None, 10),
        ("mean", 10),
        ("median", 10),
        ("stddev", 0),
        ("cv", 0),
    ]


def test_the_console_names_best_worst_heuristic_and_reference(scripted):
    out = scripted("n:100").out
    assert "best block=128 (10.00 us), worst block=64 (11.00 us): speed-up 1.10x" in out
    assert "the occupancy heuristic's block=192 costs 5.8%" in out
    assert "library takes 10.00 us: the best has 1.000x its throughput" in out
    assert "verification passed for 4 of 4" in out


def test_the_heuristics_block_is_added_in_order(scripted):
    result = scripted("curve", "--processes=1")
    assert blocks_with(result, "name") == [64, 128, 192, 256]
    assert blocks_with(result, "heuristic") == blocks_with(result, "heuristic_only") == [192]
    summary = result.document["workloads"][0]
    assert summary["heuristic_cost"] == pytest.approx(math.log2(1.5) / 10, abs=1e-4)
    assert summary["plateau"] == [summary["best"]]


def test_a_listed_heuristic_block_is_only_marked(scripted):
    result = scripted("curve", "--processes=1", "--axis=block=192,32")
    assert blocks_with(result, "heuristic") == [192]
    assert blocks_with(result, "heuristic_only") == []


@pytest.mark.parametrize("arguments", [("curve", "--no-heuristic"), ("curve.*block:64",)])
def test_nothing_is_added_on_request_or_to_a_filtered_curve(scripted, arguments):
    assert 192 not in blocks_with(scripted(*arguments), "name")


def test_failing_at_the_heuristics_block_is_a_skip(scripted):
    result = scripted("fragile")
    assert result.code == 0
    assert "heuristic's block" in result.row("fragile/block:192")["skip_message"]


def test_other_work_and_throttling_are_reported(scripted):
    result = scripted("^text", "--processes=1")
    assert len(result.document["context"]["warnings"]) == 2
    assert "other work was running on the card" in result.out
    assert "throttled" in result.out


def test_each_device_gets_a_file(scripted):
    result = scripted("library", "--devices=0,1", "--processes=1")
    cards = {
        p.name: strict_json(p.read_text())["context"]["gpu_uuid"]
        for p in result.directory.iterdir()
    }
    assert cards == {
        "scripted-gpu-v2.json": "GPU-0-scripted",
        "scripted-gpu-v2-gpu1.json": "GPU-1-scripted",
    }


def test_shards_cover_the_selection_once_even_when_one_is_empty(scripted):
    for index in (1, 2, 3):
        result = scripted("curve|library", f"--shard={index}/3", "--processes=1")
        assert result.code == 0
    documents = [strict_json(path.read_text()) for path in sorted(result.directory.iterdir())]
    assert [document["context"]["shard"]["index"] for document in documents] == [1, 2, 3]
    assert len({document["context"]["shard"]["plan"] for document in documents}) == 1
    sizes = [{row["workload"]["n"] for row in document["benchmarks"]} for document in documents]
    assert sizes == [{100}, {200}, set()]


def test_shards_are_balanced_by_earlier_times_which_their_plan_names(scripted, tmp_path):
    def shard(index, *flags):
        result = scripted("slow_reference|one_block|text", f"--shard={index}/2", *flags)
        (path,) = result.directory.glob(f"*shard{index}of2.json")
        document = strict_json(path.read_text())
        return {row["benchmark"] for row in document["benchmarks"]}, document["context"]["shard"]

    by_count = [shard(index, "--processes=1") for index in (1, 2)]
    earlier = (tmp_path / "out").rename(tmp_path / "earlier")
    names, by_time = shard(2, "--processes=1", f"--balance-by={earlier}")
    assert (by_count[1][0], names) == ({"slow_reference"}, {"one_block", "text"})
    assert by_time["plan"] != by_count[1][1]["plan"]


@pytest.mark.parametrize("content", [None, "", "[]", '{"verdicts": []}'])
def test_balancing_needs_results(scripted, tmp_path, content):
    if content is not None:
        (tmp_path / "earlier.json").write_text(content)
    result = scripted("curve", "--shard=1/2", f"--balance-by={tmp_path / 'earlier.json'}")
    assert (result.code, "earlier.json: expected a JSON result file" in result.err) == (2, True)
