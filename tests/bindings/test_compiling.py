"""What a script does once for all its workers, as far as that needs no GPU."""

import subprocess
import textwrap
from importlib.util import find_spec

import pytest
from python_programs import python, require_binding

require_binding()

# It asks the driver as PyTorch does, unless it is told to ask NVML.
TORCH = """
import ctypes, os, types
def is_available():
    if "PYTORCH_NVML_BASED_CUDA_CHECK" not in os.environ:
        ctypes.CDLL("libcuda.so.1").cuInit(0)
__version__, version = "0", types.SimpleNamespace(cuda="13")
cuda = types.SimpleNamespace(is_available=is_available, is_initialized=lambda: False)
"""
DRIVER = """
static int status = 3;
int cuInit(unsigned flags) { return status = 0; }
int cuDeviceGetCount(int* count) { return status; }
"""
TUNED = """
import sys, types, counting, triton, triton.language as tl
from warpgauge_bindings import autotuning
{edit}
@triton.jit
def helper(x):
    return x + {constant}

@triton.autotune([triton.Config({{"BLOCK": b}}) for b in (1, 2)], key=[], do_bench=counting.bench)
@triton.heuristics({{"HALF": lambda arguments: arguments["n"] // 2}})
@triton.jit
def kernel(n, BLOCK: tl.constexpr, HALF: tl.constexpr):
    helper(n)

kernel.fn.fn.run = lambda *arguments, **keywords: None
triton.runtime.driver.set_active(types.SimpleNamespace(get_current_device=lambda: 0))
with autotuning.times_kept():
    kernel[lambda meta: (meta["HALF"] // meta["BLOCK"] + {more_blocks},)]({n})
print(counting.calls, kernel.best_config.kwargs["BLOCK"])
"""
BENCH = """
calls = 0
def bench(work, quantiles):
    global calls
    calls += 1
    return [1 / calls] * 3
"""


def test_a_script_whose_imports_only_asked_for_a_gpu_can_still_fork(tmp_path):
    (tmp_path / "torch.py").write_text(TORCH)
    (tmp_path / "driver.c").write_text(DRIVER)
    subprocess.run(["cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"], cwd=tmp_path)
    script = """
        import torch, warpgauge as wg
        torch.cuda.is_available()
        open("starts", "a").write("x")
        wg.benchmark(name="add")(lambda case: None)
        wg.main()
    """
    (tmp_path / "bench.py").write_text(textwrap.dedent(script))
    options = {"cwd": tmp_path, "LD_LIBRARY_PATH": str(tmp_path)}
    done = python("bench.py", "--benchmark_list_tests", **options)
    assert (done.code, done.out, done.err) == (0, "add/manual_time\n", "")
    assert (tmp_path / "starts").read_text() == "xx"
    python("-m", "warpgauge", "gate", "bench.py", "bench.py", **options)
    assert (tmp_path / "starts").read_text() == "xxxx"


@pytest.mark.skipif(not find_spec("triton"), reason="needs triton")
def test_an_autotuned_launch_is_timed_again_only_when_it_differs(tmp_path):
    def tune(edit="", constant=1, more_blocks=0, n=64):
        (tmp_path / "tuned.py").write_text(TUNED.format(**locals()))
        done = python("-B", tmp_path / "tuned.py", WARPGAUGE_TUNING_DIR=str(tmp_path))
        assert done.code == 0, done.err
        return done.out.split()

    (tmp_path / "counting.py").write_text(BENCH)
    assert tune() == ["2", "2"]
    assert tune() == tune(edit="\n\n# Lines above it.\n") == ["0", "2"]
    assert tune(constant=2) == tune(more_blocks=1) == tune(n=65) == ["2", "2"]
