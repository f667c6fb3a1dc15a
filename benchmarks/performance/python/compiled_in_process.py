"""compiled.py's work for do_bench, or for pytest. gate_time.py gates it in both ways."""

import pytest
from swiglu import ROWS, compiled_swiglu, inputs

import warpgauge as wg


@pytest.mark.parametrize("rows", ROWS)
def test_compiled(gpu_benchmark, rows):
    gpu_benchmark(compiled_swiglu, *inputs(rows))


def bench(rows):
    gate, up = inputs(rows)
    compiled_swiglu(gate, up)
    return wg.do_bench(lambda: compiled_swiglu(gate, up))


if __name__ == "__main__":
    print(*map(bench, ROWS))
