"""Results as a whole: those of one file, and those of one GPU model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.origin import Origin

# What results ran on whose files name no GPU. It may have been a CPU.
UNKNOWN_DEVICE = "unknown device"


@dataclass(kw_only=True)
class Run(Origin):
    """One file's results on one GPU."""

    configurations: dict[str, Configuration] = field(default_factory=dict)
    # Sentences about what reading it skipped, renamed or assumed. See `Group.notes`.
    notes: list[str] = field(default_factory=list)

    def release(self) -> None:
        """Lets go of its configurations. As their origin, it keeps all while any one is in use."""
        self.configurations = {}


@dataclass
class Group:
    """The pooled runs of one GPU model. `gpu_name` is None when the files name none."""

    gpu_name: str | None
    runs: list[Run]
    configurations: dict[str, Configuration]

    @classmethod
    def of(cls, run: Run) -> "Group":
        return cls(run.gpu_name, [run], run.configurations)

    @property
    def label(self) -> str:
        return self.gpu_name or UNKNOWN_DEVICE

    @property
    def context(self) -> Mapping[str, Any]:
        """The first run's context."""
        return self.runs[0].context

    @property
    def notes(self) -> list[str]:
        """What reading and pooling skipped, renamed or assumed, as sentences to show the user."""
        notes = list(dict.fromkeys(note for run in self.runs for note in run.notes))
        if mixed := [each for each in self.configurations.values() if each.left_out]:
            first = mixed[0]
            notes.append(
                f"{len(mixed)} configuration(s) were timed in different ways, which cannot be "
                f"pooled. For example, {first.name} keeps {len(first.measurements)} process(es) "
                f"and leaves out {len(first.left_out)}"
                + (f" ({first.timer_fallback})." if first.timer_fallback else ".")
            )
        return notes

    def workloads(self) -> list[Workload]:
        """Every configuration, by benchmark and workload, in file order."""
        found: dict[object, Workload] = {}
        for each in self.configurations.values():
            key = (each.benchmark, frozenset(each.workload.items()))
            if key not in found:
                found[key] = Workload(each.benchmark, each.workload)
            found[key].configurations.append(each)
        return list(found.values())
