"""Times `warpgauge diff` on two builds of warpgauge_bench, against the target of 3 s.

    PYTHONPATH=scripts python3 benchmarks/performance/diff_time.py [--build build]
    PYTHONPATH=scripts python3 benchmarks/performance/diff_time.py --files OLD NEW

The second build is the first with kernels/textbook.cu recompiled without fused multiply-adds. It
is made in a temporary directory, from the commands of a finished Ninja build. Two cores are used.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_S = 3
CORES, RUNS = 2, 3
PROGRAM, SOURCE = "warpgauge_bench", "textbook.cu"


def second_build(build, directory):
    commands = subprocess.check_output(["ninja", "-t", "commands", PROGRAM], cwd=build, text=True)
    steps = [shlex.split(step) for line in commands.splitlines() for step in line.split("&&")]
    (compiling,) = (step for step in steps if "-c" in step and f"/{SOURCE} " in " ".join(step))
    (linking,) = (step for step in steps if "-o" in step and output_of(step) == PROGRAM)
    changed, program = directory / "changed.o", directory / PROGRAM
    subprocess.run([*writing_to(changed, compiling), "--fmad=false"], cwd=build, check=True)
    # An object that comes first takes the place of the archive's member.
    linker, *arguments = writing_to(program, linking)
    subprocess.run([linker, changed, *arguments], cwd=build, check=True)
    return program


def output_of(step):
    return step[step.index("-o") + 1]


def writing_to(output, step):
    """The command with nothing written into the build directory."""
    places = {"-o": str(output), "-MF": f"{output}.d"}
    words = [places.get(before, word) for before, word in zip(["", *step], step, strict=False)]
    return [word for word in words if "--dependency-file" not in word]


def timed(old, new, *flags):
    """Wall and CPU seconds, the largest process's MiB, and the last line printed."""
    command = [sys.executable, "-m", "warpgauge", "diff", old, new, *flags]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"warpgauge diff exited with {process.returncode}")
    wall_s, cpu_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return wall_s, cpu_s, usage.ru_maxrss / 1024, printed.splitlines()[-1]


def report(title, runs):
    wall_s, cpu_s, mib = (statistics.median(run[column] for run in runs) for column in range(3))
    print(f"{title}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU, {mib:.0f} MiB ({runs[0][3]})")
    return wall_s


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--files", type=Path, nargs=2, help="time these once, with no target")
    args, flags = parser.parse_known_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    if args.files:
        sizes = " and ".join(f"{each.stat().st_size / 1e6:.0f} MB" for each in args.files)
        report(sizes, [timed(*args.files, *flags)])
        return 0
    with tempfile.TemporaryDirectory() as name:
        old, new = args.build / PROGRAM, second_build(args.build, Path(name))
        wall_s = report(
            f"one file changed (target {TARGET_S} s)", [timed(old, new) for _ in range(RUNS)]
        )
        report("every kernel disassembled", [timed(old, new, "--all") for _ in range(RUNS)])
    return int(wall_s > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
