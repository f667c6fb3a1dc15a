"""Reads hardware counters through Nsight Compute's `ncu`."""

import csv
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from warpgauge.code.tools import installations
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.counters import DURATION, METRICS, Counters

_MOST_LAUNCHES = 48
_TIMEOUT_S = 60
_NCU_FLAGS = (
    # By default it would lock the card's clocks.
    *("--clock-control", "none"),
    *("--nvtx", "--nvtx-include", "warpgauge work/", "--launch-count", str(_MOST_LAUNCHES)),
    *("--csv", "--page", "raw", "--print-units", "base", "--print-kernel-base", "mangled"),
)

# By run name and kernel symbol.
Profile = dict[tuple[str, str], Counters]


def profile(command: list[str], run_names: Collection[str], cwd: Path | None = None) -> Profile:
    """Raises WarpgaugeError with the end of a sentence, which says how to get counters."""
    if not (found := installations("ncu")):
        raise WarpgaugeError("install Nsight Compute, and put its ncu on PATH")
    metrics = list(METRICS)
    while metrics:
        lines = _run(found[0], metrics, command, cwd)
        if counters := read_profile(lines, run_names):
            return counters
        errors = [line for line in lines if line.startswith("==ERROR==")]
        # ncu may print n/a for a metric that the GPU lacks, or refuse the whole run and name it.
        named = set(re.findall(r"\w+", " ".join(errors)))
        others = [metric for metric in metrics if metric.partition(".")[0] not in named]
        metrics = others if others != metrics else []
    complaint = errors[0] if errors else "no kernel was seen"
    if "ERR_NVGPUCTRPERM" in complaint:
        raise WarpgaugeError(
            "have an administrator allow this user to read them (ERR_NVGPUCTRPERM)"
        )
    raise WarpgaugeError(f"ncu must work on this GPU ({complaint.removeprefix('==ERROR== ')})")


def _run(ncu: Path, metrics: Sequence[str], command: list[str], cwd: Path | None) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
        log = Path(directory, "ncu.csv")
        log.touch()
        try:
            subprocess.run(
                [ncu, *_NCU_FLAGS, "--metrics", ",".join(metrics), "--log-file", log, *command],
                cwd=cwd,
                # Even in CSV, ncu writes numbers as the locale does: 1.234,5 in German.
                env=os.environ | {"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_S,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise WarpgaugeError(f"ncu must start and end within {_TIMEOUT_S} s") from error
        return log.read_text(errors="replace").splitlines()


def read_profile(lines: Iterable[str], run_names: Collection[str]) -> Profile:
    """Keeps each kernel's longest launch, with those metrics that the GPU has."""
    found: Profile = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        ranges = "".join(str(cell) for title, cell in row.items() if "Push/Pop" in str(title))
        if not (counters := _numbers(row)):
            continue  # The row of units.
        for name in run_names:
            if f":{name}:" in ranges:
                key = name, row["Kernel Name"]
                launches = found.get(key, counters), counters
                found[key] = max(launches, key=lambda each: each.get(DURATION, 0))
    return found


def _numbers(row: Mapping[str, str | None]) -> Counters:
    numbers = {}
    for metric in METRICS:
        with suppress(ValueError):
            numbers[metric] = float((row.get(metric) or "").replace(",", ""))
    return {metric: number for metric, number in numbers.items() if math.isfinite(number)}
