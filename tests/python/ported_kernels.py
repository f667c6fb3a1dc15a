"""Result rows shaped like a new user's first suite. Every time here is made up."""

import math

import synthetic

BLOCKS = (32, 64, 128, 256, 512, 1024)
# Each version's time over the fastest, and the block that suits it.
LAYERNORMS = {"naive": (14, 32), "two_pass": (2.1, 256), "warp": (1.12, 128), "welford": (1, 256)}
# BM, BN, BK, TM, TN, and the share of 50 TFLOP/s that they reach.
TILES = {
    (64, 64, 8, 4, 4): 0.62,
    (64, 64, 16, 8, 8): 0.55,
    (128, 64, 8, 8, 4): 0.78,
    (128, 128, 8, 8, 8): 0.84,
    (128, 128, 16, 8, 8): 0.92,
    (256, 128, 16, 16, 8): 0.91,
    (32, 32, 32, 1, 1): 0.17,
}


def _rows(time_us, benchmark, workload, tuning, work, seed=0, **fields):
    times = synthetic.noisy(time_us, 3, seed=f"{seed}/{benchmark}/{tuning}")
    rates = {f"{name}_per_second": amount / times[0] * 1e6 for name, amount in work.items()}
    return synthetic.rows(times, benchmark, workload, tuning, **rates, **fields)


def layernorm(style="text", sizes=(512, 4096, 32768, 131072), slowdown=1.0, seed=0):
    """`style` says where versions are: a `text`, `number` or `workload` axis, or `benchmarks`."""
    rows = []
    for size in sizes:
        shape = {"rows": size, "cols": 768}
        work = {"bytes": 8 * 768 * size, "flops": 8 * 768 * size}
        least = 2 + work["bytes"] / 2.8e6
        for number, (version, (factor, suits)) in enumerate(LAYERNORMS.items(), 1):
            name, workload, tuning = {
                "text": ("layernorm", shape, {"version": version}),
                "number": ("layernorm", shape, {"kernel": number}),
                "workload": ("layernorm", shape | {"version": version}, {}),
                "benchmarks": (f"layernorm_{version}", shape, {}),
            }[style]
            for block in BLOCKS:
                time_us = least * factor * (1 + 0.06 * math.log2(block / suits) ** 2)
                fields = {"shipped": version == "warp" and block == 256}
                if version == "warp" and slowdown != 1:
                    time_us *= slowdown
                    fields |= {"registers": 72, "local_bytes": 16}
                rows += _rows(
                    time_us, name, workload, tuning | {"block": block}, work, seed, **fields
                )
        targets = ["layernorm", "layernorm_welford"]
        rows += _rows(1.25 * least, "cudnn_layernorm", shape, {}, {}, seed, reference_for=targets)
    return rows


def sgemm(shapes=((256,) * 3, (1024,) * 3, (2048,) * 3, (4096,) * 3), seed=0):
    rows = []
    for m, n, k in shapes:
        shape = {"m": m, "n": n, "k": k}
        work = {"flops": 2 * m * n * k, "bytes": 4 * (m * n + n * k + m * k)}
        for tile, share in TILES.items():
            filled = min(1, m * n / (tile[0] * tile[1]) / 132)
            time_us = 2 + work["flops"] / (50e6 * share * filled)
            tuning = dict(zip(("BM", "BN", "BK", "TM", "TN"), tile, strict=True))
            shipped = tile == (128, 128, 8, 8, 8)
            rows += _rows(
                time_us, "sgemm", shape, tuning, work, seed, shipped=shipped, block_axes=[]
            )
        time_us = 4 + work["flops"] / 51e6
        rows += _rows(time_us, "cublas_sgemm", shape, {}, work, seed, reference_for=["sgemm"])
    return rows
