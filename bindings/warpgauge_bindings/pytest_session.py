"""Gathers the times of one pytest process, with each test as a configuration."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import pytest

from warpgauge_bindings import _native
from warpgauge_bindings.axes import Axes, Label, label_of
from warpgauge_bindings.case import Case
from warpgauge_bindings.identity import describe_script
from warpgauge_bindings.pytest_fixture import GpuBenchmark
from warpgauge_bindings.registration import Benchmark
from warpgauge_bindings.timing import measure_or_raise


class TestSession:
    """A plugin of its own, which joins once a test needs the fixture."""

    def __init__(self, config: pytest.Config) -> None:
        describe_script(config.rootpath)
        try:
            self._session = _native.Session(["--counts", *config.getoption("warpgauge_flags")])
        except _native.UsageError as error:
            raise pytest.UsageError(f"--warpgauge-flags: {error}") from None
        self._no_gpu = ""
        try:
            if not config.option.collectonly:
                _native.shift_memory()
        except _native.NoGpuError as error:
            self._no_gpu = str(error)
        # The test whose time was taken last.
        self._timed_test: str | None = None
        self._saved: Path | None = None

    def fixture_for(self, test: pytest.Function) -> GpuBenchmark:
        if self._no_gpu:
            give_up = pytest.fail if os.environ.get("WARPGAUGE_REQUIRE_GPU") == "1" else pytest.skip
            give_up(f"no usable GPU: {self._no_gpu}")

        def measure(body: Callable[[Case], object]) -> None:
            try:
                measure_or_raise(_benchmark_of(test, body), self._session)
            except _native.Skip as skip:
                pytest.skip(str(skip))
            self._timed_test = test.nodeid

        return GpuBenchmark(measure)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """The test's own assertions are the work's check. They come after the timing."""
        failed_as_expected = report.skipped and hasattr(report, "wasxfail")
        if report.nodeid == self._timed_test and (report.failed or failed_as_expected):
            # Not its message, which may quote any value that the test has seen.
            self._session.fail_last(f"the test failed in its {report.when} phase")

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.INTERRUPTED or session.shouldfail:
            self._session.mark_incomplete()
        out_dir = session.config.getoption("warpgauge_out_dir")
        if out_dir and self._session.has_results():
            folder = session.config.invocation_params.dir / out_dir
            worker = os.environ.get("PYTEST_XDIST_WORKER")
            self._saved = Path(self._session.save(str(folder), f"-{worker}" if worker else ""))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._session.has_results():
            terminalreporter.section("warpgauge")
            terminalreporter.write(self._session.table())
        if self._saved:
            terminalreporter.write_line(f"wrote {self._saved}")


def _benchmark_of(test: pytest.Function, body: Callable[[Case], object]) -> Benchmark:
    marker = test.get_closest_marker("warpgauge")
    options = marker.kwargs if marker else {}
    tuning = options.get("tune", [])
    tuning = [tuning] if isinstance(tuning, str) else tuning
    values = test.callspec.params if hasattr(test, "callspec") else {}
    if unknown := [*options.keys() - {"tune", "name"}, *set(tuning) - values.keys()]:
        raise ValueError(f"the marker warpgauge names {unknown[0]!r}, which the test does not have")
    axes = {axis: {_label(test, axis): value} for axis, value in values.items()}
    workload = {axis: each for axis, each in axes.items() if axis not in tuning}
    tune = {axis: each for axis, each in axes.items() if axis in tuning}
    file, *scopes = test.nodeid.partition("[")[0].split("::")
    dotted = ".".join([*Path(file).with_suffix("").parts, *scopes])
    return Benchmark(options.get("name") or dotted, body, Axes(workload, tune))


def _label(test: pytest.Function, axis: str) -> Label:
    try:
        return label_of(test.callspec.params[axis])
    except ValueError:
        return test.callspec.id
