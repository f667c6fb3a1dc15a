"""Two torch.compile configurations, which gate_time.py gates. --edited stands for a change."""

import sys

import torch

import warpgauge as wg

IS_EDITED = "--edited" in sys.argv


def swiglu(gate, up):
    return up * torch.nn.functional.silu(gate) if IS_EDITED else gate * torch.sigmoid(gate) * up


@wg.benchmark(workload={"rows": [1024, 4096]})
def compiled(case: wg.Case) -> None:
    gate, up = (torch.randn(case["rows"], 4096, device="cuda") for _ in range(2))
    out = case.run(torch.compile(swiglu, dynamic=False), gate, up)
    case.expect(out, swiglu(gate, up))


wg.main([flag for flag in sys.argv[1:] if flag != "--edited"])
