"""A function under torch.compile, beside the same function run eagerly.

python examples/python/torch_compiled.py --out-dir results
"""

import torch

import warpgauge as wg


def swiglu(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.silu(gate) * up


# Without dynamic=False, the code for a shape would depend on which shapes came before it.
WAYS = {"eager": swiglu, "compiled": torch.compile(swiglu, dynamic=False)}


@wg.benchmark(name="swiglu", workload={"n": [1 << 24]}, tune={"way": WAYS})
def measure_swiglu(case: wg.Case) -> None:
    gate, up = (case.input(torch.randn(case["n"], device="cuda")) for _ in range(2))
    case.once(lambda: WAYS["compiled"](gate, up))  # Compiling may take longer than the time-out.
    result = case.run(case["way"], gate, up)
    case.expect(result, lambda: swiglu(gate.double(), up.double()).float())
    case.bytes(3 * gate.nbytes)


wg.main()
