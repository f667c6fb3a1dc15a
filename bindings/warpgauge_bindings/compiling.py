"""Lets a script's workers inherit what PyTorch's and Triton's compilers need, and not repeat it.

All that is private to those packages is optional here: without it, a worker is only slower.
"""

import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from warpgauge_bindings import frameworks
from warpgauge_bindings.identity import own_sources
from warpgauge_bindings.tuner_luck import SIDE_VARIABLE

# With it, torch.cuda.is_available() asks NVML, and so does not start CUDA.
NVML_CHECK = "PYTORCH_NVML_BASED_CUDA_CHECK"
# Each is a module, and perhaps a function of it that keeps its result.
_FOR_TRITON = (
    "triton.experimental.gluon",
    "triton.runtime.build:platform_key",
    "triton.runtime.cache:triton_key",
)
_FOR_TORCH_COMPILE = (
    "torch._dynamo.backends.registry:list_backends",
    "torch._dynamo.trace_rules:get_torch_obj_rule_map",
    "torch._dynamo.variables.torch:get_overridable_functions",
    "torch._inductor.codecache:torch_key",
    "torch._inductor.codegen.cpp_wrapper_cpu_array_ref",
    "torch._inductor.codegen.cpp_wrapper_gpu",
    "torch._inductor.codegen.cuda_combined_scheduling",
    "torch._inductor.codegen.halide",
    "torch._inductor.codegen.memory_planning",
    "torch._inductor.codegen.mps",
    "torch._inductor.codegen.pallas",
    "torch._inductor.codegen.wrapper_fxir",
    "torch._inductor.compile_fx",
    "torch._inductor.compiler_bisector",
    "torch._inductor.fx_passes.quantization",
    "torch._inductor.runtime.triton_heuristics",
    "torch.distributed.tensor.experimental",
    "torch.export._trace",
    "torch.fx.experimental.symbolic_shapes:uninteresting_files",
    "torch.fx.experimental.validator",
)


def preload() -> None:
    """Imports and hashes the compilers that the script will use."""
    if _may_call_torch_compile():
        os.environ.setdefault(NVML_CHECK, "1")
        _load(_FOR_TORCH_COMPILE)
    if "triton" in sys.modules:
        _load(_FOR_TRITON)


def keep_graphs_apart() -> None:
    """torch.compile's cache overlooks changes, such as one to the body of a triton_op.

    The sides share its cache_key_tag, so that they do not each tune equal kernels.
    """
    with suppress(KeyError, AttributeError):
        config = sys.modules["torch._inductor.config"]
        config.unsafe_marked_cacheable_functions["warpgauge"] = os.environ[SIDE_VARIABLE]


def compile_without_pool() -> None:
    """For a worker that finds its kernels in the cache. The pool would start while it measures."""
    if config := sys.modules.get("torch._inductor.config"):
        config.compile_threads = 1  # type: ignore[attr-defined]


def _may_call_torch_compile() -> bool:
    if not frameworks.torch():
        return False
    if "torch._dynamo" in sys.modules:
        return True
    return any(b"torch.compile" in Path(each).read_bytes() for each in own_sources())


def _load(names: tuple[str, ...]) -> None:
    for module, _, function in (each.partition(":") for each in names):
        with suppress(Exception):
            loaded = importlib.import_module(module)
            if function:
                getattr(loaded, function)()
