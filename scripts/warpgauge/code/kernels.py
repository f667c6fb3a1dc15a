"""Joins each kernel with the functions that it calls, and gives the whole a fingerprint."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgauge.code.cubin import Cubin, Function
from warpgauge.code.names import readable
from warpgauge.code.variables import Variable


@dataclass(frozen=True)
class Part:
    """A kernel's own code, or that of a function which it calls."""

    name: str  # Empty for the kernel's own.
    function: Function
    variables: tuple[Variable, ...]  # Those that its relocations name, in their order.
    calls: tuple[str, ...]  # With those outside the file, such as vprintf.
    links: tuple[object, ...]  # What the loader will patch into the code, apart from addresses.
    pointees: Mapping[str, Variable]  # By symbol, all that its variables lead to through pointers.


@dataclass(frozen=True)
class Kernel:
    name: str
    architecture: str
    parts: tuple[Part, ...]  # Its own first.
    registers: int
    stack_bytes: int
    # Equal fingerprints prove equal kernels. Unequal ones may still only have moved.
    fingerprint: bytes

    @property
    def entry(self) -> Function:
        return self.parts[0].function

    @property
    def unit(self) -> Path:
        """Equal for the kernels of one translation unit and architecture."""
        return self.entry.path


def find_kernels(cubins: Sequence[tuple[str, Cubin]]) -> list[Kernel]:
    """`cubins` has each one's architecture. Exported functions that nothing calls count too."""
    by_architecture = defaultdict(list)
    for architecture, cubin in cubins:
        by_architecture[architecture].append(cubin)
    return [
        kernel
        for architecture, group in by_architecture.items()
        for kernel in _Linker(architecture, group).kernels()
    ]


class _Linker:
    """Follows symbols between the relocatable cubins of one architecture, as nvlink would."""

    def __init__(self, architecture: str, cubins: list[Cubin]) -> None:
        self.architecture = architecture
        self.cubins = cubins
        self.exporters = {name: cubin for cubin in reversed(cubins) for name in cubin.exported}
        self.behind_slots = {
            id(cubin): self._pointees((cubin, slot.variable) for slot in cubin.slots)
            for cubin in cubins
        }

    def kernels(self) -> Iterator[Kernel]:
        everything = [(cubin, each) for cubin in self.cubins for each in cubin.functions.values()]
        # A static library may hold its code twice: before device linking, and after.
        linked = {each.symbol for _, each in everything if each.is_linked}
        kernels = [
            self._kernel(cubin, each)
            for cubin, each in everything
            if each.is_kernel and (each.is_linked or each.symbol not in linked)
        ]
        yield from kernels
        called = {part.function.symbol for kernel in kernels for part in kernel.parts}
        for cubin, each in everything:
            if not (each.is_linked or each.is_local or each.is_kernel or each.symbol in called):
                yield self._kernel(cubin, each)

    def _home(self, cubin: Cubin, symbol: str) -> Cubin:
        defined_here = symbol in cubin.functions or symbol in cubin.variables
        return cubin if defined_here else self.exporters.get(symbol, cubin)

    def _pointees(self, roots: Iterable[tuple[Cubin, Variable]]) -> dict[str, Variable]:
        waiting, found = list(roots), {}
        for cubin, variable in waiting:  # Grows as pointers are followed.
            for *_, symbol in variable.pointers:
                if symbol not in found:
                    home = self._home(cubin, symbol)
                    found[symbol] = home.variables.get(symbol) or Variable(readable(symbol))
                    waiting.append((home, found[symbol]))
        return found

    def _kernel(self, cubin: Cubin, entry: Function) -> Kernel:
        parts: dict[str, Part] = {}
        # Stack of the deepest chain of calls from each function. Recursion counts once.
        stacks: dict[str, int] = {}

        def visit(cubin: Cubin, function: Function) -> int:
            if function.symbol not in stacks:
                stacks[function.symbol] = 0
                name = "" if function is entry else readable(function.symbol)
                parts[function.symbol], callees = self._part(name, cubin, function)
                deepest = max((visit(*each) for each in callees), default=0)
                stacks[function.symbol] = function.stack_bytes + deepest
            return stacks[function.symbol]

        deepest = visit(cubin, entry)
        ordered = tuple(sorted(parts.values(), key=lambda part: part.name))
        registers, stack_bytes = entry.registers, entry.stack_bytes
        if not entry.is_linked:
            registers, stack_bytes = max(part.function.registers for part in ordered), deepest
        content: list[object] = [registers, stack_bytes, entry.shared_bytes, entry.max_threads]
        content.append(entry.launch_terms)
        for part in ordered:
            code = part.function
            content += [part.name, code.code_digest, code.literals, code.banks.digest]
            content += [part.links, *map(_summary, (*part.variables, *part.pointees.values()))]
        fingerprint = _digest(repr(content).encode())
        name = readable(entry.symbol)
        return Kernel(name, self.architecture, ordered, registers, stack_bytes, fingerprint)

    def _part(
        self, name: str, cubin: Cubin, function: Function
    ) -> tuple[Part, list[tuple[Cubin, Function]]]:
        named = [*(each.symbol for each in function.relocations), *function.indirect_callees]
        homes = {symbol: self._home(cubin, symbol) for symbol in named}
        data = {s: (home, home.variables[s]) for s, home in homes.items() if s in home.variables}
        pointees = self.behind_slots[id(cubin)] | self._pointees(data.values())
        if function.calls_through_pointers and not function.is_linked:
            # A table in one file may hold the functions of another.
            homes |= {each: self._home(cubin, each) for each in pointees}
        targets = {symbol: variable.name for symbol, (_, variable) in data.items()}
        callees, calls = [], set(map(readable, function.copied_callees))
        for symbol, home in homes.items():
            callee = home.functions.get(symbol)
            if symbol in home.variables or symbol == function.symbol:
                continue
            if callee or symbol in cubin.imported:
                targets[symbol] = readable(symbol)
            # A kernel is launched, not called, and has its own entry in the report.
            if callee and not callee.is_kernel:
                callees.append((home, callee))
                calls.add(readable(symbol))
            elif not callee and cubin.imported.get(symbol):
                calls.add(readable(symbol))
        patches = ((*each[:3], targets.get(each.symbol)) for each in function.relocations)
        variables, called = tuple(each for _, each in data.values()), tuple(sorted(calls))
        return Part(name, function, variables, called, (*patches, *called), pointees), callees


def _summary(variable: Variable) -> object:
    pointers = [(*each[:3], readable(each.symbol)) for each in variable.pointers]
    return variable.name, variable.space, variable.size, _digest(variable.value), pointers


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
