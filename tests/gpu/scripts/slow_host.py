"""Prints the milliseconds that torch.compile's tuner reads for a tiny kernel on a slow host."""

import time

import torch
from torch._inductor.runtime.benchmarking import InductorBenchmarker

from warpgauge_bindings import tuner_luck

tuner_luck.steady_torch_compile()
values = torch.zeros(1, device="cuda")


def launch():
    until = time.perf_counter() + 200e-6
    while time.perf_counter() < until:
        pass
    values.add_(1)


print(InductorBenchmarker().benchmark_gpu(launch, memory_warmup_iters=0))
