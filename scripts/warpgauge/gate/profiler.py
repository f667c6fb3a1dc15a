"""Reads hardware counters through Nsight Compute's `ncu`."""

import csv
import subprocess
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from warpgauge.causes.counters import DURATION, METRICS, Counters
from warpgauge.code.tools import installations
from warpgauge.errors import WarpgaugeError

_MOST_LAUNCHES = 48
_TIMEOUT_S = 60
_NCU_FLAGS = (
    # By default it would lock the card's clocks.
    *("--clock-control", "none"),
    *("--nvtx", "--nvtx-include", "warpgauge work/", "--launch-count", str(_MOST_LAUNCHES)),
    *("--csv", "--page", "raw", "--print-units", "base", "--print-kernel-base", "mangled"),
    *("--metrics", ",".join(METRICS)),
)

# By run name and kernel symbol.
Profile = dict[tuple[str, str], Counters]


def profile(command: list[str], run_names: Collection[str], cwd: Path | None = None) -> Profile:
    """Raises WarpgaugeError with the end of a sentence, which says how to get counters."""
    if not (found := installations("ncu")):
        raise WarpgaugeError("install Nsight Compute, and put its ncu on PATH")
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
        log = Path(directory, "ncu.csv")
        log.touch()
        try:
            subprocess.run(
                [found[0], *_NCU_FLAGS, "--log-file", log, *command],
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_S,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise WarpgaugeError(f"ncu must start and end within {_TIMEOUT_S} s") from error
        lines = log.read_text(errors="replace").splitlines()
    if counters := read_profile(lines, run_names):
        return counters
    complaint = next((line for line in lines if line.startswith("==ERROR==")), "no kernel was seen")
    if "ERR_NVGPUCTRPERM" in complaint:
        raise WarpgaugeError(
            "have an administrator allow this user to read them (ERR_NVGPUCTRPERM)"
        )
    raise WarpgaugeError(f"ncu must work on this GPU ({complaint.removeprefix('==ERROR== ')})")


def read_profile(lines: Iterable[str], run_names: Collection[str]) -> Profile:
    """Keeps each kernel's longest launch."""
    found: Profile = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        ranges = "".join(str(cell) for title, cell in row.items() if "Push/Pop" in str(title))
        try:
            counters = {metric: float(row[metric].replace(",", "")) for metric in METRICS}
        except (KeyError, AttributeError, ValueError):
            continue  # The row of units, or a GPU that lacks a metric.
        for name in run_names:
            key = name, row["Kernel Name"]
            if f":{name}:" in ranges and counters[DURATION] > found.get(key, {}).get(DURATION, 0):
                found[key] = counters
    return found
