"""Makes one side of a gate of several lanes, each of which has a card and a part of the suite."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import partial
from pathlib import Path

from warpgauge.drivers.driver import Again, Driver, Drivers, Output, at_once
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.own import read_ours
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration

# A lane that has only plain benchmarks, or none, does not state these, and its file needs them.
_OF_ALL_LANES = ("gpu_name", "timing_method", "binary_hash")


def spread(lanes: Sequence[Drivers], cards: Sequence[int]) -> Drivers:
    """The lanes have agreed on their parts, so both sides of a workload run on one card."""
    if len(lanes) == 1:
        return lanes[0]
    old = Spread([each.baseline for each in lanes], cards)
    new = Spread([each.candidate for each in lanes], cards)

    def annotate(comparison: Comparison) -> None:
        for each in lanes:
            each.annotate(comparison)
        for texts in (comparison.notes, comparison.problems, comparison.caveats):
            texts[:] = dict.fromkeys(texts)

    def again(chosen: Sequence[Configuration]) -> Again:
        lane = (old.lane_of | new.lane_of)[chosen[0].name]
        its_again = lanes[lane].again
        assert its_again
        return its_again(chosen)

    return Drivers(old, new, annotate, again)


class Spread:
    def __init__(self, lanes: Sequence[Driver], cards: Sequence[int]) -> None:
        self.command = lanes[0].command
        self.lane_of: dict[str, int] = {}
        self._lanes, self._cards = lanes, cards
        self._stated: dict[str, object] = {}

    def measure(self, names: Set[str] | None) -> list[Output]:
        outputs = self._on_each(names, lambda lane, its_names: lane.measure(its_names))
        if names is None:
            self._require_like_cards(outputs)
            for context in (each.document["context"] for each in outputs):
                self._stated |= {key: context[key] for key in _OF_ALL_LANES if key in context}
        return list(map(self._as_file_of_its_own, outputs))

    def trace(self, names: Set[str] | None) -> list[Output]:
        return self._on_each(names, lambda lane, its_names: lane.trace(its_names))

    @property
    def can_trace(self) -> bool:
        return self._lanes[0].can_trace

    @property
    def code_files(self) -> list[Path]:
        return list(dict.fromkeys(file for lane in self._lanes for file in lane.code_files))

    def profiling_command(self, names: Set[str]) -> list[str]:
        return self._lanes[self.lane_of[min(names)]].profiling_command(names)

    def leave_out(self, names: Set[str]) -> None:
        at_once({lane: partial(lane.leave_out, names) for lane in self._lanes})

    def stop(self) -> None:
        at_once({lane: lane.stop for lane in self._lanes})

    def _on_each(
        self, names: Set[str] | None, step: Callable[[Driver, Set[str] | None], list[Output]]
    ) -> list[Output]:
        found: dict[int, list[Output]] = {}
        errors: dict[int, WarpgaugeError] = {}

        def on_lane(at: int) -> None:
            own = None if names is None else {n for n in names if self.lane_of.get(n) == at}
            try:
                found[at] = [] if own == set() else step(self._lanes[at], own)
            except WarpgaugeError as error:  # The others stay usable, as one card's would.
                errors[at] = error

        at_once({lane: partial(on_lane, at) for at, lane in enumerate(self._lanes)})
        for at, error in sorted(errors.items()):
            raise WarpgaugeError(f"on device {self._cards[at]}: {error}", error.exit_code)
        outputs = [each._replace(lane=at) for at in sorted(found) for each in found[at]]
        self.lane_of |= {name: each.lane for each in outputs for name in each.run.configurations}
        return outputs

    def _as_file_of_its_own(self, output: Output) -> Output:
        context, run = output.document["context"], output.run
        if absent := {key: value for key, value in self._stated.items() if key not in context}:
            context |= absent
            run = read_ours(output.document, run.path)
        if run.shard and run.shard.total > 1:
            return output._replace(run=run)
        name = f"{Path(output.file_name).stem}-gpu{self._cards[output.lane]}.json"
        return output._replace(run=run, file_name=name)

    def _require_like_cards(self, outputs: Iterable[Output]) -> None:
        runs = {self._cards[each.lane]: each.run for each in outputs if each.run.card}
        if len({run.gpu_name for run in runs.values()}) > 1:
            models = ", ".join(f"{card} is {run.gpu_name}" for card, run in runs.items())
            raise WarpgaugeError(f"--devices needs cards of one model, and device {models}")
        if len({run.card for run in runs.values()}) < len(runs):
            raise WarpgaugeError(f"{self.command.name} ran on one card for several --devices")
