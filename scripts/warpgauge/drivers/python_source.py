"""Tells a Python program's kind from its source, and from the project's modules that it imports."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from warpgauge.drivers.kind import Kind

_MOST_MODULES = 300
# The first of these that it uses decides.
_USES = {
    "warpgauge.main": Kind.WARPGAUGE,
    "cuda.bench.run_all_benchmarks": Kind.NVBENCH,
    "google_benchmark.main": Kind.GBENCH,
    "warpgauge.do_bench()": Kind.DO_BENCH,
}
# A script that has both takes a benchmark's flags and writes its file by itself.
_INTERFACE = ("--out-dir", "warpgauge_schema")


def kind_of_source(source: bytes, folders: Sequence[Path]) -> Kind:
    """`folders` are where its imports are looked for. Installed packages are not read."""
    sources = [(source, folders[0])]
    seen: set[Path] = set()
    used: set[str] = set()
    for index, (text, folder) in enumerate(sources):
        nodes = list(_nodes(text, is_main=index == 0))
        used |= set(_uses(nodes))
        used |= {each for each in _INTERFACE if each.encode() in text}
        for file in _imported(nodes, folder, folders):
            if file not in seen and len(seen) < _MOST_MODULES:
                seen.add(file)
                with suppress(OSError):
                    sources.append((file.read_bytes(), file.parent))
    found = (kind for name, kind in _USES.items() if name in used)
    return Kind.WARPGAUGE if used.issuperset(_INTERFACE) else next(found, Kind.COMMAND)


def find_module(name: str, folders: Sequence[Path], in_package: str = "__init__.py") -> Path | None:
    stems = [folder.joinpath(*name.split(".")) for folder in folders]
    files = (file for stem in stems for file in (Path(f"{stem}.py"), stem / in_package))
    return next((file for file in files if file.is_file()), None)


def _nodes(source: bytes, is_main: bool) -> Iterator[ast.AST]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        statements = list(_parsed_by_line(source))
    for statement in statements:
        runs_as_main = isinstance(statement, ast.If) and "__main__" in ast.dump(statement.test)
        if is_main or not runs_as_main:
            yield from ast.walk(statement)


def _parsed_by_line(source: bytes) -> Iterator[ast.stmt]:
    """For a script with a mistake in it, or in a newer Python than this."""
    for line in source.splitlines():
        with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield from ast.parse(line.strip()).body


def _uses(nodes: list[ast.AST]) -> Iterator[str]:
    """The full names of the imported things that it mentions, and again with () if it calls one."""
    meanings: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            meanings |= {each.asname: each.name for each in node.names if each.asname}
        elif isinstance(node, ast.ImportFrom):
            meanings |= {n.asname or n.name: f"{node.module}.{n.name}" for n in node.names}
    unqualified = [meanings["*"].removesuffix("*")] if "*" in meanings else []

    def full_names(node: ast.AST) -> list[str]:
        if isinstance(node, ast.Attribute):
            return [f"{each}.{node.attr}" for each in full_names(node.value)]
        if isinstance(node, ast.Name):
            return [meanings.get(node.id, node.id), *(each + node.id for each in unqualified)]
        return [f"{each}()" for each in full_names(node.func)] if isinstance(node, ast.Call) else []

    return (name for node in nodes for name in full_names(node))


def _imported(nodes: list[ast.AST], folder: Path, folders: Sequence[Path]) -> Iterator[Path]:
    for node in nodes:
        names, places = [], folders
        if isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            names = [module, *(f"{module}.{each.name}" for each in node.names)]
            places = [folder.joinpath(*[".."] * (node.level - 1))] if node.level else folders
        for name in names:
            if not name.startswith("warpgauge") and (file := find_module(name, places)):
                yield file.resolve()
