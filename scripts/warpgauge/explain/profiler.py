"""Reads hardware counters through Nsight Compute's `ncu`."""

import csv
import math
import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.model import Samples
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
    *("--print-metric-instances", "details", "--force-overwrite"),
)
# These have a value for each address: `12 (0x7f00: 4; 0x7f10: 8)`.
_ENTRY, _EXECUTED = "launch__function_pcs", "inst_executed"
_STALLS, _STALL = "group:smsp__pcsamp_warp_stall_reasons", "smsp__pcsamp_warps_issue_stalled_"
_INSTANCE = re.compile(r"(0x[0-9a-f]+|\d+): ([\d,]+)")


class Profiled(NamedTuple):
    counters: Counters
    samples: Samples


# By run name and kernel symbol.
Profile = dict[tuple[str, str], Profiled]


def profile(
    command: list[str],
    run_names: Collection[str],
    report: Path,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Profile:
    """Raises WarpgaugeError with the end of a sentence, which says how to get counters.

    `report` lies in a scratch folder, and ends in .ncu-rep.
    """
    if not (found := installations("ncu")):
        raise WarpgaugeError("install Nsight Compute, and put its ncu on PATH")
    metrics = [*METRICS, _ENTRY, _EXECUTED, _STALLS]
    while metrics:
        lines = _run(found[0], metrics, command, report, cwd, environment or {})
        if counters := read_profile(lines, run_names):
            return counters
        errors = [line for line in lines if line.startswith("==ERROR==")]
        # ncu may print n/a for a metric that the GPU lacks, or refuse the whole run and name it.
        named = set(re.findall(r"\w+", " ".join(errors)))
        others = [m for m in metrics if m.removeprefix("group:").partition(".")[0] not in named]
        metrics = others if others != metrics else []
    complaint = errors[0] if errors else "no kernel was seen"
    if "ERR_NVGPUCTRPERM" in complaint:
        raise WarpgaugeError(
            "have an administrator allow this user to read them (ERR_NVGPUCTRPERM)"
        )
    raise WarpgaugeError(f"ncu must work on this GPU ({complaint.removeprefix('==ERROR== ')})")


def _run(
    ncu: Path,
    metrics: Sequence[str],
    command: list[str],
    report: Path,
    cwd: Path | None,
    environment: Mapping[str, str],
) -> list[str]:
    log = report.with_suffix(".csv")
    log.write_text("")
    outputs = "--export", str(report), "--log-file", str(log)
    try:
        subprocess.run(
            [ncu, *_NCU_FLAGS, "--metrics", ",".join(metrics), *outputs, *command],
            cwd=cwd,
            # Even in CSV, ncu writes numbers as the locale does: 1.234,5 in German.
            env={**os.environ, **environment, "LC_ALL": "C"},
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
    csv.field_size_limit(sys.maxsize)
    longest: dict[tuple[str, str], Mapping[str, str]] = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        ranges = "".join(str(cell) for title, cell in row.items() if "Push/Pop" in str(title))
        # The row of units has no numbers.
        for name in run_names if _numbers(row) else ():
            if f":{name}:" in ranges:
                key = name, row["Kernel Name"]
                launches = longest.get(key, row), row
                longest[key] = max(launches, key=lambda each: _numbers(each).get(DURATION, 0))
    return {key: Profiled(_numbers(row), _samples(row)) for key, row in longest.items()}


def _numbers(row: Mapping[str, str | None]) -> Counters:
    numbers = {}
    for metric in METRICS:
        with suppress(ValueError):
            numbers[metric] = float((row.get(metric) or "").partition(" ")[0].replace(",", ""))
    return {metric: number for metric, number in numbers.items() if math.isfinite(number)}


def _samples(row: Mapping[str, str | None]) -> Samples:
    entry = next((address for _, address in _instances(row.get(_ENTRY))), None)
    if entry is None:
        return Samples({}, {}, 0)

    def by_offset(metric: str) -> dict[int, int]:
        return {address - entry: count for address, count in _instances(row.get(metric)) if count}

    stalls = {m.removeprefix(_STALL): by_offset(m) for m in row if str(m).startswith(_STALL)}
    return Samples(by_offset(_EXECUTED), stalls, _numbers(row).get(DURATION, 0))


def _instances(cell: str | None) -> Iterator[tuple[int, int]]:
    for key, value in _INSTANCE.findall(cell or ""):
        yield int(key, 0), int(value.replace(",", ""))
