"""Runs an NVBench program, of any version since 2022. Before that, --axis could crash."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from warpgauge.drivers.tool import MEASURES_NOTHING, WRITES_ITS_OWN, Found, Tool
from warpgauge.errors import WarpgaugeError
from warpgauge.formats import nvbench
from warpgauge.formats.converting import row_of
from warpgauge.formats.reading import parse_runs

_BENCHMARK, _DEVICE = ("-b", "--benchmark"), ("-d", "--device", "--devices")
# Ten samples and 5 ms on the GPU, however noisy: the gate's rounds see to the noise. A short
# time-out would not do, since one pause for a throttled card could end a run without a sample.
_CRITERION = {"--stopping-criterion": "stdrel", "--min-time": "0.005", "--max-noise": "1000"}
_LIMITS = {"--batch-target-time": "0.005", "--timeout": "2"}
# NVBench refuses these beside another criterion's, so with any of them we give none of ours.
_OF_A_CRITERION = {*_CRITERION, "--max-angle", "--min-r2", "--target-samples"}
_LISTED_BENCHMARK = re.compile(r"^## \[(\d+)\] `(.*)` \(\d+ configurations\)$", re.MULTILINE)
# What `--axis NAME=VALUE` can spell.
_SPELLABLE = re.compile(r"[^\s\[\]:,=]([^\[\]:,=]*[^\s\[\]:,=])?")
_NAMESAKE = re.compile(r" #\d+$")

Words = tuple[str, ...]


@dataclass
class _Flags:
    """A flag applies to the benchmark before it, or else to all."""

    common: list[str] = field(default_factory=list)
    # Each starts with -b and its value.
    sections: list[list[str]] = field(default_factory=list)
    devices: set[str] = field(default_factory=set)

    @classmethod
    def parse(cls, flags: Sequence[str]) -> "_Flags":
        parsed, words = cls(), iter(flags)
        for word in words:
            if word in _DEVICE:
                parsed.devices.add(next(words, ""))
            elif word in _BENCHMARK:
                parsed.sections.append(["-b", next(words, "")])
            else:
                (parsed.sections[-1] if parsed.sections else parsed.common).append(word)
        if len(parsed.devices) > 1 or not all(map(str.isdecimal, parsed.devices)):
            listed = ",".join(sorted(parsed.devices))
            raise WarpgaugeError(f"--devices {listed}: give the number of one card")
        return parsed


class NVBench(Tool):
    refused = (
        dict.fromkeys(("--json", "--jsonbin", "--csv", "--md", "--markdown"), WRITES_ITS_OWN)
        | dict.fromkeys(("--list", "-l", "--profile", "--run-once"), MEASURES_NOTHING)
        | dict.fromkeys(
            ("--lock-gpu-clocks", "--lgc", "--persistence-mode", "--pm"),
            "warpgauge never changes a card's settings",
        )
    )

    @property
    def card_number(self) -> int:
        return int(min(self._given.devices, default=0))

    @property
    def needs_card(self) -> bool:
        return True

    @property
    def asked_for(self) -> dict[str, bool]:
        return {name: name in self._listed for _, name, *_ in self._given.sections}

    def run(self, names: Set[str] | None) -> Found:
        sections = [each for each in self._given.sections if each[1] in self._listed]
        if self.share is not None:
            everything = sections if self._given.sections else self._sections_of_all()
            sections = [each for each in everything if self._listed[each[1]] in self.share]
        if self._given.sections and not sections:
            return Found({}, [])
        chosen = _joined(sections) if names is None else self._choosing(sorted(names))
        file = self.scratch / "results.json"
        own = ["--quiet", "--json", str(file), *self._short]
        ended = self.program.run([*self._common(own), *chosen])
        if not (document := self.results_in(file, ended)):
            raise ended.failure(self.command, "ended before it wrote its results")
        runs = parse_runs(document, Path(self.command.name))
        if not self._selectors:
            for name, words in _selectors(document, sections):
                self._selectors[name].append(words)
        rows = [row_of(c, nvbench.TOOL) for run in runs for c in run.configurations.values()]
        return Found(runs[0].context, rows)

    def units(self) -> set[str]:
        """Its benchmarks. It does not list their states."""
        words = [each[1] for each in self._given.sections] or self._listed
        return {self._listed[word] for word in words if word in self._listed}

    def _sections_of_all(self) -> list[list[str]]:
        numbered = {word: name for word, name in self._listed.items() if word.isdecimal()}
        counts = Counter(numbered.values())
        return [["-b", _called(name, int(word), counts)] for word, name in numbered.items()]

    def once(self, name: str) -> list[str] | None:
        flag = next((each for each in ("--profile", "--run-once") if each in self._offered), None)
        return [*self._common(["--quiet", flag]), *self._choosing([name])] if flag else None

    def selecting(self, names: Iterable[str]) -> list[str]:
        given = _Flags.parse(self.forwarded)
        if self._given.sections != given.sections:
            return self.forwarded  # More benchmarks would only add to the command's own.
        device = [word for each in given.devices for word in ("--devices", each)]
        return [*device, *given.common, *self._choosing(names)]

    def _common(self, own: list[str]) -> list[str]:
        return ["--devices", str(self.card_number), *own, *self._given.common]

    def _choosing(self, names: Iterable[str]) -> list[str]:
        """States that share a name come together, and so keep their numbers."""
        known = (name if name in self._selectors else _NAMESAKE.sub("", name) for name in names)
        return _joined(dict.fromkeys(w for name in known for w in self._selectors.get(name, ())))

    @cached_property
    def _selectors(self) -> dict[str, list[Words]]:
        return defaultdict(list)

    @cached_property
    def _given(self) -> _Flags:
        return _Flags.parse(self.flags)

    @cached_property
    def _offered(self) -> set[str]:
        return self.offered_flags()

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Each benchmark's name, by that and by its number. It would refuse any other word."""
        pairs = _LISTED_BENCHMARK.findall(self.answer(["--list"]))
        return {name: name for _, name in pairs} | dict(pairs)

    @property
    def _short(self) -> list[str]:
        own = _LIMITS | (_CRITERION if _OF_A_CRITERION.isdisjoint(self.flags) else {})
        return _joined(each for each in own.items() if each[0] in self._offered)


