"""Times whole gates, splits their time into its parts, and prints a Markdown table.

    PYTHONPATH=build/python:scripts python3 benchmarks/performance/gate_time.py [STEP...]

Run it after scripts/test has built everything. The steps whose names begin with `scripted` need no
GPU: their kernels are pauses of gated_bench, so they show only the gate's own costs.
"""

import argparse
import json
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cause_score import RIGHT
from warpgauge.scorecard.timed_command import Timing, time_command

REFERENCE = "--benchmark_filter=^(vector_add|reduce_sum|saxpy)/"
# The whole suite, and one kernel that is slower in regressed_1.
SUITE = f"--benchmark_filter=-^({'|'.join(name for name in RIGHT if name != 'stray_double')})/"
COMPILED = Path(__file__).parent / "python/compiled.py"
IN_PROCESS = COMPILED.with_stem("compiled_in_process")
PLUGIN = "warpgauge_bindings.pytest_plugin"
# Of the measuring processes, and of the gate. `starting` also gets whatever these leave out of the
# time for which the gate waited for its programs, such as their ending.
OF_PROCESSES = ("inputs", "references", "pages", "checking", "sampling", "host")
OF_GATE = ("tracing", "judging", "causes")
COLUMNS = ("preparing", "starting", *OF_PROCESSES, *OF_GATE, "Python")


@dataclass
class Gate:
    timing: Timing
    configurations: int
    rounds: int
    gpu_bytes: int
    seconds: Counter[str]


def gate(baseline, candidate, own=(), flags=(), variables=None):
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as out:
        arguments = ["gate", str(baseline), str(candidate), f"--out-dir={out}", *own, "--", *flags]
        timing = time_command(arguments, variables)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as reader:
            return reader.submit(read_gate, Path(out), timing).result()


def read_gate(out, timing):
    files = [json.loads(path.read_bytes()) for path in sorted(out.glob("*/*.json"))]
    rows = [row for each in files for row in each["benchmarks"]]
    seconds = Counter(files[-1]["context"].get("gate_seconds", {}))
    seconds["Python"] = timing.seconds - seconds.total()
    cards = len(files) / 2
    for each in files:
        phases = each["context"].get("phase_seconds", {})
        seconds.update({name: phases.get(name, 0) / cards for name in OF_PROCESSES})
    seconds["starting"] = seconds["measuring"] - sum(seconds[name] for name in OF_PROCESSES)
    return Gate(
        timing,
        len({row["run_name"] for row in rows}),
        files[-1]["context"]["processes"],
        max(row.get("device_memory_bytes", 0) for row in rows),
        seconds,
    )


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def show(title, found):
    timing = found.timing
    parts = (f"{found.seconds[name]:.2f}" for name in COLUMNS)
    memory = (f"{each / 2**20:.0f}" for each in (timing.peak_bytes, found.gpu_bytes))
    counts = found.configurations, found.rounds, timing.exit_code
    print_row(title, *counts, f"**{timing.seconds:.2f}**", *parts, *memory)


def reference(args):
    """Between builds that differ harmlessly."""
    edits = [args.build / f"scorecard/edit_{number}" for number in range(1, 9)]
    gates = [gate(edits[i % 8], edits[(i + 3) % 8], flags=[REFERENCE]) for i in range(args.repeats)]
    gates.sort(key=lambda each: each.timing.seconds)
    each_one = ", ".join(f"{each.timing.seconds:.1f}" for each in gates)
    show(f"the reference sweep, the median of {each_one}", gates[len(gates) // 2])


def regressed(args, title, *own):
    show(title, gate(*(args.build / f"regressed_{side}" for side in (0, 1)), own, [SUITE]))


def suite(args):
    regressed(args, "the suite with one slower kernel, `--no-counters`", "--no-counters")


def changed(args):
    regressed(args, "`--changed-only --no-counters`", "--changed-only", "--no-counters")


def counters(args):
    regressed(args, "`--changed-only`, with counters", "--changed-only")


def sizes(args):
    program = args.build / "warpgauge_bench"
    for workloads in (10, 100):
        lengths = ",".join(str(2**20 + 4096 * each) for each in range(workloads))
        blocks = ",".join(str(128 + 64 * each) for each in range(13))
        flags = ["--benchmark_filter=^saxpy/", f"--axis=n={lengths}", f"--axis=block={blocks}"]
        show("`saxpy`", gate(program, program, flags=[*flags, "--no-heuristic"]))


def harmless_compiled(args, kind, *words):
    """Each gate has empty caches, as on a new CI runner."""
    command = shlex.join([sys.executable, *map(str, words)])
    for _ in range(args.repeats):
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as cache:
            caches = {
                f"{name}_CACHE_DIR": f"{cache}/{name}" for name in ("TORCHINDUCTOR", "TRITON")
            }
            found = gate(command, f"EDITED=1 {command}", ["--no-counters"], variables=caches)
        show(f"`torch.compile`, {kind}", found)


def compiled(args):
    harmless_compiled(args, "a script", COMPILED)


def compiled_in_process(args):
    harmless_compiled(args, "`do_bench`", IN_PROCESS)
    harmless_compiled(args, "pytest", "-m", "pytest", "-p", PLUGIN, IN_PROCESS)


def scripted(args, workloads, sizes, takes_ms, own=()):
    blocks = [64 * (each + 1) for each in range(sizes)]
    names = [f"k{each}" for each in range(workloads)]
    script = {
        "log": "/dev/null",
        "cards": ["GPU"] * 8,
        "benchmarks": {name: {"blocks": blocks, "fingerprint": None} for name in names},
        "steps": {f"{name}/{block}": {"takes_ms": takes_ms} for name in names for block in blocks},
    }
    program = args.build / "tests/gated_bench"
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as locks:
        variables = {"GATED_SCRIPT": json.dumps(script), "WARPGAUGE_LOCK_DIR": locks}
        return gate(program, program, own, variables=variables)


def scripted_sizes(args):
    for workloads in (13, 130):
        show("scripted, no pauses", scripted(args, workloads, 10, 0))


def scripted_cards(args):
    """As many workloads as the real suite has, each like its average one on an H100."""
    for cards in (1, 8):
        own = [f"--devices={','.join(map(str, range(cards)))}"]
        show(f"scripted, {cards} of 8 cards", scripted(args, 16, 8, 25, own))


STEPS = (reference, suite, changed, counters, sizes, compiled, compiled_in_process)
STEPS += (scripted_sizes, scripted_cards)


def main():
    steps = {each.__name__: each for each in STEPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"some of {', '.join(steps)}")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument(
        "--repeats", type=int, default=5, help="of the reference and compiled gates"
    )
    args = parser.parse_args()
    chosen = [steps.get(name) or parser.error(f"no step {name}") for name in args.steps or steps]
    titles = ["gate", "configurations", "rounds", "exit code", "seconds", *COLUMNS]
    titles += ["host MiB", "GPU MiB"]
    print_row(*titles)
    print_row(*["---"] * len(titles))
    for step in chosen:
        step(args)


if __name__ == "__main__":
    main()
