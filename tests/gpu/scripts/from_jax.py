"""JAX launches on a stream of its own. test_gpu_wrong_work.py says what that must give."""

import os

import jax
import numpy as np

import warpgauge as wg

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
twice = jax.jit(lambda x: x + x)


@wg.benchmark(workload={"wait": ["no", "yes"]})
def add(case):
    values = np.arange(1 << 24, dtype=np.float32)
    x = jax.numpy.asarray(values)
    finish = jax.block_until_ready if case["wait"] == "yes" else lambda result: result
    case.expect(case.run(lambda: finish(twice(x))), 2 * values)


wg.main()
