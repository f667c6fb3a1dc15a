"""Two textbook kernels, compiled with cuda.core and swept over their block size.

python examples/python/cuda_core_blocks.py --out-dir results
"""

import functools

import numpy as np
from cuda.bindings import driver
from cuda.core import Buffer, Device, ObjectCode, Program, ProgramOptions

import warpgauge as wg

SOURCE = """
extern "C" __global__ void vector_add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

extern "C" __global__ void reduce_sum(const float* values, float* total, int n) {
  extern __shared__ float partial[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? values[i] : 0;
  // The heuristic's block need not be a power of two.
  for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (threadIdx.x < left / 2) partial[threadIdx.x] += partial[threadIdx.x + (left + 1) / 2];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}
"""
SIZE = {"n": [10_000_000]}
BLOCKS = {"block": [32, 64, 128, 256, 512, 1024]}


@functools.cache
def compiled() -> ObjectCode:
    """This starts CUDA, so it is called in the benchmarks and not before wg.main()."""
    device = Device()
    device.set_current()
    return Program(SOURCE, "c++", ProgramOptions(arch=f"sm_{device.arch}")).compile("cubin")


def on_device(values: np.ndarray) -> Buffer:
    device = Device()
    buffer = device.allocate(values.nbytes, stream=device.default_stream)
    device.sync()
    (status,) = driver.cuMemcpyHtoD(buffer.handle, values.ctypes.data, values.nbytes)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"cuMemcpyHtoD failed: {status.name}")
    return buffer


@wg.benchmark(workload=SIZE, tune=BLOCKS)
def vector_add(case: wg.Case) -> None:
    n, block = case["n"], case["block"]
    kernel = compiled().get_kernel("vector_add")
    a, b = case.once(lambda: np.random.default_rng(0).random((2, n), np.float32))
    out = on_device(np.zeros(n, np.float32))
    arguments = (on_device(a), on_device(b), out, np.int32(n))
    case.launch(kernel, (n + block - 1) // block, block, arguments)
    case.expect(out, a + b)  # A buffer has no type, so it takes that of the expected values.
    case.bytes(3 * out.size)


@wg.benchmark(workload=SIZE, tune=BLOCKS)
def reduce_sum(case: wg.Case) -> None:
    n, block = case["n"], case["block"]
    kernel = compiled().get_kernel("reduce_sum")
    # Zeros and ones, whose sum is exact in any order.
    values = case.once(lambda: np.random.default_rng(0).integers(2, size=n).astype(np.float32))
    total = case.zeroed(on_device(np.zeros(1, np.float32)))
    arguments = (on_device(values), total, np.int32(n))
    case.launch(kernel, (n + block - 1) // block, block, arguments, shared_mem=4 * block)
    case.expect(total, values.sum(keepdims=True), rtol=0, atol=0)
    case.bytes(values.nbytes)


wg.main()
