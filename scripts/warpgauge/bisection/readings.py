"""Takes from a gate's verdicts what a search needs, and keeps it for one that is interrupted."""

import math
from contextlib import suppress
from pathlib import Path

import msgspec

from warpgauge.bisection.search import Reading
from warpgauge.files import write_atomically
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Judgement, Verdict
from warpgauge.model.origin import EVENT_RESOLUTION_US

# The width of a 90% interval, in standard errors.
_INTERVAL_WIDTH = 3.29

# By subject.
Readings = dict[str, Reading]


def subject_of(finding: Finding) -> str:
    """The same in every gate, even where a workload ships another configuration."""
    if isinstance(finding, CurveFinding):
        return f"{finding.workload} ({finding.kind.value})"
    return finding.name.removesuffix("/manual_time")


def readings_of(comparison: Comparison) -> Readings:
    """Also of rows that do not count in this gate, as a kernel's may not between the ends."""
    return {
        subject_of(each): _reading(each.judgement.deciding)
        for each in comparison.findings
        if each.judgement and each.verdict is not Verdict.FAILED
    }


def _reading(judgement: Judgement) -> Reading:
    if judgement.change is None:
        times_us = judgement.baseline, judgement.candidate
        before_us, after_us = (max(each, EVENT_RESOLUTION_US) for each in times_us)
        change = math.log(after_us / before_us)
    else:
        change = math.log1p(judgement.change)
    width = ((judgement.high or 0) - (judgement.low or 0)) / math.exp(change)
    is_proven = judgement.verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT)
    return Reading(change, width / _INTERVAL_WIDTH, math.log1p(judgement.threshold), is_proven)


class Journal:
    """The readings of an unfinished search, by the pair of versions."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._gates: dict[str, list[Readings]] = {}
        # What cannot be read is measured again.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self._gates = msgspec.json.decode(path.read_bytes(), type=dict[str, list[Readings]])

    def readings(self, pair: str, subject: str) -> list[Reading]:
        return [each[subject] for each in self._gates.get(pair, []) if subject in each]

    def add(self, pair: str, readings: Readings) -> None:
        self._gates.setdefault(pair, []).append(readings)
        write_atomically(self._path, msgspec.json.encode(self._gates))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
