"""The flags that say how a commit is built, and what is then run."""

import argparse
from pathlib import Path

from warpgauge.builds.recipes import AnyRecipe, CommandRecipe, Recipe
from warpgauge.errors import WarpgaugeError

DEFAULT_BUILD = (
    'cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel "$(nproc)"'
)


def add_build_arguments(parser: argparse.ArgumentParser, needs_binary: bool = True) -> None:
    add = parser.add_argument
    add("--binary", type=Path, required=needs_binary, metavar="PATH", help="what the build leaves")
    add(
        "--build",
        metavar="COMMAND",
        help=f"run by bash in each side's tree (default for a binary: {DEFAULT_BUILD})",
    )


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    add_build_arguments(parser, needs_binary=False)
    parser.add_argument(
        "--command",
        dest="head_command",
        metavar="COMMAND",
        help="in place of --binary: what to run in each side's tree, such as 'python bench.py'",
    )


def recipe_from(args: argparse.Namespace) -> Recipe:
    if args.binary.is_absolute() or ".." in args.binary.parts:
        raise WarpgaugeError(f"--binary {args.binary}: must be a relative path within the tree")
    return Recipe(DEFAULT_BUILD if args.build is None else args.build, args.binary)


def benchmark_recipe_from(args: argparse.Namespace) -> AnyRecipe:
    if (args.binary is None) == (args.head_command is None):
        raise WarpgaugeError("needs either --binary or --command")
    return recipe_from(args) if args.binary else CommandRecipe(args.build or "", args.head_command)
