"""Turns symbols into names that are readable, and equal in two builds of the same source."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import zip_longest

from pydemumble import demangle

# With -rdc, a static symbol gets the length and the text of a per-file hash in front.
_STATIC_PREFIX = re.compile(r"__nv_static_(\d+)_")
_PER_FILE_NAMESPACE = re.compile(r"\b_INTERNAL_\w+::")
# CUB and Thrust put their version and the build's architectures into an inline namespace.
_VERSION_NAMESPACE = re.compile(r"\b(?:(?:CUB|THRUST)_\d+_\w+|_V_\d+_SM_\w+)::")
# ptxas copies a callee into its caller's section, as $caller$callee.
_COPIED_CALLEE = re.compile(r"^\$[^$]+\$(?=\D)")
# 'lambda0'(int), $_0, and the last argument of nvcc's tag for an extended lambda.
_ORDINAL = re.compile(r"'(?:lambda|unnamed)\d*'|\$_\d+")
_LAMBDA_TAG, _TAG_NUMBER = "__nv_dl_", re.compile(r"\b\d+u(?=>)")
_UNNAMED_NAMESPACE = "(anonymous namespace)::"
_OWN_NAMESPACES = ("warpgauge::detail::", "warpgauge::python::")
_PUNCTUATION = re.compile(r"\(anonymous namespace\)|[<(>)]|, ")
_LONG_NAME, _LONG_ARGUMENT = 100, 40  # In characters.


@cache
def readable(symbol: str) -> str:
    symbol = _COPIED_CALLEE.sub("", symbol)
    if prefix := _STATIC_PREFIX.match(symbol):
        symbol = symbol[prefix.end() + int(prefix[1]) + 1 :]
    name: str = (symbol.startswith("_Z") and demangle(symbol)) or symbol
    return _VERSION_NAMESPACE.sub("", _PER_FILE_NAMESPACE.sub("", name))


def split_parameters(name: str) -> tuple[str, str]:
    """`f<int>(int*)` gives `f<int>` and `(int*)`. An extern "C" name has no parameters."""
    depth = 0
    if name.endswith(")"):
        for position in reversed(range(len(name))):
            depth += (name[position] == ")") - (name[position] == "(")
            if depth == 0:
                return name[:position], name[position:]
    return name, ""


def without_ordinals(name: str) -> str:
    """Lambdas and unnamed types are numbered, so adding one renames those after it."""
    return _ORDINAL.sub("#", _TAG_NUMBER.sub("#", name) if _LAMBDA_TAG in name else name)


@cache
def template_of(name: str) -> str:
    """`void a::f<int>(int*)` gives `a::f`."""
    outline = _take_apart(split_parameters(name)[0].replace(_UNNAMED_NAMESPACE, ""))[0]
    return "".join(outline).replace("<>", "").replace("()", "").rpartition(" ")[2]


def is_warpgauges_own(name: str) -> bool:
    return "warpgauge::" in name and template_of(name).startswith(_OWN_NAMESPACES)


def shortened(names: Collection[str]) -> dict[str, str]:
    """Long names, with `…` for the arguments that do not tell one of `names` from another."""
    short = _to_what_differs({*names})
    return {name: name if len(name) <= _LONG_NAME else short[name] for name in names}


def _to_what_differs(texts: set[str]) -> dict[str, str]:
    by_outline: dict[tuple[str, ...], dict[str, list[list[str]]]] = defaultdict(dict)
    for text in texts:
        outline, lists = _take_apart(text)
        by_outline[outline][text] = lists
    result: dict[str, str] = {}
    for outline, members in by_outline.items():
        result |= dict.fromkeys(members, outline[0])
        for index, following in enumerate(outline[1:]):
            rows = [lists[index] for lists in members.values()]
            columns = [_column({*each}) for each in zip_longest(*rows, fillvalue="")]
            for text, row in zip(members, rows, strict=True):
                kept = (column[each] for column, each in zip(columns, row, strict=False))
                result[text] += re.sub("…(, …)+", "…", ", ".join(kept)) + following
    return result


def _column(arguments: set[str]) -> dict[str, str]:
    if len(arguments) == 1:
        return {each: each and "…" for each in arguments}
    short = _to_what_differs(arguments)
    return {each: each if len(each) <= _LONG_ARGUMENT else short[each] for each in arguments}


def _take_apart(text: str) -> tuple[tuple[str, ...], list[list[str]]]:
    """`f<a, b>(c)` gives the outline `f<`, `>(`, `)`, and the lists `a`, `b` and `c`."""
    outline, lists, depth, start = [], list[list[str]](), 0, 0
    for found in _PUNCTUATION.finditer(text):
        mark = found[0]
        if mark in "<(" and (depth := depth + 1) == 1:
            outline.append(text[start : found.end()])
            lists.append([])
            start = found.end()
        elif mark in ">)" and (depth := depth - 1) == 0:
            lists[-1].append(text[start : found.start()])
            start = found.start()
        elif mark == ", " and depth == 1:
            lists[-1].append(text[start : found.start()])
            start = found.end()
        if depth < 0:
            break
    return ((text,), []) if depth else ((*outline, text[start:]), lists)
