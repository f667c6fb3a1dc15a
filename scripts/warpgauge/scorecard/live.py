"""Runs real gates as whole commands, and keeps their verdicts and times."""

import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_json
from warpgauge.gate.flags import BinaryFlags
from warpgauge.results.reading import read_document
from warpgauge.scorecard.scenarios import REFERENCE_FILTER, Scenario, Trial, binary_path
from warpgauge.scorecard.timed_command import time_command

_UNCHANGED = (Scenario(0), Scenario(0, 0.5))
_SLOWED = (Scenario(2), Scenario(10), Scenario(1, 0.5))


def run_live_gates(
    binaries: Path, directory: Path, unchanged: int, slowed: int, flags: BinaryFlags
) -> None:
    """Adds to the gates already in `directory`, saving after each. Scenarios take turns."""
    scenarios = [_UNCHANGED[i % len(_UNCHANGED)] for i in range(unchanged)]
    scenarios += [_SLOWED[i % len(_SLOWED)] for i in range(slowed)]
    trials = load_live_gates(directory)
    for scenario in scenarios:
        trial = _run_gate(binaries, scenario, flags)
        trials.append(trial)
        write_json(directory / "live.json", {"gates": list(map(asdict, trials))}, indent=None)
        print(
            f"gate with {scenario.extra_percent}% more work: exit {trial.exit_code} "
            f"in {trial.seconds:.2f} s",
            file=sys.stderr,
        )


def load_live_gates(directory: Path) -> list[Trial]:
    path = directory / "live.json"
    if not path.exists():
        return []
    try:
        return [
            Trial(
                Scenario(**gate["scenario"]),
                int(gate["exit_code"]),
                float(gate["seconds"]),
                [(name, float(time_us), verdict) for name, time_us, verdict in gate["verdicts"]],
            )
            for gate in read_document(path)["gates"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise WarpgaugeError(f"{path}: not a record of live gates: {error!r}") from error


def _run_gate(binaries: Path, scenario: Scenario, flags: BinaryFlags) -> Trial:
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
        verdict_file = Path(directory, "verdicts.json")
        arguments = ["gate", "--out-dir", directory, "--json", str(verdict_file)]
        arguments += [str(binary_path(binaries.absolute(), n)) for n in (0, scenario.extra_percent)]
        if scenario.threshold_percent is not None:
            arguments += ["--threshold", f"{scenario.threshold_percent}%"]
        arguments += ["--", *flags.common, *([] if scenario.extra_percent else [REFERENCE_FILTER])]
        timing = time_command(arguments)
        verdicts = [
            (each["name"], each["baseline_us"], each["verdict"])
            for each in read_document(verdict_file)["verdicts"]
            if each["baseline_us"] is not None
        ]
    return Trial(scenario, timing.exit_code, timing.seconds, verdicts)
