"""Tests that test_gpu_python.py runs in a pytest of their own, with the plugin."""

from itertools import cycle

import pytest
import torch
from spinning import spin

import warpgauge as wg


@pytest.mark.warpgauge(tune=["chunks"])
@pytest.mark.parametrize("chunks", [1, 4])
@pytest.mark.parametrize("dtype", [torch.float16])
def test_sum(gpu_benchmark, chunks, dtype):
    x = torch.ones(1024, dtype=dtype, device="cuda")
    assert sum(gpu_benchmark(lambda: [part.sum() for part in x.chunk(chunks)])) == 1024


def test_a_wrong_result_fails_the_test(gpu_benchmark):
    x = torch.ones(8, device="cuda")
    with pytest.raises(RuntimeError, match="wrong output"):
        gpu_benchmark.case(lambda case: case.expect(case.run(torch.neg, x), x))


def test_do_bench_answers_as_tritons_does():
    def work():
        spin(200)

    median, low, high = wg.do_bench(work, rep=10, quantiles=(0.5, 0.2, 0.8))
    assert 0.1 < low <= median <= high
    assert min(wg.do_bench(work, 1, 10, return_mode="all")) > 0.1
    mean = wg.do_bench(work, rep=10, timer="graph")
    assert isinstance(mean, float)
    assert "by graph" in mean._repr_html_()


def test_do_benchs_mean_counts_the_slow_launches():
    lengths = cycle([10, 10, 10, 10, 300])
    assert wg.do_bench(lambda: spin(next(lengths)), rep=20) > 0.04


@pytest.mark.xfail(strict=True)
def test_fails_after_timing(gpu_benchmark):
    assert gpu_benchmark(torch.ones, 1, device="cuda").item() == 2


def test_do_bench_passes_exceptions_on():
    with pytest.raises(ZeroDivisionError):
        wg.do_bench(lambda: 1 / 0)


def test_do_bench_clears_gradients():
    x = torch.ones(4, device="cuda", requires_grad=True)
    wg.do_bench(lambda: (2 * x).sum().backward(), rep=5, grad_to_none=[x])
    assert x.grad.tolist() == [2] * 4


def test_a_notebook_gets_a_table(tmp_path):
    @wg.benchmark(tune={"us": [20, 40]}, reference_for="other")
    def wait(case):
        case.run(spin, case["us"])

    results = wait.run("--cache=hot")
    assert [row["tuning"]["us"] for row in results.rows] == [20, 40]
    assert results.rows[0]["reference_for"] == ["other"]
    assert "<td>wait/us:40</td>" in results._repr_html_()
    assert "best" in repr(results)
    assert results.save(tmp_path).is_file()
