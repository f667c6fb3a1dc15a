"""Runs a Google Benchmark program of version 1.1 or later."""

from collections.abc import Iterable, Set
from functools import cached_property
from pathlib import Path

from warpgauge.drivers.flags import exact_filters
from warpgauge.drivers.tool import MEASURES_NOTHING, WRITES_ITS_OWN, Found, Tool
from warpgauge.formats.converting import row_of
from warpgauge.formats.google_benchmark import TOOL
from warpgauge.formats.reading import parse_runs

_FILTER = "--benchmark_filter"
# No version refuses seconds without a unit. A first iteration that loads a kernel or a library can
# outlast so short a time, and would then be the only one. Before 1.6.2 nothing warms up.
_SHORT = ("--benchmark_min_time=0.01", "--benchmark_min_warmup_time=0.002")
_SHORT_WITHOUT_WARM_UP = ("--benchmark_min_time=0.1",)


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
        # Of two filters, the later holds.
        for chosen in [[]] if names is None else [[each] for each in self._filters(sorted(names))]:
            ended = self.program.run([*self._short, *self.flags, *chosen, *output])
            # A filter that matches nothing leaves the file empty.
            if document := self.results_in(file, ended):
                (run,) = parse_runs(document, Path(self.command.name))
                self._run_names |= {n: each.run_name for n, each in run.configurations.items()}
                rows = [row_of(each, TOOL) for each in run.configurations.values()]
                found = Found({"tool": TOOL, **run.context}, found.rows + rows)
        return found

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
