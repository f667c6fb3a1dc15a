"""A PyTorch program that knows nothing of warpgauge: plain_torch.py [pool|profile]."""

import multiprocessing
import sys

import torch


def step(_=None):
    x = torch.ones(1 << 20, device="cuda", requires_grad=True)
    with torch.cuda.nvtx.range("step"):
        torch.nn.functional.gelu(x).sum().backward()


if __name__ == "__main__":
    if "pool" in sys.argv:
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map(step, range(2))
    elif "profile" in sys.argv:
        step()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            step()
        step()
    else:
        step()
