"""Adds to two inventories what the kernels' machine code shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.architectures import capability_of
from warpgauge.code.cubin import CONSTANT_BANK
from warpgauge.code.differences import is_substantial
from warpgauge.code.disassembly import CannotDisassemble, disassemble
from warpgauge.code.equivalence import Disassembled
from warpgauge.code.inspection import compare_pair
from warpgauge.code.kernels import Kernel
from warpgauge.code.launched import executed_differences
from warpgauge.code.line_tables import source_lines
from warpgauge.code.locations import where
from warpgauge.code.model import Difference, Direction, Samples
from warpgauge.code.pairing import Pair
from warpgauge.code.places import SourceMap, first_line
from warpgauge.code.stalls import Wait, grown_stalls
from warpgauge.code.wording import HOW_TO_GET_LINES
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.kernels import Launches, pair_kernels
from warpgauge.explain.loaded_code import LoadedCode
from warpgauge.explain.profiler import Profile
from warpgauge.model.inventory import STALLS, CodeDifference, Inventory, Operation
from warpgauge.settings import Settings

# Of each configuration, those whose time grew most are looked at whatever that takes.
_MOST_KERNELS = 6


class Side(NamedTuple):
    inventory: Inventory
    code: LoadedCode
    profile: Profile
    # Gains the cubins that were compared.
    compared: set[Path]


class _Launch(NamedTuple):
    """A kernel's longest launch in one configuration."""

    side: Side
    run_name: str
    operation: Operation
    code: Kernel

    @property
    def samples(self) -> Samples | None:
        """They cover only the kernel's own code, and not functions that were linked to it."""
        profiled = self.side.profile.get((self.run_name, self.code.entry.symbol))
        return profiled.samples if profiled and len(self.code.parts) == 1 else None


def examine(
    names: Iterable[tuple[str, str]], before: Side, after: Side, settings: Settings
) -> list[str]:
    """`names` pairs the sides' configurations. Returns hints."""
    examiner = _Examiner(settings)
    pairs = []
    for old_name, new_name in names:
        kernels = pair_kernels(before.inventory[old_name], after.inventory[new_name])
        for rank, (old, new) in enumerate(_most_grown_first(kernels.compared)):
            has_changed = old.kernel.fingerprint != new.kernel.fingerprint
            if rank < _MOST_KERNELS or has_changed:
                is_needed = rank < _MOST_KERNELS and has_changed
                second = _find(after, new_name, new, is_needed)
                if second and (first := _find(before, old_name, old, is_needed)):
                    pairs.append((first, second))
        for new in [] if kernels.replacement else kernels.added:
            if added := _find(after, new_name, new, is_needed=False):
                examiner.describe(added)
    examiner.compare(pairs)
    changed = (new.code for old, new in pairs if old.code.fingerprint != new.code.fingerprint)
    lacks_lines = any(not each.entry.line_table.sequences for each in changed)
    return [HOW_TO_GET_LINES] * lacks_lines


def _most_grown_first(pairs: list[tuple[Launches, Launches]]) -> list[tuple[Launches, Launches]]:
    return sorted(pairs, key=lambda pair: pair[0].time_us - pair[1].time_us)


def _find(side: Side, name: str, launches: Launches, is_needed: bool) -> _Launch | None:
    code = side.code.of(launches.longest, is_needed)
    return _Launch(side, name, launches.longest, code) if code else None


class _Examiner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def compare(self, pairs: Sequence[tuple[_Launch, _Launch]]) -> None:
        if not pairs:
            return
        architecture = pairs[0][1].code.architecture
        parts = (part.function for pair in pairs for each in pair for part in each.code.parts)
        try:
            listings = disassemble(architecture, parts)
        except CannotDisassemble as error:
            raise WarpgaugeError(f"{architecture} cannot be disassembled ({error})") from None
        # Many configurations launch the same two kernels.
        known: dict[tuple[int, int], Sequence[Difference]] = {}
        for old, new in pairs:
            if (key := (id(old.code), id(new.code))) not in known:
                known[key] = compare_pair(Pair(old.code, new.code), None, listings).differences
            for each in (old, new) if known[key] else ():
                each.side.compared.add(each.code.unit)
            builds = [
                Disassembled(own, listings[own.function.code_digest], capability_of(architecture))
                for own in (old.code.parts[0], new.code.parts[0])
            ]
            seen = self._seen(known[key], builds, old.samples, new.samples)
            self.describe(old)
            self.describe(new, old, self._stored(known[key]), tuple(seen))

    def describe(
        self,
        launch: _Launch,
        compared_with: _Launch | None = None,
        in_code: tuple[CodeDifference, ...] = (),
        seen: tuple[CodeDifference, ...] = (),
    ) -> None:
        entry, traced = launch.code.entry, launch.operation.kernel
        assert traced
        place, partner = first_line(source_lines(entry)), compared_with and compared_with.operation
        constants = (each.variable.name for each in entry.banks.slots if each.bank == CONSTANT_BANK)
        kernel = replace(
            traced,
            where=self._settings.hidden_in(where([place])) if place else None,
            first_constant=next(constants, ""),
            compared_with=partner.kernel.fingerprint if partner and partner.kernel else None,
            differences=in_code,
        )
        inventory = launch.side.inventory
        inventory[launch.run_name] = tuple(
            replace(each, kernel=kernel, differences=seen if each is launch.operation else ())
            if each.kernel == traced
            else each
            for each in inventory[launch.run_name]
        )

    def _seen(
        self,
        in_code: Sequence[Difference],
        builds: Sequence[Disassembled],
        before: Samples | None,
        after: Samples | None,
    ) -> Iterator[CodeDifference]:
        """By the profiler."""
        if not (before and after and before.executed and after.executed):
            return
        yield from self._stored(executed_differences(in_code, builds, (before, after)))
        for each in grown_stalls(SourceMap(builds[:1]), SourceMap(builds[1:]), before, after):
            text = f"share of the stalls {each.old_share:.0%} → {each.new_share:.0%}"
            text += f", waiting for {each.wait.value}" * (each.wait is not Wait.INSTRUCTIONS)
            place = self._settings.hidden_in(where([each.place]))
            yield CodeDifference(STALLS, Direction.WORSE.value, text, True, place)

    def _stored(self, differences: Sequence[Difference]) -> tuple[CodeDifference, ...]:
        return tuple(
            CodeDifference(
                each.kind.value,
                each.direction.value,
                each.text,
                is_substantial(each),
                self._settings.hidden_in(where(each.places[:1])),
            )
            for each in differences
        )
