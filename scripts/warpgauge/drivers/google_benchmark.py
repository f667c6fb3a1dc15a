"""Runs a Google Benchmark program of version 1.1 or later."""

from collections.abc import Iterable, Set
from functools import cached_property
from pathlib import Path
from statistics import fmean

from warpgauge.drivers.flags import exact_filters
from warpgauge.drivers.tool import MEASURES_NOTHING, WRITES_ITS_OWN, Found, Tool
from warpgauge.formats.converting import Row, row_of, timed
from warpgauge.formats.google_benchmark import TOOL
from warpgauge.formats.instances import find_instances
from warpgauge.formats.names import parse_run_name
from warpgauge.formats.reading import parse_runs
from warpgauge.formats.schema import MICROSECONDS
from warpgauge.model.axes import split_axes
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.measurement import FASTEST_REPETITION

_FILTER = "--benchmark_filter"
# Most such benchmarks time the host's delay in launching too. That comes in spells which outlast a
# repetition, so a process has several, apart in time, and its time is that of the fastest.
_REPEATED = "--benchmark_repetitions=6"
# No version refuses seconds without a unit. A first iteration that loads a kernel or a library can
# outlast so short a time, and would then be the only one. Before 1.6.2 nothing warms up.
_SHORT = (
    *(_REPEATED, "--benchmark_enable_random_interleaving=true"),
    *("--benchmark_min_time=0.002", "--benchmark_min_warmup_time=0.001"),
)
_SHORT_WITHOUT_WARM_UP = (_REPEATED, "--benchmark_min_time=0.02")


class GoogleBenchmark(Tool):
    refused = {  # noqa: RUF012
        "--benchmark_out": WRITES_ITS_OWN,
        "--benchmark_out_format": WRITES_ITS_OWN,
        "--benchmark_list_tests": MEASURES_NOTHING,
        "--benchmark_dry_run": MEASURES_NOTHING,
    }

    @property
    def card_number(self) -> int | None:
        return None if self.executable and not self.executable.uses_cuda else 0

    @property
    def needs_card(self) -> bool:
        """Such a program may check no call, and so time launches that fail."""
        return bool(self.executable and self.executable.uses_cuda)

    def run(self, names: Set[str] | None) -> Found:
        file = self.scratch / "results.json"
        output = [f"--benchmark_out={file}", "--benchmark_out_format=json"]
        found = Found({}, [])
        if names is None and self.share is not None:
            names = {name for name, unit in self._units.items() if unit in self.share}
        # Of two filters, the later holds.
        for chosen in [[]] if names is None else [[each] for each in self._filters(sorted(names))]:
            ended = self.program.run([*self._short, *self.flags, *chosen, *output])
            # A filter that matches nothing leaves the file empty.
            if document := self.results_in(file, ended):
                (run,) = parse_runs(document, Path(self.command.name))
                self._run_names |= {n: each.run_name for n, each in run.configurations.items()}
                times = _repetitions_by_first_row(document["benchmarks"] or [])
                rows = [_row(c, times.get(id(c.details), [])) for c in run.configurations.values()]
                found = Found({"tool": TOOL, **run.context}, found.rows + rows)
        return found

    def units(self) -> set[str]:
        """Its workloads. A program that uses no card would only compete for the CPU."""
        return set(self._units.values())

    @cached_property
    def _units(self) -> dict[str, str]:
        if self.card_number is None:
            return dict.fromkeys(self._list(), "")
        return {
            name: Workload(benchmark, split_axes(axes)[0]).name
            for name in self._list()
            for benchmark, axes in [parse_run_name(name)]
        }

    def _list(self) -> list[str]:
        return self.answer([*self.flags, "--benchmark_list_tests=true"]).splitlines()

    def once(self, name: str) -> list[str] | None:
        if "/min_time:" in name:
            return None  # Its count of launches would differ between any two runs.
        warm_up = ["--benchmark_min_warmup_time=0"] * (self._short == _SHORT)
        single = ["--benchmark_min_time=0", "--benchmark_repetitions=1", *warm_up]
        return [*self.flags, *single, *self._filters([name])]

    def selecting(self, names: Iterable[str]) -> list[str]:
        others = [word for word in self.forwarded if not word.startswith(f"{_FILTER}=")]
        return [*others, *self._filters(names)[:1]]

    def _filters(self, names: Iterable[str]) -> list[str]:
        """Benchmarks that share a name come together, and so keep their numbers."""
        listed = dict.fromkeys(self._run_names.get(name, name) for name in names)
        return [f"{_FILTER}={each}" for each in exact_filters(listed)]

    @cached_property
    def _run_names(self) -> dict[str, str]:
        return {}

    @cached_property
    def _short(self) -> tuple[str, ...]:
        warms_up = "--benchmark_min_warmup_time" in self.offered_flags()
        return _SHORT if warms_up else _SHORT_WITHOUT_WARM_UP


def _repetitions_by_first_row(rows: list[Row]) -> dict[int, list[Row]]:
    """By the row's identity, since neither names nor indices tell all benchmarks apart."""
    found = (each.repetitions for each in find_instances(rows, native=False))
    return {id(each[0]): each for each in found if each}


def _row(configuration: Configuration, repetitions: list[Row]) -> Row:
    """The mean is judged too, so that what is slow only now and then cannot hide."""
    row = row_of(configuration, FASTEST_REPETITION)
    times_us = [
        each["real_time"] * MICROSECONDS[each.get("time_unit", "ns")]
        for each in repetitions
        if configuration.measured and not each.get("skipped")
    ]
    if not times_us:
        return row
    return row | timed(min(times_us)) | {"mean_us": fmean(times_us)}
