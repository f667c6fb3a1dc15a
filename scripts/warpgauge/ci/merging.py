"""Judges the shards of one gate as one, and writes the outputs of a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from warpgauge import outputs
from warpgauge.ci.job_folder import VERDICTS_FILE
from warpgauge.ci.measuring import Outcome, publish_gate
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.explain.causes import explain
from warpgauge.formats.loading import load_sides
from warpgauge.gate.kept_files import SIDES
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Comparison, Options
from warpgauge.model.cause import Cause, Likelihood


class _OwnRow(msgspec.Struct):
    gpu: str | None
    name: str
    causes: list[Cause]


class _OwnVerdict(msgspec.Struct):
    exit_code: int
    summary: str
    problems: list[str]
    verdicts: list[_OwnRow]


@dataclass(frozen=True)
class ShardFolder:
    """What `gate --out-dir DIR --json DIR/verdicts.json` leaves."""

    path: Path

    def results(self, side: str) -> list[Path]:
        return sorted((self.path / side).glob("[!.]*.json"))

    @property
    def files(self) -> list[Path]:
        return [self.path / VERDICTS_FILE, *(each for side in SIDES for each in self.results(side))]

    def verdict(self) -> _OwnVerdict | None:
        path = self.path / VERDICTS_FILE
        try:
            return msgspec.json.decode(path.read_bytes(), type=_OwnVerdict)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise WarpgaugeError(f"{path}: not a verdict file: {error}") from error


def shards_in(directory: Path) -> list[ShardFolder]:
    return [ShardFolder(each) for each in sorted(directory.glob("[!.]*")) if each.is_dir()]


def merge(shards: Sequence[ShardFolder], options: Options, out: Path) -> Outcome:
    for side in SIDES:
        _gather(shards, side, out)
    comparison = explain(compare(*load_sides(*(out / side for side in SIDES)), options))
    _add_own_verdicts(comparison, shards)
    return publish_gate(comparison, options, out)


def _gather(shards: Sequence[ShardFolder], side: str, out: Path) -> None:
    by_name: dict[str, Path] = {}
    for path in (path for shard in shards for path in shard.results(side)):
        if (first := by_name.setdefault(path.name, path)) != path:
            raise WarpgaugeError(
                f"{first} and {path} are not two shards: give each gate its own -- --shard I/N"
            )
    if not by_name:
        raise WarpgaugeError(f"no shard left results of the {side}", ExitCode.BROKEN)
    for name, path in by_name.items():
        outputs.GATE_RESULTS.write(out / side / name, path.read_bytes())


def _add_own_verdicts(comparison: Comparison, shards: Sequence[ShardFolder]) -> None:
    """A gate knows more than its results show.

    It sees faults such as one library on both sides, and finds causes in the programs themselves.
    """
    failed: list[str] = []
    causes: dict[tuple[str | None, str], list[Cause]] = {}
    for shard in shards:
        if (own := shard.verdict()) is None:
            comparison.problems.append(f"{shard.path.name} stopped before it had a verdict.")
            continue
        comparison.problems += [f"In {shard.path.name}: {each}" for each in own.problems]
        causes |= {(each.gpu, each.name): each.causes for each in own.verdicts}
        if own.exit_code:
            failed.append(f"{shard.path.name} did not pass by itself ({own.summary}).")
    for each in comparison.verdicts:
        each.causes = _ranked(causes.get((each.gpu, each.name), []), each.causes)
    if comparison.exit_code is ExitCode.PASSED:
        comparison.problems += failed


def _ranked(own: list[Cause], from_results: list[Cause]) -> list[Cause]:
    """A verdict file keeps the order but not the kind. What results lack came from the programs."""
    known = {each: each for each in from_results}
    ranked = [known.get(each) or replace(each, likelihood=Likelihood.LIKELY_CODE) for each in own]
    return ranked or from_results
