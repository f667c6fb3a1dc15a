"""`warpgauge bisect GOOD BAD (--binary PATH | --command COMMAND) [-- flags]`."""

import argparse
from pathlib import Path

from warpgauge import outputs
from warpgauge.bisection.gates import Gates
from warpgauge.bisection.investigation import investigate
from warpgauge.bisection.lines import Commands, Commits, Line
from warpgauge.bisection.readings import Journal
from warpgauge.bisection.result_file import result_document
from warpgauge.bisection.showing import print_result
from warpgauge.builds.cache import BuildCache, claimed, default_folder, digest
from warpgauge.commands.building import add_recipe_arguments, benchmark_recipe_from
from warpgauge.commands.gating import add_effort_arguments, bare_gate_from, driving_from
from warpgauge.commands.judging import add_threshold_arguments
from warpgauge.drivers.command import files_named_in
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.gate.live import signals_as_interrupt
from warpgauge.text import printable

# With other values of these, an interrupted search's readings would answer another question.
_DECIDING = (
    *("ends", "build", "binary", "head_command", "forwarded"),
    *("as", "range", "threshold", "config", "shipped_only"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ends", nargs="+", metavar="GOOD BAD", help="a commit that is fast, and a later one")
    add_recipe_arguments(parser)
    add(
        "--commands",
        action="store_true",
        help="in place of GOOD and BAD stands a list of commands, from the fast to the slow one",
    )
    add("--json", type=Path, metavar="FILE", help="write the result")
    add(
        "--work-dir",
        type=Path,
        metavar="DIR",
        help="where the builds and results are kept (default: in ~/.cache/warpgauge/bisect)",
    )
    add_effort_arguments(parser, can_skip=False)
    add_threshold_arguments(parser)
    add("--all", action="store_true", help="print every row and note")
    parser.epilog = "Flags after -- go to the programs."
    # A benchmark may come and go between the ends, and only a proven slowdown is searched for.
    parser.set_defaults(allow_missing=True, any_gpu=False, fail_on_inconclusive=False)
    parser.set_defaults(forwarded=[], changed_only=False)


def run(args: argparse.Namespace) -> int:
    commands = filter(None, (*args.ends, args.head_command, args.build))
    inputs = [args.binary, args.config, *(p for each in commands for p in files_named_in(each))]
    outputs.clear([(args.json, outputs.BISECTION)], inputs)
    folder = (args.work_dir or default_folder()).absolute()
    line = _line_from(args, folder)
    gates = Gates(bare_gate_from(args), driving_from(args), folder / "gates")
    question = digest(line.versions, *(getattr(args, each) for each in _DECIDING))
    with claimed(folder), signals_as_interrupt():
        try:
            result = investigate(line, gates, Journal(folder / f"unfinished-{question}.json"))
        except KeyboardInterrupt:
            advice = "interrupted; the same command goes on from here"
            raise WarpgaugeError(advice, ExitCode.INTERRUPTED) from None
    if args.json:
        outputs.BISECTION.write_json(args.json, result_document(result))
    print(printable(f"The builds and results stay in {folder} until you remove it."), end="\n\n")
    print_result(result, args.all)
    return result.exit_code


def _line_from(args: argparse.Namespace, folder: Path) -> Line:
    if any(flag.partition("=")[0] == "--shard" for flag in args.forwarded):
        raise WarpgaugeError("--shard differs from commit to commit; give a --benchmark_filter")
    if not args.commands:
        if len(args.ends) != 2:
            raise WarpgaugeError("needs two commits, GOOD and BAD, or --commands")
        return Commits(args.ends[0], args.ends[1], BuildCache(folder, benchmark_recipe_from(args)))
    if len(args.ends) < 2 or args.binary or args.head_command or args.build:
        raise WarpgaugeError("--commands needs two or more, and no --binary, --command or --build")
    return Commands(args.ends)
