"""Joins each kernel with the functions that it calls, and gives the whole a fingerprint."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgauge.code.cubin import Cubin, Function, Variable
from warpgauge.code.names import readable


@dataclass(frozen=True)
class Part:
    """A kernel's own code, or that of a function which it calls."""

    name: str  # Empty for the kernel's own.
    function: Function
    variables: tuple[Variable, ...]  # Those that its relocations name, in their order.
    calls: tuple[str, ...]  # With those outside the file, such as vprintf.

    def links(self) -> object:
        """What the loader will patch into the code, apart from addresses."""
        return [each[:3] for each in self.function.relocations], self.calls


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
        for part in ordered:
            code = part.function
            content += [part.name, code.code_digest, code.literals, code.banks.digest]
            content += [part.links(), [(each.name, _digest(each.value)) for each in part.variables]]
        fingerprint = _digest(repr(content).encode())
        name = readable(entry.symbol)
        return Kernel(name, self.architecture, ordered, registers, stack_bytes, fingerprint)

    def _part(
        self, name: str, cubin: Cubin, function: Function
    ) -> tuple[Part, list[tuple[Cubin, Function]]]:
        named = [*(each.symbol for each in function.relocations), *function.indirect_callees]
        variables, callees = [], []
        calls = set(map(readable, function.copied_callees))
        for symbol in dict.fromkeys(named):
            home = self._home(cubin, symbol)
            if symbol in home.variables:
                variables.append(home.variables[symbol])
            elif symbol in home.functions:
                # A kernel is launched, not called, and has its own entry in the report.
                if not home.functions[symbol].is_kernel and symbol != function.symbol:
                    callees.append((home, home.functions[symbol]))
                    calls.add(readable(symbol))
            elif symbol in cubin.imported_functions:
                calls.add(readable(symbol))
        return Part(name, function, tuple(variables), tuple(sorted(calls))), callees


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
