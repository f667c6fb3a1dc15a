"""Runs real gates as whole commands, and keeps their verdicts and times."""

import random
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from warpgauge.drivers.flags import BinaryFlags
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.files import write_json
from warpgauge.formats.loading import load_results
from warpgauge.formats.reading import read_document
from warpgauge.scorecard import scenarios
from warpgauge.scorecard.pool import Subject, load_pool, read_record
from warpgauge.scorecard.scenarios import Scenario, Trial
from warpgauge.scorecard.timed_command import time_command

_SLOWED = (scenarios.TWO_PERCENT, scenarios.ONE_PERCENT, scenarios.STALL)
# The short kernels are the harder case, and the reference sweep gives the time of a gate.
_SUITE_TURNS = ("reference", "short", "short")


def run_live_gates(
    binaries: Path,
    directory: Path,
    harmless: Scenario,
    unchanged: int,
    slowed: int,
    flags: BinaryFlags,
) -> None:
    """Adds to the gates already in `directory`, saving after each. Scenarios take turns."""
    pool = load_pool(directory)
    if slowed and not pool:
        print("no slowed gates: record first, which measures the slowdowns", file=sys.stderr)
    trials = load_live_gates(directory)
    generator = random.Random(len(trials))
    plans: list[tuple[Scenario, str, Subject | None]] = [
        (harmless, _SUITE_TURNS[i % len(_SUITE_TURNS)], None) for i in range(unchanged)
    ]
    for i in range(slowed):
        scenario = _SLOWED[i % len(_SLOWED)]
        if subjects := pool and pool.subjects(scenario):
            chosen = generator.choice(subjects)
            plans.append((scenario, scenarios.suite_of(chosen.configuration.benchmark), chosen))
    for scenario, suite, subject in plans:
        names = generator.sample([scenarios.extra_program(0), *scenarios.HARMLESS_EDITS], 2)
        if subject and subject.program:
            names[1] = subject.program
        kept = directory / "live" / f"{len(trials) + 1:03}"
        sides = [binaries / name for name in names]
        trial = _run_gate(sides, scenario, suite, subject, flags, kept)
        trials.append(trial)
        write_json(directory / "gates.json", {"gates": list(map(asdict, trials))}, indent=None)
        print(
            f"{names[0]} against {names[1]}, {suite} suite: exit {trial.exit_code} "
            f"in {trial.seconds:.2f} s, kept in {kept}",
            file=sys.stderr,
        )


def load_live_gates(directory: Path) -> list[Trial]:
    path = directory / "gates.json"
    return read_record(path, dict[str, list[Trial]]).get("gates", []) if path.exists() else []


def run_races(binaries: Path, directory: Path, runs: int, flags: BinaryFlags) -> None:
    """Each run has the default processes and timer. Adds to the runs already in `directory`."""
    caught = load_race_runs(directory)
    program = (binaries / scenarios.FAULTY).absolute()
    for _ in range(runs):
        caught.append(_catches_race(program, flags))
        write_json(directory / "races.json", {"caught": caught}, indent=None)


def _catches_race(program: Path, flags: BinaryFlags) -> bool:
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
        arguments = [*flags.common, scenarios.filter_for(("racy",)), f"--out-dir={directory}"]
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        if done.returncode not in (ExitCode.PASSED, ExitCode.BROKEN):
            code = ExitCode.NO_GPU if done.returncode == ExitCode.NO_GPU else ExitCode.BROKEN
            raise WarpgaugeError(f"{program} exited with {done.returncode}: {done.stderr}", code)
        (group,) = load_results(Path(directory))
    return any("wrong output" in (each.message or "") for each in group.configurations.values())


def load_race_runs(directory: Path) -> list[bool]:
    """Whether each run caught the race."""
    path = directory / "races.json"
    return read_record(path, dict[str, list[bool]]).get("caught", []) if path.exists() else []


def _run_gate(
    sides: list[Path],
    scenario: Scenario,
    suite: str,
    subject: Subject | None,
    flags: BinaryFlags,
    kept: Path,
) -> Trial:
    """`kept` gets both sides' results and the verdicts, which explain a wrong exit code."""
    name = subject.configuration.name if subject else ""
    verdict_file = kept / "verdicts.json"
    # Some harmless edits have a benchmark that others lack.
    arguments = ["gate", "--allow-missing", "--no-counters", "--out-dir", str(kept)]
    arguments += ["--json", str(verdict_file)]
    arguments += [str(side.absolute()) for side in sides]
    if scenario.threshold_percent is not None:
        arguments += ["--threshold", f"{scenario.threshold_percent}%"]
    arguments += ["--", *flags.common, scenarios.filter_for(scenarios.SUITES[suite])]
    timing = time_command(arguments, {"WARPGAUGE_SLOW_ONLY": name})
    verdicts = {each["name"]: each["verdict"] for each in read_document(verdict_file)["verdicts"]}
    trial = Trial.of(scenario, suite, timing.exit_code, timing.seconds, verdicts)
    if subject:
        trial.subject, trial.slowdown = name, subject.slowdown
    return trial
