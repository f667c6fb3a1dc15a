"""The `warpgauge` command: parses flags, runs a subcommand and turns errors into exit codes."""

import argparse
import importlib
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

from warpgauge import __version__
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.log import guard_standard_streams
from warpgauge.memory import require_room_for_numpy
from warpgauge.text import printable

# Subcommand -> summary. Its module is warpgauge.commands.<name>, with `_` for `-`.
COMMANDS: dict[str, str] = {
    # Judging
    "compare": "judge a candidate's results against a baseline's",
    "gate": "run two programs alternately, and judge them",
    "record": "run one program a few times, and write its result file",
    "bisect": "find the commit, or the command of a list, that made something slower",
    "scorecard": "measure the gate's error rates and speed on this GPU",
    "diff": "compare the machine code of two builds, kernel by kernel, with no GPU",
    # Reporting
    "report": "draw results as an HTML page and PNG plots",
    "history": "find steps and drift in stored results, and draw their trends",
    # Launching
    "wisdom": "write the winners of results as wisdom for the application",
    # Continuous integration
    "ci-measure": "build and measure the working tree, gated against a base commit",
    "ci-diff": "build the working tree and a base commit, and compare their machine code",
    "ci-merge": "judge the shards of one gate as one, and write a job's outputs",
    "ci-comment": "keep a pull request's comment up to date with a run's summaries",
    "ci-append": "add result files to a history branch",
}


def add_command(parser: argparse.ArgumentParser, name: str) -> None:
    module = importlib.import_module(f"warpgauge.commands.{name.replace('-', '_')}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """With `command`, only that one gets its flags, which spares importing the others."""
    parser = argparse.ArgumentParser(
        prog="warpgauge", description="Judge and draw GPU kernel timings.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"warpgauge {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if command in (name, None):
            add_command(subparser, name)
    return parser


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    """A command whose parser sets the default `forwarded` gets the words after `--` in it."""
    parser = build_parser(next((word for word in arguments if word in COMMANDS), ""))
    if "--" in arguments:
        split = arguments.index("--")
        args = parser.parse_args(arguments[:split])
        if "forwarded" not in args:
            parser.error(f"{args.command} takes nothing after --")
        args.forwarded = arguments[split + 1 :]
        return args
    return parser.parse_args(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    """Python exits 1 on any exception. That means a regression here, so none gets out."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    guard_standard_streams()
    try:
        args = parse_arguments(arguments)
        if "prepare" in args:
            args.prepare(args)
        require_room_for_numpy()
        return int(args.run(args))
    except WarpgaugeError as error:
        message, exit_code = str(error), error.exit_code
    except OSError as error:
        message, exit_code = str(error), ExitCode.USAGE
    except KeyboardInterrupt:
        message, exit_code = "interrupted", ExitCode.INTERRUPTED
    except MemoryError:
        message, exit_code = "out of memory; give it more, or fewer results at once", ExitCode.USAGE
    except Exception as error:
        with suppress(Exception):
            traceback.print_exc()
        message, exit_code = f"stopped by an unexpected error: {error!r}", ExitCode.USAGE
    with suppress(WarpgaugeError):  # The disk may be full, or the terminal gone.
        print(f"{' '.join(['warpgauge', *arguments[:1]])}: {printable(message)}", file=sys.stderr)
    return int(exit_code)
