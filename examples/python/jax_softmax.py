"""A jitted JAX function.

python examples/python/jax_softmax.py --out-dir results
"""

import os

import jax
import numpy as np

import warpgauge as wg

# JAX would take three quarters of the card's memory in each process.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jitted_softmax = jax.jit(jax.nn.softmax)


@wg.benchmark(workload={"rows": [8192], "width": [1024, 4096]})
def softmax(case: wg.Case) -> None:
    values = np.random.default_rng(0).random((case["rows"], case["width"]), np.float32)
    x = jax.device_put(values)
    # JAX has a stream of its own, so the work must wait for it.
    result = case.run(lambda: jitted_softmax(x).block_until_ready())
    powers = np.exp(values)
    case.expect(result, powers / powers.sum(axis=1, keepdims=True), relative_norm=1e-5)
    case.bytes(2 * values.nbytes)


wg.main()
