"""Opens the driver that suits a program."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from warpgauge.drivers import injected
from warpgauge.drivers.card import CARD_VARIABLES, LOCK_VARIABLE, open_card
from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import Detected, detect, programs_in
from warpgauge.drivers.devices import Devices, cards_for, kept_to
from warpgauge.drivers.do_bench import DoBenchScript
from warpgauge.drivers.driver import Driver, Drivers
from warpgauge.drivers.flags import BinaryFlags
from warpgauge.drivers.foreign import Foreign, again_for, annotate_sides
from warpgauge.drivers.google_benchmark import GoogleBenchmark
from warpgauge.drivers.harness_pairs import harness_pairs
from warpgauge.drivers.kind import Kind
from warpgauge.drivers.nvbench import NVBench
from warpgauge.drivers.placement import Layouts, Placed
from warpgauge.drivers.program import DEFAULT_TIMEOUT_S
from warpgauge.drivers.pytest_suite import PytestSuite
from warpgauge.drivers.spread import spread
from warpgauge.drivers.tool import Tool
from warpgauge.drivers.tuning import tuned_in
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.judge.findings import Comparison
from warpgauge.settings import Settings
from warpgauge.text import printable

_TOOLS: dict[Kind, type[Tool]] = {
    Kind.NVBENCH: NVBench,
    Kind.GBENCH: GoogleBenchmark,
    Kind.PYTEST: PytestSuite,
    Kind.DO_BENCH: DoBenchScript,
}
_IN_FOLDERS = (Kind.NVBENCH, Kind.GBENCH)
_WITH_OUR_BINDING = (Kind.PYTEST, Kind.DO_BENCH)
# This cache of torch.compile overlooks changes, such as one to the body of a triton_op, and would
# give one side the other's kernels. The caches behind it stay, so equal kernels are tuned once.
_NO_STALE_GRAPHS = {"TORCHINDUCTOR_AUTOGRAD_CACHE": "0"}


@dataclass(frozen=True)
class Driving:
    """What the user says of how programs are run."""

    flags: Sequence[str] = ()
    kind: Kind | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    only_range: str | None = None
    # Those of a gate. Without any, the programs choose.
    devices: Devices = ()

    def kind_of(self, command: Command) -> Kind:
        if not command.is_folder:
            return self.kind or detect(command).kind
        kinds = {each.kind for _, each in programs_in(command).values()}
        kinds &= {self.kind} if self.kind else kinds
        if not kinds.intersection(_IN_FOLDERS):
            raise WarpgaugeError(
                f"{command.name}: a folder must hold NVBench or Google Benchmark programs; "
                "for result files, use warpgauge compare"
            )
        if len(kinds := kinds.intersection(_IN_FOLDERS)) > 1:
            raise WarpgaugeError(f"{command.name} holds both kinds: give --as nvbench or gbench")
        return kinds.pop()

    def announced_kind(self, *commands: Command) -> Kind:
        first, *others = kinds = [self.kind_of(each) for each in commands]
        if set(others) - {first}:
            described = (f"{c.name} is {k.words}" for c, k in zip(commands, kinds, strict=True))
            raise WarpgaugeError(f"{', and '.join(described)}; --as runs both as one kind")
        if self.only_range is not None and first is not Kind.COMMAND:
            raise WarpgaugeError(f"--range needs --as command, and this is {first.words}")
        which = f"each program in {commands[-1].name}" if commands[-1].is_folder else None
        print(
            f"running {printable(which or commands[-1].name)} as {first.words}"
            + " (--as chooses another kind)" * (not self.kind),
            file=sys.stderr,
        )
        return first


@contextmanager
def both_sides(baseline: Command, candidate: Command, driving: Driving) -> Iterator[Drivers]:
    kind = driving.announced_kind(baseline, candidate)
    candidate = candidate.also_hiding(Settings.of_credentials(driving.flags))
    cards = cards_for(driving.devices, candidate)
    with ExitStack() as stack:
        if kind is Kind.WARPGAUGE:
            flags = BinaryFlags.parse(driving.flags)
            by_lane = flags.on_cards(cards) if cards else [flags]
            pairs = harness_pairs(baseline, candidate, by_lane, driving.timeout_s)
            yield spread(stack.enter_context(pairs), cards)
            return
        if kind is Kind.COMMAND and len(cards) > 1:
            raise WarpgaugeError(f"--devices: {kind.words} runs whole, so give it one card")
        settings = baseline.settings | candidate.settings
        sides = [each.also_hiding(settings) for each in (baseline, candidate)]
        by_card = [[kept_to(card, each) for each in sides] for card in cards] or [sides]
        yield spread(_other_lanes(lambda: _Opener(stack, driving, kind), by_card), cards)


def _other_lanes(
    make_opener: "Callable[[], _Opener]", by_card: Sequence[Sequence[Command]]
) -> list[Drivers]:
    """Deals the units of both sides out to the cards, as far as they reach."""
    openers = [make_opener()]
    lanes = [openers[0].pair(*by_card[0])]
    if len(by_card) > 1:
        units = sorted({unit for side in _foreign_sides(lanes[0]) for unit in side.units()})
        for commands in by_card[1 : len(units)]:
            openers.append(make_opener())
            lanes.append(openers[-1].pair(*commands))
        for at, lane in enumerate(lanes if len(lanes) > 1 else ()):
            for side in _foreign_sides(lane):
                side.keep_only(units[at :: len(lanes)])
    return [opener.both_placed(lane) for opener, lane in zip(openers, lanes, strict=True)]


def _foreign_sides(lane: Drivers) -> list[Foreign]:
    return [each for each in (lane.baseline, lane.candidate) if isinstance(each, Foreign)]


@contextmanager
def one_side(command: Command, driving: Driving, kind: Kind) -> Iterator[Driver]:
    """For any kind but our own, whose programs repeat themselves."""
    with ExitStack() as stack:
        opener = _Opener(stack, driving, kind)
        command = opener.prepared(command)
        if kind is Kind.COMMAND:
            traced = injected.traced_command(
                command, driving.flags, driving.timeout_s, driving.only_range
            )
            yield opener.placed(stack.enter_context(traced))
        else:
            yield opener.placed(opener.foreign(command))
        for note in opener.notes():
            print(printable(note), file=sys.stderr)


class _Opener:
    """Owns what the sides share: their scratch folder, and the cards."""

    def __init__(self, stack: ExitStack, driving: Driving, kind: Kind) -> None:
        self._stack, self._driving, self._kind = stack, driving, kind
        self._scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="warpgauge-"))
        self._cards: dict[object, Layouts | None] = {}

    def prepared(self, command: Command) -> Command:
        """We hold the card's lock, for which a benchmark of ours within it would wait for ever."""
        return command.with_environment(**{LOCK_VARIABLE: self._scratch}, **_NO_STALE_GRAPHS)

    def pair(self, baseline: Command, candidate: Command) -> Drivers:
        old, new, driving = self.prepared(baseline), self.prepared(candidate), self._driving
        if self._kind is Kind.COMMAND:
            return self._stack.enter_context(
                injected.traced_commands(
                    old, new, driving.flags, driving.timeout_s, driving.only_range
                )
            )
        if self._kind in _WITH_OUR_BINDING:
            old, new = map(partial(tuned_in, tempfile.mkdtemp(dir=self._scratch)), (old, new))
        sides = self.foreign(old), self.foreign(new)
        return Drivers(*sides, partial(annotate_sides, *sides), partial(again_for, *sides))

    def both_placed(self, drivers: Drivers) -> Drivers:
        def annotate(comparison: Comparison) -> None:
            drivers.annotate(comparison)
            comparison.notes += self.notes()

        return drivers._replace(
            baseline=self.placed(drivers.baseline),
            candidate=self.placed(drivers.candidate),
            annotate=annotate,
        )

    def foreign(self, command: Command) -> Foreign:
        programs = {"": (command, detect(command))}
        if command.is_folder:
            found = programs_in(command).items()
            programs = {f"{path}/": each for path, each in found if each[1].kind is self._kind}
        tools = {prefix: self._tool(*each) for prefix, each in programs.items()}
        layouts = self._layouts(command, _card_number(tools))
        if not layouts and any(each.needs_card for each in tools.values()):
            raise WarpgaugeError(f"{command.name} finds no usable GPU", ExitCode.NO_GPU)
        driver = Foreign(command, tools, layouts.card if layouts else None)
        self._stack.callback(driver.stop)
        return driver

    def placed(self, driver: Driver) -> Driver:
        number = _card_number(driver.tools) if isinstance(driver, Foreign) else 0
        layouts = self._layouts(driver.command, number)
        return Placed(driver, layouts) if layouts else driver

    def notes(self) -> list[str]:
        return [each.note for each in self._cards.values() if each and each.note]

    def _tool(self, command: Command, detected: Detected) -> Tool:
        # What was taken for a plain command may be a launcher, which says nothing of the program.
        known = Detected(self._kind) if detected.kind is Kind.COMMAND else detected
        scratch = Path(tempfile.mkdtemp(dir=self._scratch))
        if self._kind in _WITH_OUR_BINDING:  # See identity.py there.
            command = command.with_environment(WARPGAUGE_FIRST_MODULES=str(scratch / "modules"))
        driving = self._driving
        return _TOOLS[self._kind](command, known, driving.flags, driving.timeout_s, scratch)

    def _layouts(self, command: Command, number: int | None) -> Layouts | None:
        given = {**command.environment, **command.own_settings}
        settings = {k: v for k, v in given.items() if k in CARD_VARIABLES}
        key = number, frozenset(settings.items())
        if number is not None and key not in self._cards:
            card = self._stack.enter_context(open_card(number, settings))
            self._cards[key] = Layouts(card) if card else None
        return self._cards.get(key)


def _card_number(tools: dict[str, Tool]) -> int | None:
    numbers = (each.card_number for each in tools.values())
    return next((each for each in numbers if each is not None), None)
