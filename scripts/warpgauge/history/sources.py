"""What a history keeps of each stored file: when, of which commit and on what it was measured."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.dates import parse_date
from warpgauge.model.environment import LIBRARY_VERSION, Environment, differences
from warpgauge.model.run import Run

# The facts that may explain a step other than the code, by their names in `Run.environment`.
_GPU_FACTS = ("card", "driver", "toolkit", "compiler")
# Where the file names no card, the computer is all that is known of what did the work.
_COMPUTER_FACTS = ("CPUs", "CPU caches", "host")
_LIBRARY_FACTS = (LIBRARY_VERSION, "library build")
MACHINE_FACTS = ("card", *_COMPUTER_FACTS)


@dataclass(eq=False)
class Source:
    """One stored file. The shards of one run share a `position` on their GPU's timeline."""

    path: Path
    date: datetime
    commit: str | None
    environment: Environment
    shard_index: int
    shard_plan: tuple[object, ...]
    # The program that wrote it, as the file names it, and whether that is a Python script.
    executable: str = ""
    is_script: bool = False
    position: int = 0

    @staticmethod
    def of(run: Run) -> "Source":
        commit = str(run.context.get("git_commit") or "unknown")
        shard = (run.context.get("shard") if run.native else None) or {}
        facts = _GPU_FACTS + (() if "card" in run.environment else _COMPUTER_FACTS + _LIBRARY_FACTS)
        return Source(
            run.path,
            date_of(run),
            None if commit == "unknown" else commit,
            {fact: run.environment[fact] for fact in facts if fact in run.environment},
            shard.get("index", 1),
            (commit, str(shard.get("plan")), shard.get("count", 1)),
            str(run.context.get("executable") or ""),
            "interpreter" in run.context,
        )

    @property
    def label(self) -> str:
        """The commit, abbreviated, or else the file."""
        if not self.commit:
            return self.path.name
        revision = self.commit.removesuffix("-dirty")
        return (revision[:8] if len(revision) >= 40 else revision) + self.commit[len(revision) :]

    @property
    def code(self) -> object:
        """Equal for runs that are known to be of the same code."""
        return self.commit if self.commit and not self.commit.endswith("-dirty") else self

    @property
    def machine(self) -> tuple[str | None, ...]:
        """Equal for runs on one card or, where no card is named, on one kind of computer."""
        return tuple(self.environment.get(fact) for fact in MACHINE_FACTS)

    def differences(self, earlier: "Source") -> dict[str, tuple[str, str]]:
        return differences(earlier.environment, self.environment)


def date_of(run: Run) -> datetime:
    date = parse_date(run.context.get("date"))
    if date is None:
        raise WarpgaugeError(
            f"{run.path}: history needs an ISO 8601 context.date, "
            f"and this file's is {run.context.get('date', 'missing')!s:.40}"
        )
    return date


def forget_throwaway_hosts(series: Iterable[Sequence[Source]], sources: Iterable[Source]) -> None:
    """Drops the host names where most runs of a series have a new one, as containers do."""
    longest = max(series, key=len)
    if 2 * len({source.environment.get("host") for source in longest}) > len(longest) + 1:
        for source in sources:
            source.environment.pop("host", None)


def number_runs(sources: list[Source]) -> None:
    """Orders the runs by when their code was first measured, and then by date.

    A shard joins the latest run of its commit and plan, unless that run has it already.
    """
    sources.sort(key=lambda source: source.date)
    latest: dict[object, list[Source]] = {}
    runs_by_code: dict[object, list[list[Source]]] = defaultdict(list)
    for source in sources:
        shards = latest.get(source.shard_plan)
        if not shards or any(each.shard_index == source.shard_index for each in shards):
            shards = latest[source.shard_plan] = []
            runs_by_code[source.code].append(shards)
        shards.append(source)
    for position, shards in enumerate(chain.from_iterable(runs_by_code.values())):
        for source in shards:
            source.position = position
    sources.sort(key=lambda source: source.position)


def described(differences: dict[str, tuple[str, str]]) -> list[str]:
    return [f"{what} {old} → {new}" for what, (old, new) in differences.items()]
