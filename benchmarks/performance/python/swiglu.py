"""The work of the compiled benchmarks. The setting EDITED=1 stands for a harmless change."""

import os

import torch

IS_EDITED = "EDITED" in os.environ
ROWS = [1024, 4096]


def swiglu(gate, up):
    return up * torch.nn.functional.silu(gate) if IS_EDITED else gate * torch.sigmoid(gate) * up


compiled_swiglu = torch.compile(swiglu, dynamic=False)


def inputs(rows):
    return [torch.randn(rows, 4096, device="cuda") for _ in range(2)]
