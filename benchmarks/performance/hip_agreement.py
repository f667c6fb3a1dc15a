"""Compares the build for HIP's NVIDIA platform with the one for CUDA, and prints Markdown tables.

Run it after scripts/test and tests/gpu/hip/on_nvidia.sh have built both.
"""

import argparse
from pathlib import Path

from measure import REFERENCE_SWEEP, SPINS_US, print_table, run

# Buffers do not move within a process on HIP, so only many processes average their places out.
PROCESSES = 20
LONG_US = 30


def spins(builds: dict[str, Path]) -> None:
    lengths = "--axis=us=" + ",".join(map(str, SPINS_US))
    rows = []
    for platform, build in builds.items():
        means = run(build / "warpgauge_spin", lengths, "--no-kernels").rows("mean")
        rows.append([platform, *(f"{row['real_time']:.2f}" for row in means)])
    print_table(["a kernel that spins for", *(f"{length} µs" for length in SPINS_US)], rows)


def sweep(builds: dict[str, Path]) -> None:
    flags = (REFERENCE_SWEEP, f"--processes={PROCESSES}", "--no-kernels")
    runs = [run(build / "warpgauge_bench", *flags) for build in builds.values()]
    cuda, hip = ({row["run_name"]: row["real_time"] for row in r.rows("mean")} for r in runs)
    rows = []
    for label, is_long in ((f"{LONG_US} µs or more", True), ("shorter", False)):
        changes = [hip[name] / us - 1 for name, us in cuda.items() if (us >= LONG_US) == is_long]
        rows.append([label, str(len(changes)), f"{min(changes):+.2%} to {max(changes):+.2%}"])
    print_table(["reference sweep", "configurations", "HIP against CUDA"], rows)
    fits = [
        {(row["run_name"], row["occupancy"], row["heuristic_block"]) for row in r.rows("iteration")}
        for r in runs
    ]
    agreeing = f"{len(fits[0] & fits[1])} of {len(fits[0])}"
    print(f"Occupancy and the heuristic's block agree in {agreeing} configurations.")
    context = runs[1].document["context"]
    print(f"{context['gpu_name']}, HIP {context['toolkit_version']}, {context['compiler']}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    build = parser.parse_args().build
    builds = {"CUDA": build, "HIP": build / "hip-nvidia"}
    spins(builds)
    sweep(builds)


if __name__ == "__main__":
    main()
