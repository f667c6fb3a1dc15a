import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from warpgauge.commands import gating
from warpgauge.drivers import tracer

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch, tmp_path, private_locks):
    """Ends a gate by its count of rounds, so that no test depends on this machine's speed."""
    policy = replace(gating.DEFAULT_POLICY, settles_from=3, most_rounds=4, large_round_s=600)
    monkeypatch.setattr(gating, "DEFAULT_POLICY", policy)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(tracer, "find_library", lambda: None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def fake_driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    compile_it = ["cc", "-shared", "-fPIC", HERE / "fake_driver.c", "-o", folder / "libcuda.so.1"]
    subprocess.run(compile_it, check=True)
    return folder


@pytest.fixture
def fake_card(fake_driver, tmp_path, monkeypatch):
    """The file that says how many bytes the gate holds."""
    used = tmp_path / "used"
    used.write_text("0\n")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(fake_driver))
    monkeypatch.setenv("FAKE_CARD_USED", str(used))
    return used


@pytest.fixture(scope="session")
def google_benchmark(tmp_path_factory):
    """A real one. Its settings give the times, which are made up."""
    program = tmp_path_factory.mktemp("gbench") / "bench"
    source = HERE / "plain_benchmark.cpp"
    built = subprocess.run(["c++", source, "-s", "-o", program, "-lbenchmark", "-pthread"])
    if built.returncode:
        pytest.skip("needs Google Benchmark installed in the system")
    return program
