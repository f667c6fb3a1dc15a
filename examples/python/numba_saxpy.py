"""A Numba kernel that works in place, swept over its block size.

python examples/python/numba_saxpy.py --out-dir results

numba-cuda 0.30 needs a NumPy before 2.5.
"""

import numpy as np
from numba import cuda

import warpgauge as wg


@cuda.jit
def saxpy_kernel(a: np.float32, x: np.ndarray, y: np.ndarray) -> None:
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]


@wg.benchmark(workload={"n": [1 << 24]}, tune={"block": [32, 64, 128, 256, 512]})
def saxpy(case: wg.Case) -> None:
    n, block = case["n"], case["block"]
    values = np.linspace(0, 1, n, dtype=np.float32)
    x = cuda.to_device(values)
    y = case.inout(cuda.to_device(np.ones(n, np.float32)))
    case.launch(saxpy_kernel, (n + block - 1) // block, block, (np.float32(2), x, y))
    case.expect(y, 1 + 2 * values)
    case.bytes(3 * x.nbytes)


wg.main()
