"""The gate's agent within a pytest run. It needs only pytest, since it runs in the user's Python.

The folder in WARPGAUGE_PYTEST_FOLDER holds request.json, which is the tests' ids or null for all.
This writes answer.json there, and our fixture writes into its subfolder `fixture`.
"""

from __future__ import annotations

import json
import os
import sys
import sysconfig
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

_FOLDER = Path(os.environ.pop("WARPGAUGE_PYTEST_FOLDER", ""))
_FIXTURES = ("benchmark", "gpu_benchmark")
_SHORT = ["--benchmark-enable", "--benchmark-warmup=on", "--benchmark-max-time=0.05"]
_INSTALLED = ("/site-packages/", "/dist-packages/", sysconfig.get_path("stdlib"))
_tests: dict[str, dict[str, Any]] = {}
_collected: list[str] = []


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--warpgauge-once", metavar="ID", help="call just this test's work, one time")


def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """What comes first gives way to the user's own flags."""
    options = vars(early_config.known_args_namespace)
    if "benchmark_max_time" in options:
        args[:0] = _SHORT
    if "warpgauge_out_dir" in options:
        args.append(f"--warpgauge-out-dir={_FOLDER / 'fixture'}")
    if "numprocesses" in options:
        args += ["--numprocesses=0", "--dist=no"]


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.option.benchmark_skip = config.option.benchmark_only = False
    config.option.benchmark_autosave = config.option.benchmark_save = None
    config.option.maxfail = 0
    if config.option.warpgauge_once:
        config.option.benchmark_enable, config.option.benchmark_disable = False, True


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    once = config.option.warpgauge_once
    listed = [once] if once else json.loads((_FOLDER / "request.json").read_text())
    _collected[:] = [item.nodeid for item in items if _fixtures_of(item)]
    wanted = {item.nodeid for item in items} if listed is None else set(listed)
    items[:] = [item for item in items if item.nodeid in wanted and _fixtures_of(item)]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    test = _tests.setdefault(item.nodeid, _described(item))
    if report.failed:
        # Not its message, which may quote any value that the test has seen.
        raised = f" with {call.excinfo.typename}" if call.excinfo else ""
        test.setdefault("failed", f"the test failed in its {report.when} phase{raised}")
    elif report.skipped:
        test["skipped"] = "expected to fail" if hasattr(report, "wasxfail") else report.longrepr[2]
    fixture = (getattr(item, "funcargs", None) or {}).get("benchmark")
    if times := getattr(getattr(fixture, "stats", None), "stats", None):
        test["median_s"] = times.median


def pytest_sessionfinish(session: pytest.Session) -> None:
    answer = {"root": str(session.config.rootpath), "sources": _sources(), "tests": _tests}
    (_FOLDER / "answer.json").write_text(json.dumps({**answer, "collected": _collected}))


def _fixtures_of(item: pytest.Item) -> list[str]:
    return [each for each in _FIXTURES if each in getattr(item, "fixturenames", ())]


def _described(item: pytest.Item) -> dict[str, Any]:
    spec, marker = getattr(item, "callspec", None), item.get_closest_marker("warpgauge")
    parameters = spec.params if spec else {}
    return {
        "fixtures": _fixtures_of(item),
        "name": marker and marker.kwargs.get("name"),
        # Any other value may print differently in each process.
        "parameters": {k: v if type(v) in (int, str) else None for k, v in parameters.items()},
    }


def _sources() -> list[str]:
    """The files of the imported modules that no installer put there."""
    files = []
    for name, module in sys.modules.copy().items():
        if not name.startswith("warpgauge") and isinstance(module, type(sys)):
            # Not getattr, which would make a lazy module load.
            files.append(object.__getattribute__(module, "__dict__").get("__file__"))
    own = [f for f in files if isinstance(f, str) and not any(part in f for part in _INSTALLED)]
    main = getattr(sys.modules["__main__"], "__file__", None)
    return [os.path.realpath(each) for each in own if each != main and Path(each).is_file()]
