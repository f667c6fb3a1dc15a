"""Gathers the times of one pytest process, with each test as a configuration."""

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
    def __init__(self, config: pytest.Config) -> None:
        describe_script(config.rootpath)
        try:
            self._session = _native.Session(config.getoption("warpgauge_flags"))
        except _native.UsageError as error:
            raise pytest.UsageError(f"--warpgauge-flags: {error}") from None
        self._no_gpu = ""
        try:
            if not config.option.collectonly:
                _native.shift_memory()
        except _native.NoGpuError as error:
            self._no_gpu = str(error)
        self.has_results = False

    def fixture_for(self, test: pytest.Function) -> GpuBenchmark:
        if self._no_gpu:
            pytest.skip(f"no usable GPU: {self._no_gpu}")

        def measure(body: Callable[[Case], object]) -> None:
            benchmark = _benchmark_of(test, body)
            try:
                measure_or_raise(benchmark, self._session)
            except _native.Skip as skip:
                pytest.skip(str(skip))
            finally:
                self.has_results = self._session.has_results()

        return GpuBenchmark(measure)

    def table(self) -> str:
        return self._session.table()

    def save(self, out_dir: Path) -> Path:
        worker = os.environ.get("PYTEST_XDIST_WORKER")
        return Path(self._session.save(str(out_dir), f"-{worker}" if worker else ""))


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
