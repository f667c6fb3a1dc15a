"""A CuPy raw kernel that works in place, swept over its block size.

python examples/python/cupy_saxpy.py --out-dir results
"""

import cupy as cp

import warpgauge as wg

saxpy_kernel = cp.RawKernel(
    """
    extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i];
    }
    """,
    "saxpy",
)


@wg.benchmark(
    workload={"n": [1 << 24]}, tune={"block": [32, 64, 128, 256, 512]}, ship={"block": 256}
)
def saxpy(case: wg.Case) -> None:
    n, block = case["n"], case["block"]
    x = cp.linspace(0, 1, n, dtype=cp.float32)
    y = case.inout(cp.ones(n, dtype=cp.float32))
    grid = (n + block - 1) // block
    case.launch(saxpy_kernel, (grid,), (block,), (cp.float32(2), x, y, cp.int32(n)))
    case.expect(y, y + 2 * x)
    case.bytes(3 * x.nbytes)


wg.main()