def _selectors(document: dict[str, Any], sections: list[list[str]]) -> Iterator[tuple[str, Words]]:
    """Each state's name, and the flags that run it. The benchmarks are those of `sections`."""
    benchmarks = document["benchmarks"] or []
    counts = Counter(each["name"] for each in benchmarks)
    for index, benchmark in enumerate(benchmarks):
        name = benchmark["name"]
        start = sections[index] if sections else ["-b", _called(name, index, counts)]
        axes = nvbench.named_list(benchmark, "axes", "name")
        powers = {each["name"] for each in axes if each.get("flags") == "pow2"}
        for state in nvbench.named_list(benchmark, "states", "name"):
            values = nvbench.named_list(state, "axis_values", "name")
            fixed = [_fixing(each["name"], str(each["value"]), powers) for each in values]
            yield nvbench.state_name(name, state), (*start, *_joined(fixed))


def _called(name: str, index: int, counts: Counter[str]) -> str:
    """A name that starts with a digit would be read as a number."""
    return name if counts[name] == 1 and not name[:1].isdigit() else str(index)


def _fixing(axis: str, value: str, powers: Set[str]) -> list[str]:
    """An axis that cannot be fixed runs whole."""
    if not (_SPELLABLE.fullmatch(axis) and _SPELLABLE.fullmatch(value)):
        return []
    if axis in powers:
        return ["-a", f"{axis}[pow2]={int(value).bit_length() - 1}"]
    return ["-a", f"{axis}={value}"]


def _joined(groups: Iterable[Sequence[str]]) -> list[str]:
    return [word for group in groups for word in group]
