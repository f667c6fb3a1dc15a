import pytest
from programs import run


@pytest.fixture(scope="session")
def gpu_probe(tmp_path_factory):
    return run("warpgauge_spin", tmp_path_factory.mktemp("probe"), "--benchmark_dry_run")


@pytest.fixture(scope="module", autouse=True)
def needs_gpu(gpu_probe):
    if gpu_probe.code == 4:
        pytest.skip("no GPU")
