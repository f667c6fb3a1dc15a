"""Where a gate keeps its results, without destroying any others."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from warpgauge import outputs
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.reading import read_runs

SIDES = ("baseline", "candidate")
_PREVIOUS = "previous"
_FILE_NAME = re.compile(r"(.+?)(?:-shard\d+of(\d+)|-gpu\d+)?\.json")


class KeptFiles:
    def __init__(self, out_dir: Path, gate_id: str, inputs: outputs.Inputs = ()) -> None:
        """Creates the folders now, so that a bad path fails before any GPU time is spent."""
        self._out_dir, self._gate_id = out_dir, gate_id
        # The files' names are not known yet, and other results there would be read as the gate's.
        outputs.claim(
            (
                (path, outputs.GATE_RESULTS)
                for folder in (out_dir, out_dir / _PREVIOUS)
                for side in SIDES
                for path in (folder / side).glob("[!.]*.json")
                if not outputs.VERDICTS.owns(path)
            ),
            inputs,
        )
        for directory in (out_dir / side for side in SIDES):
            try:
                directory.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise WarpgaugeError(f"{directory}: cannot create: {error.strerror}") from error
        self._earlier = {
            path: _version(path) for side in SIDES for path in (out_dir / side).glob("*.json")
        }

    def path(self, side: str, file_name: str) -> Path:
        """Replaces an earlier gate's file, but not that of one which ran at the same time."""
        path = self._out_dir / side / file_name
        if _version(path) == self._earlier.get(path):
            return path
        return path.with_stem(f"{path.stem}-{self._gate_id[:8]}")

    def set_aside_complete(self, file_names: Collection[str]) -> None:
        """Moves an earlier gate's complete files to `previous/`, out of the way of partial ones."""
        for path in filter(_complete, self._superseded_by(file_names)):
            target = self._out_dir / _PREVIOUS / path.relative_to(self._out_dir)
            outputs.GATE_RESULTS.check(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
            del self._earlier[path]

    def remove_superseded(self, file_names: Collection[str]) -> None:
        """Once these are written. A gate on another number of cards has left other names."""
        for path in self._superseded_by(file_names):
            path.unlink()

    def _superseded_by(self, file_names: Collection[str]) -> list[Path]:
        """An earlier gate's files for the same GPU model, but for the other shards of this run."""
        own = set(map(_model_and_shards, file_names))
        models = {model for model, _ in own}
        return [
            path
            for path, version in self._earlier.items()
            for model, shards in [_model_and_shards(path.name)]
            if model in models
            and (path.name in file_names or not shards or (model, shards) not in own)
            if _version(path) == version and outputs.GATE_RESULTS.owns(path)
        ]


def _model_and_shards(file_name: str) -> tuple[str, str | None]:
    found = _FILE_NAME.fullmatch(file_name)
    return (found[1], found[2]) if found else (file_name, None)


def _version(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file is replaced. None if there is no file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _complete(path: Path) -> bool:
    with suppress(WarpgaugeError):
        return all(run.context.get("completed") is not False for run in read_runs(path))
    return False
