"""The fixture gpu_benchmark, its marker and its flags. The harness loads on first use.

Every pytest run imports this, whatever its version, so it names nothing recent at import.
"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from warpgauge_bindings.tuner_luck import steady_torch_compile

if TYPE_CHECKING:
    from warpgauge_bindings.pytest_fixture import GpuBenchmark
    from warpgauge_bindings.pytest_session import TestSession

_SESSION = "warpgauge-session"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warpgauge")
    group.addoption(
        "--warpgauge-out-dir", type=Path, metavar="DIR", help="write the times to DIR/<gpu>.json"
    )
    group.addoption(
        "--warpgauge-flags",
        type=shlex.split,
        default=[],
        metavar="FLAGS",
        help="a benchmark program's flags for timing, as in --warpgauge-flags='--cache hot'",
    )


def pytest_configure(config: pytest.Config) -> None:
    steady_torch_compile()
    config.addinivalue_line(
        "markers",
        "warpgauge(tune=[], name=None): which parameters of a gpu_benchmark test are tuning axes",
    )


def pytest_collection_finish(session: pytest.Session) -> None:
    if any("gpu_benchmark" in getattr(item, "fixturenames", ()) for item in session.items):
        _session_of(session.config)


def _session_of(config: pytest.Config) -> TestSession:
    from warpgauge_bindings.pytest_session import TestSession

    session: TestSession | None = config.pluginmanager.get_plugin(_SESSION)
    if session is None:
        config.pluginmanager.register(session := TestSession(config), _SESSION)
    return session


@pytest.fixture
def gpu_benchmark(request: pytest.FixtureRequest) -> GpuBenchmark:
    """Times GPU work: gpu_benchmark(torch.add, a, b). Without a GPU, the test is skipped."""
    return _session_of(request.config).fixture_for(request.node)
