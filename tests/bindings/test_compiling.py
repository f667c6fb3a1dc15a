"""What a script does once for all its workers, as far as that needs no GPU."""

import itertools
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
SCRIPTED_BENCH = """
calls, times = 0, iter({times})
def bench(*arguments, **keywords):
    return next(times)
"""
# The tuner of a kernel that torch.compile made, without the parts that need a GPU.
COMPILED = """
from unittest import mock
import counting, triton
from torch._inductor.runtime.hints import HeuristicType
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from warpgauge_bindings import tuner_luck

CachingAutotuner.bench = counting.bench
tuner_luck.steady_torch_compile()
configs = [triton.Config({{"XBLOCK": b}}) for b in (1, 2)]
device = mock.Mock(type="cuda", index=0, __repr__=lambda self: "GPU")
kernel = mock.Mock(__name__="kernel_{constant}", arg_names=[], src="")
tuner = CachingAutotuner(
    kernel, dict(device=device), configs, None, [], False, HeuristicType.POINTWISE, dict(x={n})
)
tuner.launchers = [mock.Mock(config=each, cache_hash="") for each in configs]
tuner.autotune_to_one_config()
print(tuner.launchers[0].config.kwargs["XBLOCK"])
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


@pytest.fixture(params=["triton", "torch"])
def choose(request, tmp_path):
    """Tunes a new kernel by that package's own tuner, which finds these made-up times."""
    if not (find_spec("triton") and find_spec(request.param)):
        pytest.skip(f"needs triton and {request.param}")
    edits = itertools.count()

    def chosen_block(times, n=64, **variables):
        source = TUNED if request.param == "triton" else COMPILED
        script = source.format(edit="", constant=next(edits), more_blocks=0, n=n)
        (tmp_path / "tuned.py").write_text(script)
        (tmp_path / "counting.py").write_text(SCRIPTED_BENCH.format(times=times))
        done = python("-B", tmp_path / "tuned.py", WARPGAUGE_TUNING_DIR=str(tmp_path), **variables)
        assert done.code == 0, done.err
        return int(done.out.split()[-1])

    return chosen_block


def test_in_a_gate_the_first_choice_stands_until_another_is_clearly_faster(choose):
    assert choose([10.1, 10.0], WARPGAUGE_SIDE="old") == 2
    assert choose([20.0, 20.4], WARPGAUGE_SIDE="new") == 2
    assert choose([10.0, 10.5], WARPGAUGE_SIDE="new") == 1
    assert choose([10.0, 10.1], WARPGAUGE_SIDE="new", n=128) == 1


def test_equal_times_go_to_the_same_configuration_on_both_sides(choose):
    assert choose([10.0, 10.0], WARPGAUGE_SIDE="old") == 1
    assert choose([10.1, 10.0], WARPGAUGE_SIDE="new") == 1


def test_outside_a_gate_the_fastest_wins(choose):
    assert [choose([10.1, 10.0]), choose([10.0, 10.1])] == [2, 1]


def test_the_sides_share_torch_compiles_choices_with_no_other_gate(tmp_path):
    script = """
        import os, warpgauge as wg
        print(os.environ["TORCH_COMPILE_CACHE_KEY_TAG"], file=open("tags", "a"), flush=True)
        wg.benchmark(name="add")(lambda case: None)
        wg.main()
    """
    (tmp_path / "bench.py").write_text(textwrap.dedent(script))
    for _ in range(2):
        flags = ["bench.py", "bench.py", "--", "--benchmark_filter=nothing"]
        python("-m", "warpgauge", "gate", *flags, cwd=tmp_path)
    first_old, first_new, second_old, second_new = (tmp_path / "tags").read_text().splitlines()
    assert first_old == first_new != second_old == second_new
