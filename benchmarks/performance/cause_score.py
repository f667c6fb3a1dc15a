"""Gates ten real regressions and scores the causes shown.

    PYTHONPATH=scripts python3 benchmarks/performance/cause_score.py [causes] [diff]

Run it after scripts/test has built everything. Only the step `diff` needs no GPU.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from warpgauge.model.cause import Cause
from warpgauge.scorecard.timed_command import time_command

# Each benchmark of regressions.cu, and what its true cause reads like.
RIGHT = {
    "vector_load": r"narrower global",
    "stray_double": r"fp64",
    "spills": r"spills",
    "bank_conflict": r"bank conflicts",
    "uncoalesced": r"uncoalesced",
    "occupancy": r"^occupancy",
    "added_launch": r"added 1 launch of negate",
    "added_synchronisation": r"added 16 synchronisations",
    "inner_kernel": r"^add_up: time",
    "argument": r"the cause is unknown: the code and the launch are the same",
}
# The kernels whose regression shows in their code.
IN_CODE = {
    "halve": RIGHT["vector_load"],
    "sigmoid": RIGHT["stray_double"],
    "outer_products": RIGHT["spills"],
}
STEPS = ("causes", "diff")


def gate(programs: list[str], out: Path, pattern: str, *flags: str) -> tuple[float, dict[str, Any]]:
    verdicts = out / "verdicts.json"
    arguments = ["gate", *programs, "--out-dir", str(out), "--json", str(verdicts), *flags]
    timing = time_command([*arguments, "--", f"--benchmark_filter={pattern}"])
    return timing.seconds, json.loads(verdicts.read_bytes())


def score_causes(programs: list[str], out: Path) -> None:
    """A cause counts as misleading if it reads like the true cause of another of the ten."""
    seconds, document = gate(programs, out / "causes", f"^({'|'.join(RIGHT)})/")
    right = misleading = 0
    for verdict in document["verdicts"]:
        name = verdict["name"].partition("/")[0]
        causes = [str(Cause(**each)) for each in verdict["causes"]]
        is_flagged = verdict["verdict"] == "regression"
        right += bool(is_flagged and causes and re.search(RIGHT[name], causes[0]))
        others = "|".join(pattern for other, pattern in RIGHT.items() if other != name)
        misleading += any(re.search(others, each) for each in causes)
        print(f"{name}: {verdict['verdict']}, {verdict['change']:+.0%}", *causes, sep="\n    ")
    print(*document["notes"], sep="\n")
    print(f"First cause right: {right} of {len(RIGHT)}. Misleading: {misleading}. {seconds:.1f} s.")


def score_diff(programs: list[str], out: Path) -> None:
    timing = time_command(["diff", *programs, "--json", str(out / "diff.json")])
    # A kernel is listed once for each architecture, and must be right in all.
    firsts: dict[str, list[str]] = {}
    for kernel in json.loads((out / "diff.json").read_bytes())["kernels"]:
        if kernel["status"] != "same":
            name = kernel["name"].removeprefix("(anonymous namespace)::").partition("(")[0]
            first = kernel["differences"][0]["text"]
            firsts.setdefault(name, []).append(first)
            print(f"{name}: {first}")
    right = sum(
        name in firsts and all(re.search(cause, first) for first in firsts[name])
        for name, cause in IN_CODE.items()
    )
    print(f"`diff` alone is right about {right} of {len(IN_CODE)}, in {timing.seconds:.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"some of {', '.join(STEPS)}")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--out-dir", type=Path, default=Path("reports/latest/causes"))
    args = parser.parse_args()
    args.out_dir.mkdir(parents=True, exist_ok=True)
    programs = [str(args.build / f"regressed_{side}") for side in (0, 1)]
    actions = dict(zip(STEPS, (score_causes, score_diff), strict=True))
    for step in args.steps or STEPS:
        actions[step](programs, args.out_dir)


if __name__ == "__main__":
    main()
