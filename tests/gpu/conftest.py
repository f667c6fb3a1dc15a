from importlib.util import find_spec

import pytest
from programs import run, skip_unless_required


@pytest.fixture(scope="session")
def gpu_probe(tmp_path_factory):
    return run("warpgauge_spin", tmp_path_factory.mktemp("probe"), "--benchmark_dry_run")


@pytest.fixture(scope="module", autouse=True)
def needs_gpu(gpu_probe):
    if gpu_probe.code == 4:
        skip_unless_required("no GPU")


@pytest.fixture(scope="module")
def needs_frameworks(needs_gpu):
    if not all(map(find_spec, ("torch", "triton", "cupy"))):
        skip_unless_required("needs torch, triton and cupy")
