"""The fixture gpu_benchmark, its marker and its flags. The harness loads on first use."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from warpgauge_bindings.pytest_fixture import GpuBenchmark
    from warpgauge_bindings.pytest_session import TestSession

_SESSION: "pytest.StashKey[TestSession]" = pytest.StashKey()
_SAVED: pytest.StashKey[Path] = pytest.StashKey()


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
    config.addinivalue_line(
        "markers",
        "warpgauge(tune=[], name=None): which parameters of a gpu_benchmark test are tuning axes",
    )


def pytest_collection_finish(session: pytest.Session) -> None:
    if any("gpu_benchmark" in getattr(item, "fixturenames", ()) for item in session.items):
        _session_of(session.config)


def _session_of(config: pytest.Config) -> "TestSession":
    from warpgauge_bindings.pytest_session import TestSession

    if _SESSION not in config.stash:
        config.stash[_SESSION] = TestSession(config)
    return config.stash[_SESSION]


@pytest.fixture
def gpu_benchmark(request: pytest.FixtureRequest) -> "GpuBenchmark":
    """Times GPU work: gpu_benchmark(torch.add, a, b). Without a GPU, the test is skipped."""
    return _session_of(request.config).fixture_for(request.node)


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    config = session.config
    out_dir = config.getoption("warpgauge_out_dir")
    if out_dir and _SESSION in config.stash and config.stash[_SESSION].has_results:
        config.stash[_SAVED] = config.stash[_SESSION].save(config.invocation_params.dir / out_dir)


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    if _SESSION in config.stash and config.stash[_SESSION].has_results:
        terminalreporter.section("warpgauge")
        terminalreporter.write(config.stash[_SESSION].table())
    if _SAVED in config.stash:
        terminalreporter.write_line(f"wrote {config.stash[_SAVED]}")
