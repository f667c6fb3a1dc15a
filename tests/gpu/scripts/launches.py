"""case.launch with the kernels of cuda.core and of Numba. test_gpu_launch.py judges the rows."""

import functools

import cupy as cp
import numpy as np
from cuda.core import Device, Program, ProgramOptions
from numba import cuda

import warpgauge as wg

np.row_stack = np.vstack  # numba-cuda 0.30 needs it, and NumPy 2.5 has removed it.

N = 1 << 20
VALUES = np.random.default_rng(0).random(N, np.float32)
LARGE_SHARED = 60 << 10
SOURCE = """
extern "C" __global__ void twice(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
extern "C" __global__ void __launch_bounds__(128) bounded() {}
"""


@functools.cache
def compiled():
    Device().set_current()
    return Program(SOURCE, "c++", ProgramOptions(arch=f"sm_{Device().arch}")).compile("cubin")


def buffer_of(values):
    device = Device()
    buffer = device.allocate(values.nbytes, stream=device.default_stream)
    device.sync()
    cp.cuda.runtime.memcpy(
        int(buffer.handle), values.ctypes.data, values.nbytes, cp.cuda.runtime.memcpyHostToDevice
    )
    return buffer


def twice(x, y, n):
    i = cuda.grid(1)
    if i < n:
        y[i] = x[i] + x[i]


numba_twice = cuda.jit(twice)


def launch_twice(case, block=256, shared=0, elements=N, upload=None):
    if case["library"] == "core":
        kernel, upload = compiled().get_kernel("twice"), upload or buffer_of
    else:
        kernel, upload = numba_twice, upload or cuda.to_device
    x, y = upload(VALUES), upload(np.zeros_like(VALUES))
    case.launch(kernel, -(-N // block), block, (x, y, np.int32(elements)), shared)
    case.expect(y, 2 * VALUES)
    return x


LIBRARIES = {"library": ["core", "numba"]}


@wg.benchmark(workload=LIBRARIES, tune={"block": [64, 256, 2048]})
def swept(case):
    launch_twice(case, case["block"])


@wg.benchmark(workload=LIBRARIES | {"bytes": [LARGE_SHARED, 1 << 20]})
def shared(case):
    launch_twice(case, shared=case["bytes"])


@wg.benchmark(workload=LIBRARIES)
def foreign_arrays(case):
    launch_twice(case, upload=cp.asarray)


@wg.benchmark(workload=LIBRARIES)
def declared_input(case):
    case.input(launch_twice(case), other=VALUES[::-1])


@wg.benchmark(workload=LIBRARIES)
def misses_the_last(case):
    launch_twice(case, elements=N - 1)


@wg.benchmark
def bounded(case):
    case.launch(compiled().get_kernel("bounded"), 1, 256, ())


@wg.benchmark
def with_signature(case):
    kernel = cuda.jit("void(float32[::1], float32[::1], int32)")(twice)
    y = cuda.device_array_like(VALUES)
    case.launch(kernel, N // 256, 256, (cuda.to_device(VALUES), y, N))
    case.expect(y, 2 * VALUES)


@wg.benchmark
def host_array(case):
    case.launch(numba_twice, N // 256, 256, (VALUES, cuda.device_array_like(VALUES), N))


wg.main()
