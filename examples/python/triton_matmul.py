"""A Triton matmul, swept over tile sizes and warps, beside torch.matmul.

python examples/python/triton_matmul.py --out-dir results
"""

import torch
import triton
import triton.language as tl

import warpgauge as wg

SIZES = {"size": [2048], "dtype": [torch.float16]}


@triton.jit
def matmul_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
) -> None:
    """For square matrices whose size the tiles divide."""
    rows = tl.program_id(0) * tile_m + tl.arange(0, tile_m)
    columns = tl.program_id(1) * tile_n + tl.arange(0, tile_n)
    total = tl.zeros((tile_m, tile_n), tl.float32)
    for start in range(0, size, tile_k):
        inner = start + tl.arange(0, tile_k)
        left = tl.load(a + rows[:, None] * size + inner[None, :])
        right = tl.load(b + inner[:, None] * size + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(c.dtype.element_ty))


def operands(case: wg.Case) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Two factors, and room for their product, which is checked."""
    size = case["size"]
    a, b = (torch.randn(size, size, dtype=case["dtype"], device="cuda") for _ in range(2))
    c = torch.empty_like(a)
    case.expect(c, (a.float() @ b.float()).to(c.dtype), relative_norm=1e-3)
    case.flops(2 * size**3)
    return a, b, c


@wg.benchmark(
    workload=SIZES,
    tune={"tile_m": [64, 128], "tile_n": [64, 128, 256], "warps": [4, 8]},
    # More sums than this do not fit in a warp's registers.
    where=lambda p: p["tile_m"] * p["tile_n"] // p["warps"] <= 4096,
    ship={"tile_m": 128, "tile_n": 128, "warps": 4},
)
def matmul(case: wg.Case) -> None:
    a, b, c = operands(case)
    size, tile_m, tile_n = case["size"], case["tile_m"], case["tile_n"]
    kernel = matmul_kernel[size // tile_m, size // tile_n]
    case.run(lambda: kernel(a, b, c, size, tile_m, tile_n, 64, num_warps=case["warps"]))


@wg.benchmark(workload=SIZES, reference_for=matmul)
def torch_matmul(case: wg.Case) -> None:
    a, b, c = operands(case)
    case.run(lambda: torch.matmul(a, b, out=c))


wg.main()
