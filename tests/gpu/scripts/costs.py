"""Like cuda/costs.cu: EDIT=costly gives each benchmark the change that its name begins with."""

import os
import time

import cupy
import torch

import warpgauge as wg

COSTLY, HARMLESS = (os.environ.get("EDIT") == each for each in ("costly", "harmless"))
N = 1 << 20
ROOTS = """
extern "C" __global__ void roots(const float* in, float* out, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = fabsf(in[i]);
  for (int step = 0; step < steps; ++step) value = sqrtf(value + 1);
  out[i] = value;
}
"""
roots = cupy.RawKernel(ROOTS, "roots")


def add(name, work):
    def body(case):
        unused = torch.empty(3 * N, device="cuda") if HARMLESS else None  # noqa: F841
        case.run(work, torch.randn(N, device="cuda"))

    wg.benchmark(name=name)(body)


def queue_roots(x, out=None, steps=1, blocks=N // 256):
    out = torch.empty_like(x) if out is None else out
    roots((blocks,), (256,), (x.data_ptr(), out.data_ptr(), cupy.int32(steps)))
    return out


def a_fifth_longer(work):
    def slowed(x):
        start = time.perf_counter()
        result = work(x)
        end = start + (time.perf_counter() - start) * (1.2 if COSTLY else 1)
        while time.perf_counter() < end:
            pass
        return result

    return slowed


def with_workspace(library, **where):
    def work(x):
        workspace = library.empty(N * (11 if COSTLY else 10) // 10, dtype=library.float32, **where)
        queue_roots(x, x)
        del workspace

    return work


def waiting(x, times=1, steps=200):
    result = queue_roots(x, steps=steps)
    for _ in range(times):
        torch.cuda.synchronize()
    return result


def compiling(x):
    if COSTLY:
        cupy.cuda.function.Module().load(cubin_of_roots[0])
    return x + 1


def compiled_once(case):
    cubin_of_roots[:] = [cupy.cuda.compiler.compile_using_nvrtc(ROOTS)[0]]
    case.run(compiling, torch.randn(N, device="cuda"))


def collectable(x):
    cycle = [torch.empty(8, device="cuda")]
    cycle += [cycle] * COSTLY
    return x + 1


def into_declared(case):
    x, out = torch.randn(2, N, device="cuda")
    case.run(queue_roots, x, case.output(out, name="out"), blocks=N // 256 - COSTLY)


def other_inputs(case):
    case.run(torch.sin, (2 if COSTLY else 1) * torch.rand(N, device="cuda"))


def other_factor(case):
    case.run(torch.mul, torch.rand(N, device="cuda"), 3.0 if COSTLY else 2.0)


leaked, cubin_of_roots = [], []
add("host_time.short", a_fifth_longer(torch.neg))
add("host_time.long", a_fifth_longer(queue_roots))
add("peak_memory.torch", with_workspace(torch, device="cuda"))
add("peak_memory.cupy", with_workspace(cupy))
add("synchronisations.a_second", lambda x: waiting(x, 1 + COSTLY))
add("time.behind_a_wait", lambda x: waiting(x, steps=220 if COSTLY else 200))
add("leak.small", lambda x: (leaked if COSTLY else []).append(x[:8] + 1))
add("host_copies.item", lambda x: (x + 1)[0].item() if COSTLY else x + 1)
wg.benchmark(name="compilations.one")(compiled_once)
add("outputs.last_block", lambda x: queue_roots(x, blocks=N // 256 - COSTLY))
add("outputs.zeros", lambda x: x * (0 if COSTLY else 2))
add("outputs.one_percent", lambda x: {"y": x * (2.02 if COSTLY else 2)})
wg.benchmark(name="outputs.declared")(into_declared)
add("same.sum_reordered", lambda x: x.view(256, -1).sum(int(COSTLY)).sum())
add("same.dropout", lambda x: torch.nn.functional.dropout(x, 0.5))
add("same.collectable", collectable)
wg.benchmark(name="same.other_inputs")(other_inputs)
wg.benchmark(name="same.other_factor")(other_factor)
wg.main()
