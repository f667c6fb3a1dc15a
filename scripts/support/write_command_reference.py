"""Prints docs/reference/commands.md, from the parsers that give `warpgauge COMMAND --help`.

PYTHONPATH=scripts python3 scripts/support/write_command_reference.py >docs/reference/commands.md
"""

import argparse
import re

from warpgauge.cli import COMMANDS, add_command

_HEAD = """# Commands

This page is generated from `warpgauge COMMAND --help`. A benchmark program has \
[flags of its own](programs.md).
"""


def _spelling(action: argparse.Action) -> str:
    choices = "|".join(map(str, action.choices or ()))
    value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
    return f"{', '.join(action.option_strings)} {value}".strip()


def _row(action: argparse.Action) -> str:
    meaning = re.sub(r"[<*]", r"\\\g<0>", (action.help or "") % vars(action))
    cells = (each.replace("|", r"\|") for each in (f"`{_spelling(action)}`", meaning))
    return f"| {' | '.join(cells)} |"


def page() -> str:
    """A flag that several commands share is explained under the first."""
    lines, explained = [_HEAD], set[str]()
    for name, summary in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        add_command(parser, name)
        rows, shared = [], []
        # argparse lays its own text out differently in each version of Python.
        for action in parser._actions:
            if action.option_strings and (_row(action) in explained or not action.help):
                shared.append(f"`{action.option_strings[0]}`")
            else:
                rows.append(_row(action))
        explained.update(rows)
        lines += [f"## `{name}`", "", f"{summary[0].upper()}{summary[1:]}.", ""]
        lines += ["| argument | meaning |", "|---|---|", *rows, ""]
        lines += [f"As above: {', '.join(shared)}.", ""] if shared else []
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
