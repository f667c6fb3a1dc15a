"""The flags that a gate hands to a benchmark binary."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from warpgauge.errors import WarpgaugeError
from warpgauge.model.configuration import Configuration, Status, Workload

# libstdc++ refuses a pattern of more than 100,000 states, and recurses over alternatives.
MAX_FILTER_CHARACTERS = 8_000
# Exactly the POSIX extended specials: escaping anything else is an error in std::regex.
_SPECIAL = re.compile(r"[.\[\\()*+?{|^$]")
_SELECTING = ("--benchmark_filter", "--shard", "--balance-by")
_REFUSED = {
    "--out-dir": "give the gate's own --out-dir, before --",
    "--benchmark_out": "give the gate's own --out-dir, before --",
    "--processes": "the gate chooses the number of processes; see --budget",
    "--benchmark_repetitions": "the gate chooses the number of processes; see --budget",
    "--benchmark_list_tests": "it measures nothing",
    "--kernels-only": "it measures nothing",
    "--profile": "it takes no timings worth judging",
}


@dataclass(frozen=True)
class BinaryFlags:
    common: tuple[str, ...] = ()
    # These two select configurations, so a look that names its own leaves them out.
    filter: tuple[str, ...] = ()
    shard: tuple[str, ...] = ()
    # It goes with the shard, which only the candidate is asked for.
    balance: tuple[str, ...] = ()
    # What the gate's own --devices chose.
    card: tuple[str, ...] = ()

    @property
    def always(self) -> tuple[str, ...]:
        return (*self.common, *self.card)

    @classmethod
    def parse(cls, forwarded: Sequence[str]) -> "BinaryFlags":
        found: dict[str, list[str]] = {key: [] for key in ("common", *_SELECTING)}
        words = iter(forwarded)
        for word in words:
            flag, equals, value = word.partition("=")
            if flag in _REFUSED:
                raise WarpgaugeError(f"{flag} cannot be passed to the binaries: {_REFUSED[flag]}")
            if flag not in (*_SELECTING, "--devices"):
                found["common"].append(word)
                continue
            value = value if equals else next(words, "")
            if flag == "--devices" and not value.isdigit():
                raise WarpgaugeError(f"--devices {value}: for several cards, give it before --")
            written = [f"{flag}={value}"] if flag == "--benchmark_filter" else [flag, value]
            found.get(flag, found["common"]).extend(written)
        return cls(*map(tuple, found.values()))

    def on_cards(self, cards: Sequence[int]) -> list["BinaryFlags"]:
        """Each card takes a shard of the suite, or of the user's shard."""
        if "--devices" in self.common:
            raise WarpgaugeError("--devices stands both before and after --: give one")
        given = self.shard[-1] if self.shard else "1/1"
        found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", given)
        if not (found and 1 <= int(found[1]) <= int(found[2])):
            raise WarpgaugeError(f"--shard {given}: expected I/N with 1 <= I <= N")
        first, total = (int(found[1]) - 1) * len(cards) + 1, int(found[2]) * len(cards)
        return [
            replace(
                self,
                card=("--devices", str(card)),
                shard=("--shard", f"{number}/{total}") if total > 1 else (),
            )
            for number, card in enumerate(cards, first)
        ]

    def selecting(self, names: Iterable[str] | None) -> list[list[str]]:
        """For each process, its flags beside `always`. None is the user's selection."""
        if names is None:
            return [[*self.filter, *self.shard, *(self.balance if self.shard else ())]]
        return [[f"--benchmark_filter={each}"] for each in exact_filters(names)]


class Selected(NamedTuple):
    """As much of a configuration as it takes to ask for it again."""

    name: str
    run_name: str
    status: Status
    heuristic_only: bool
    # What the configurations have in common that differ only in their block's last axis,
    # which the heuristic varies. See src/sweep/heuristic.hpp.
    curve: tuple[str, str]

    @classmethod
    def of(cls, whole: Configuration) -> "Selected":
        varied = whole.block_axes[-1:]
        others = {axis: value for axis, value in whole.tuning.items() if axis not in varied}
        curve = whole.benchmark, repr(whole.workload | others)
        return cls(whole.name, whole.run_name, whole.status, whole.heuristic_only, curve)


def names_to_select(wanted: Set[str], selection: Collection[Selected]) -> list[str] | None:
    """The run names that bring the wanted configurations, or None if those are all that can run."""
    if all(each.name in wanted or each.status is Status.SKIPPED for each in selection):
        return None
    # A row that only the heuristic adds has no listed name. It comes with its whole curve.
    curves = {each.curve for each in selection if each.heuristic_only and each.name in wanted}
    names = [
        each.run_name
        for each in selection
        if not each.heuristic_only
        and (each.name in wanted or (each.status is not Status.FAILED and each.curve in curves))
    ]
    return list(dict.fromkeys(names))


def filter_for(chosen: Sequence[Configuration]) -> str:
    """One flag that selects these."""
    # A row that only the heuristic adds has no listed name. It comes with its workload.
    workloads = [
        Workload(str(c.details.get("benchmark")), c.workload).name
        for c in chosen
        if c.heuristic_only
    ]
    patterns = exact_filters(dict.fromkeys(c.run_name for c in chosen if not c.heuristic_only))
    patterns += [f"^{literal(name)}/" for name in dict.fromkeys(workloads)]
    return f"--benchmark_filter={'|'.join(patterns)}"


def literal(text: str) -> str:
    """A pattern that matches just this text."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def exact_filters(names: Iterable[str]) -> list[str]:
    """As few short patterns as will do, which between them match each name once and no other."""
    batches: list[list[str]] = []
    room = 0
    for name in names:
        escaped = literal(name)
        if len(escaped) >= room:
            batches.append([])
            room = MAX_FILTER_CHARACTERS
        batches[-1].append(escaped)
        room -= len(escaped) + 1
    return [f"^({'|'.join(batch)})$" for batch in batches]
