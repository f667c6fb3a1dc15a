"""Each pitfall of pitfalls.cu and cublas.cu, under both timers."""

import re

import pytest
from programs import ON_HIP, cuda_only, run

BENCH = "tests/pitfalls_bench"


@pytest.fixture(scope="module", params=["events", pytest.param("graph", marks=cuda_only)])
def result(tmp_path_factory, request):
    directory = tmp_path_factory.mktemp("pitfalls")
    return run(BENCH, directory, "--processes=1", f"--timer={request.param}")


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("overrun/of:input/index:-1", r"before the start of buffer 1, at index -1 "),
        ("overrun/of:output/index:10007", r"past the end of buffer 2, .*byte offset 40028"),
        ("overrun/of:output/index:10100", r"past the end of buffer 2, at index 10100 "),
        ("wrong_once", r"in 1 of \d+ later launches: buffer 2 at index 7 .* a race"),
        *(
            (f"side_stream/kind:{kind}", "non-blocking stream and cannot be timed")
            # HIP finds only work that outlasts the given stream, by 20 µs.
            for kind in ("alone", "partly", *(() if ON_HIP else ("short", "unforked")))
        ),
    ],
)
def test_fails_with_its_cause(result, name, pattern):
    assert re.search(pattern, result.row(name)["error_message"])


def test_a_rewritten_input_is_named_in_a_warning(result):
    assert "changes buffer 1, which is an input" in result.row("rewrites_input")["warnings"][0]


def test_a_stream_that_forks_and_joins_is_timed(result):
    assert result.row("side_stream/kind:joined")["real_time"] > 45


def test_a_kept_graph_is_made_again_and_other_objects_are_not(result):
    assert result.row("kept_graph/us:200")["real_time"] > 190
    assert [row["counters"]["made"] for row in result.rows("kept_handle")] == [1, 1]


@cuda_only
def test_pointers_stay_valid_while_the_pages_change(result):
    rows = result.rows("raw_pointers")
    assert [(row["verification"], row["placements"] > 3) for row in rows] == [("passed", True)] * 2


@cuda_only
def test_persisting_lines_are_not_inherited(result):
    first, second = (row["counters"]["inherited_bytes"] for row in result.rows("persisting"))
    assert first == second


def test_a_workload_that_nearly_fills_the_card_still_fits(result):
    assert result.row("fills_the_card")["verification"] == "passed"


@pytest.mark.skipif(not ON_HIP, reason="CUDA's gaps take no addresses")
def test_buffers_lie_differently_in_each_process(tmp_path):
    rows = run(BENCH, tmp_path, "--processes=6", "--benchmark_filter=distance").rows()
    assert len({row["counters"]["bytes"] for row in rows}) > 1


def test_plain_buffers_do_not_move(tmp_path):
    flags = ("--processes=1", "--plain-buffers", "--benchmark_filter=raw_pointers")
    assert [row["placements"] for row in run(BENCH, tmp_path, *flags).rows()] == [1, 1]


@cuda_only
def test_streams_of_an_earlier_benchmark_do_not_slow_the_graph_timer(tmp_path):
    def controls_us(names):
        flags = ("--processes=4", "--timer=graph", f"--benchmark_filter={names}")
        rows = run(BENCH, tmp_path / names, *flags).rows("kept_handle")
        return [row["control_us"] for row in rows]

    # Slowed graphs read nearly 1.5 times as long.
    assert max(controls_us("many_streams|kept_handle")) < 1.2 * min(controls_us("kept_handle"))


@cuda_only
@pytest.mark.parametrize("cache", ["hot", "cold"])
@pytest.mark.parametrize("timer", ["events", "graph"])
def test_a_coarse_clocks_rounding_averages_out(tmp_path, timer, cache):
    flags = ("--processes=2", f"--timer={timer}", f"--cache={cache}", "--no-kernels")
    fine, coarse = (
        run("chain", tmp_path / each, *flags, env={"WARPGAUGE_TEST_COARSE_CLOCK": each}).rows()
        for each in "01"
    )
    # Rounding that repeats is off by up to half a tick of 1.024 µs.
    expected = [pytest.approx(row["real_time"], abs=0.3) for row in fine]
    assert [row["real_time"] for row in coarse] == expected


@cuda_only
def test_callables_cost_the_graph_timer_no_new_process(tmp_path):
    flags = ("--processes=1", "--timer=graph", "--benchmark_filter=many_callables")
    rows = run(BENCH, tmp_path, *flags).rows()
    assert [row["timer"] for row in rows] == ["graph"] * 12
    assert len({row["process_id"] for row in rows}) == 1


@cuda_only
def test_the_graph_timer_leaves_to_others_what_it_cannot_capture(tmp_path):
    names = "^(default_stream|synchronises|several_kernels|counter/kind:(zeroed|reset)|cooperative)"
    flags = ("--processes=2", "--timer=graph", f"--benchmark_filter={names}")
    result = run("tests/features_bench", tmp_path, *flags)
    assert result.code == 0
    others = {"default_stream": "events", "synchronises": "trace"}
    for row in result.rows():
        if not row.get("skipped"):
            assert row["timer"] == others.get(row["benchmark"], "graph")
            assert ("timer_fallback" in row) == (row["benchmark"] in others)
    assert all(row["real_time"] > 45 for row in result.rows("default_stream"))


@cuda_only
def test_a_failing_library_status_fails_and_sustained_work_has_both_times(tmp_path):
    flags = ("--processes=1", "--sustained=1", "--benchmark_filter=bf16_product/n:8192")
    result = run("tests/cublas_bench", tmp_path, *flags)
    sustained, mistaken = result.rows()
    assert "failing cublasStatus_t 7" in mistaken["error_message"]
    assert sustained["burst_us"] > 0
    assert result.document["context"]["sustained_seconds"] == 1
    if "energy_j" in sustained:
        assert 10 < sustained["energy_j"] / (1e-6 * sustained["real_time"]) < 2000  # watts


@cuda_only
def test_a_program_without_code_for_the_card_says_how_to_build_it(tmp_path):
    result = run("tests/wrong_arch_bench", tmp_path, "--processes=1")
    if result.code == 0:
        pytest.skip("this card is the one that the program was built for")
    assert result.code == 3
    assert "-DCMAKE_CUDA_ARCHITECTURES=" in result.err
