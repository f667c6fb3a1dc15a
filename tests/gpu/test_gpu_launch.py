"""The kernels of cuda.core and Numba, and the examples for them, PyTorch and JAX."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from programs import skip_unless_required
from python_programs import ROOT, require_binding, run_script

require_binding()
each_library = pytest.mark.parametrize("library", ["core", "numba"])


def require(*modules):
    if not all(map(find_spec, modules)):
        skip_unless_required(f"needs {', '.join(modules)}")


@pytest.fixture(scope="module", params=["events", "graph"])
def launches(request, needs_gpu, tmp_path_factory):
    require("cupy", "numba_cuda")  # The second brings cuda.core.
    script = Path(__file__).parent / "scripts/launches.py"
    flags = ("--processes=1", f"--timer={request.param}")
    done = run_script(script, tmp_path_factory.mktemp("launches"), *flags)
    assert (done.code, "CUDA was started" in done.err) == (3, False), done.out + done.err
    return done


@each_library
def test_a_row_has_the_kernels_occupancy_and_the_heuristics_block_is_added(launches, library):
    row = launches.row(f"swept/library:{library}/block:256")
    assert (row["verification"], row["timing"]) == ("passed", "held"), row
    assert "timer_fallback" not in row
    assert row["registers"] > 0
    assert 0 < row["occupancy"] <= 1
    chosen = launches.row(f"swept/library:{library}/block:{row['heuristic_block']}")
    assert chosen["verification"] == "passed"


@each_library
def test_what_the_gpu_cannot_launch_is_skipped(launches, library):
    assert "2048 threads" in launches.row(f"swept/library:{library}/block:2048")["skip_message"]
    too_much = launches.row(f"shared/library:{library}/bytes:1048576")
    assert "shared memory" in too_much["skip_message"]
    assert "launch bounds allow 128" in launches.row("bounded")["skip_message"]


@each_library
@pytest.mark.parametrize(
    "name", ["shared/{}/bytes:61440", "foreign_arrays/{}", "declared_input/{}"]
)
def test_right_work_passes_without_a_warning(launches, library, name):
    row = launches.row(name.format(f"library:{library}"))
    assert (row["verification"], row.get("warnings", [])) == ("passed", []), row


@each_library
def test_a_wrong_element_is_found(launches, library):
    row = launches.row(f"misses_the_last/library:{library}")
    assert row["verification"] == "failed"
    assert "1048575" in row["error_message"]


def test_numba_converts_to_a_declared_signature_and_copies_no_host_array(launches):
    assert launches.row("with_signature")["verification"] == "passed"
    assert "argument 1 is on the host" in launches.row("host_array")["error_message"]


@pytest.mark.parametrize(
    ("example", "needs", "words"),
    [
        ("cuda_core_blocks", "cuda.core", ["speed-up", "occupancy heuristic"]),
        ("numba_saxpy", "numba_cuda", ["speed-up", "occupancy heuristic"]),
        ("torch_backward", "torch", ["layer_norm_backward"]),
        ("torch_compiled", "triton", ["eager", "compiled"]),
        ("jax_softmax", "jax", ["softmax"]),
    ],
)
def test_an_example_runs(tmp_path, example, needs, words):
    require(needs)
    if example == "numba_saxpy" and np.lib.NumpyVersion(np.__version__) >= "2.5.0":
        pytest.importorskip("numba_cuda", "0.31", reason="numba-cuda 0.30 needs a NumPy before 2.5")
    done = run_script(ROOT / f"examples/python/{example}.py", tmp_path, "--processes=1")
    assert (done.code, "CUDA was started" in done.err) == (0, False), done.out + done.err
    assert {row["verification"] for row in done.rows()} == {"passed"}
    assert [word for word in words if word not in done.out] == []
