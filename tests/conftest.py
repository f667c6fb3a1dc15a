import os
from pathlib import Path

import pytest
from programs import is_configured_with, run

# For the programs that tests start. Their dependencies may lie in what was there before.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).parents[1] / "scripts"), os.environ.get("PYTHONPATH")])
)
# A pytest that a test starts is no worker, and pytest-benchmark would time nothing in one.
os.environ.pop("PYTEST_XDIST_WORKER", None)


@pytest.fixture(scope="session")
def needs_cupti():
    if is_configured_with("WARPGAUGE_CUPTI_LIBRARY-NOTFOUND"):
        pytest.skip("the toolkit has no CUPTI")


@pytest.fixture
def private_locks(tmp_path_factory, monkeypatch):
    """For programs that only pretend to use a card, and so need not wait for their turn."""
    monkeypatch.setenv("WARPGAUGE_LOCK_DIR", str(tmp_path_factory.mktemp("locks")))


@pytest.fixture
def scripted(tmp_path, private_locks):
    """Runs scripted_bench on the benchmarks that match a filter."""

    def run_scripted(pattern, *flags, **options):
        flags = (f"--benchmark_filter={pattern}", *flags)
        return run("tests/scripted_bench", tmp_path / "out", *flags, **options)

    return run_scripted
