"""What registration offers, on the benchmarks of features_bench and cublas.cu."""

import pytest
from programs import ON_HIP, cuda_only, run

BENCH = "tests/features_bench"
SPIN_US = 50


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    flags = ("--processes=1", "--timeout=1", "--benchmark_filter=-two_seconds")
    return run(BENCH, tmp_path_factory.mktemp("features"), *flags)


def passed(rows):
    return bool(rows) and all(row["verification"] == "passed" for row in rows)


def test_only_the_broken_benchmarks_fail(result):
    rows = [row for row in result.rows() if row.get("benchmark") != "fp8"]
    assert {row["name"] for row in rows if row.get("error_occurred")} == {
        "counter/kind:forgotten/manual_time",
        "tolerance/absolute:0.001/relative:0/manual_time",
        "tolerance/absolute:0/relative:0.0005/manual_time",
        "by_norm/limit:0.005/manual_time",
    }, result.out
    assert result.code == 3


@pytest.mark.parametrize(
    "name",
    [
        "in_place",
        "counter/kind:zeroed",
        "counter/kind:reset",
        "structs",
        "stale_reference",
        "slow_reference",
        "tolerance/absolute:0.01",
        "by_norm/limit:0.02",
        "cooperative/blocks:8",
        "tolerance/absolute:0/relative:0.01",
    ],
)
def test_verifies(result, name):
    assert passed(result.rows(name))


def test_the_context_identifies_card_and_build(result):
    context = result.document["context"]
    assert context["gpu_uuid"].startswith("GPU-")
    assert context["gpu"]["platform"] == ("hip" if ON_HIP else "cuda")
    assert context["gpu"]["architecture"].startswith(("sm_", "gfx"))
    if not ON_HIP:
        assert context["compiler"].startswith(f"nvcc {context['toolkit_version']}")
        assert all(value and value != "0.0" for value in context["gpu"].values())


@cuda_only
def test_eight_bit_reals_are_compared_as_numbers(result):
    assert [row["verification"] for row in result.rows("fp8")] == ["passed", "failed"] * 2


def test_element_types(result):
    rows = result.rows("typed")
    names = ["float", "double", "half", "bf16", "uint8", "int32", "int64"]
    assert [row["workload"]["type"] for row in rows] == names
    assert passed(rows)
    assert not any("warnings" in row for row in rows)


def test_compile_time_restrictions_and_lists(result):
    for name, tiles in {"restricted": [(1, 2), (1, 8), (4, 2)], "listed": [(2, 2), (8, 1)]}.items():
        rows = [row for row in result.rows(name) if not row.get("heuristic_only")]
        assert [(row["tuning"]["rows"], row["tuning"]["columns"]) for row in rows] == tiles
        assert passed(rows)


def test_three_dimensional_blocks(result):
    fits, too_deep = result.rows("three_dimensions")
    assert (fits["block"], fits["grid"], fits["verification"]) == ([8, 4, 2], [5, 6, 6], "passed")
    assert "128 in z" in too_deep["skip_message"]


def test_shared_memory_follows_the_block_and_is_opted_into(result):
    large = result.row("large_shared/block:128")
    assert large["dynamic_shared_bytes"] == 128 * 448 > 48 * 1024
    assert (large["verification"], large["occupancy_limit"]) == ("passed", "shared_memory")
    assert "bytes of shared memory" in result.row("large_shared/block:1024")["skip_message"]
    assert passed([row for row in result.rows("large_shared") if row.get("heuristic")])


def test_a_cooperative_launch_that_cannot_fit_is_skipped(result):
    assert "cannot launch" in result.row("cooperative/blocks:1000000")["skip_message"]


@cuda_only
def test_clusters(result):
    if float(result.document["context"]["gpu"]["compute_capability"]) < 9:
        pytest.skip("this GPU has no clusters")
    portable, large, uneven, too_large = result.rows("cluster")
    assert passed([portable, large])
    assert "no multiple of the cluster" in uneven["skip_message"]
    assert "cannot launch" in too_large["skip_message"]


def test_one_reference_fills_two_outputs(result):
    row = result.row("two_outputs")
    assert (row["verification"], row["counters"]["references"]) == ("passed", 1)


def test_the_timer_sees_all_the_work(result):
    assert result.row("several_kernels")["real_time"] > 1.9 * SPIN_US
    for row in (*result.rows("default_stream"), *result.rows("adopted_timer")):
        assert row["real_time"] > 0.9 * SPIN_US
    assert passed(result.rows("default_stream"))
    assert result.rows("adopted_timer")[0]["samples"] > 1


def test_a_described_callable_has_resources_and_a_heuristic(result):
    listed, added = result.rows("described")
    assert listed["registers"] > 0
    assert added["heuristic_only"]
    assert added["tuning"]["block"] == listed["heuristic_block"]


def test_only_work_that_blocks_the_host_is_unheld(result):
    rows = [row for row in result.rows() if row.get("timing") == "unheld"]
    assert [row["benchmark"] for row in rows] == ["synchronises", "many_launches"]
    assert rows[1]["workload"] == {"launches": 5000}
    assert passed(rows)
    assert "unheld" in result.out


def test_a_time_below_the_resolution_is_marked_and_positive(result):
    row = result.row("instant")
    assert row["below_resolution"]
    assert row["real_time"] > 0


def test_every_round_has_a_clock(result):
    rated = result.document["context"]["gpu"]["max_sm_clock_mhz"]
    clocks = [each["sm_clock_mhz"] for row in result.rows() for each in row.get("rounds", [])]
    assert min(clocks) > 0.05 * rated
    assert max(clocks) < 1.5 * rated


def test_state_carried_between_launches_is_caught(result):
    message = result.row("counter/kind:forgotten")["error_message"]
    assert "never written" in message
    assert "state carries over" in message


def test_a_check_that_zeros_would_pass_is_called_out(result):
    assert "all zeros would pass" in result.row("tolerance/absolute:5/relative:0")["warnings"][0]


def test_cache_mode_is_per_benchmark(result):
    assert {row["cache"] for row in result.rows("in_place")} == {"hot"}
    assert result.row("structs")["cache"] == "cold"


def test_inputs_are_seeded_and_references_made_once(result, tmp_path):
    again = run(BENCH, tmp_path, "--in-process", "--benchmark_filter=user_filled")
    rows = result.rows("user_filled") + again.rows()
    assert passed(rows)
    assert all(row["counters"] == rows[0]["counters"] for row in rows)
    assert rows[0]["counters"]["references"] == 1
    assert 0 < abs(rows[0]["counters"]["noise_mean"]) < 0.03


def test_a_long_kernel_is_sampled_once(tmp_path):
    (row,) = run(BENCH, tmp_path, "--processes=1", "--benchmark_filter=two_seconds").rows()
    assert (row["iterations"], row["timing"]) == (1, "held")


def test_blocking_launches_fall_back_to_unheld(tmp_path):
    flags = ("--processes=1", "--benchmark_filter=structs")
    blocking = {"CUDA_LAUNCH_BLOCKING": "1", "HIP_LAUNCH_BLOCKING": "1"}
    (row,) = run(BENCH, tmp_path, *flags, env=blocking).rows()
    assert (row["timing"], row["verification"]) == ("unheld", "passed")


def test_profile_launches_once(tmp_path):
    # A second launch would fail, since this kernel never resets its counter.
    (row,) = run(BENCH, tmp_path, "--profile", "--benchmark_filter=forgotten").rows()
    assert (row["iterations"], row["timing"], row["verification"]) == (1, "unheld", "passed")


@cuda_only
def test_a_large_product_is_checked_against_cublas(tmp_path):
    rows = run("tests/cublas_bench", tmp_path, "--processes=1", "--benchmark_filter=sgemm").rows()
    assert passed(rows)
    assert rows[0]["flops_per_second"] == pytest.approx(2 * 4096**3 / rows[0]["real_time"] * 1e6)


def test_a_slow_reference_is_made_once_unless_it_differs_between_processes(tmp_path):
    result = run(BENCH, tmp_path, "--processes=3", "--benchmark_filter=handed_on")
    assert passed(result.rows())
    assert [row["counters"]["references_made"] for row in result.rows()] == [1, 0, 0, 1, 1, 1]
