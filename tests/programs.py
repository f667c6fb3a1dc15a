"""Runs the built benchmark programs and reads what they write."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("WARPGAUGE_BUILD_DIR", Path(__file__).parents[1] / "build"))


def is_configured_with(text):
    cache = BUILD / "CMakeCache.txt"
    return cache.exists() and text in cache.read_text()


ON_HIP = is_configured_with("WARPGAUGE_PLATFORM:STRING=hip")
cuda_only = pytest.mark.skipif(ON_HIP, reason="only CUDA has it")


def skip_unless_required(reason):
    """For what a machine that tests the GPU must have."""
    if os.environ.get("WARPGAUGE_REQUIRE_GPU") == "1":
        pytest.fail(f"{reason}, and WARPGAUGE_REQUIRE_GPU is set", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def program(name):
    path = BUILD / name
    if not path.exists():
        skip_unless_required(f"{path} is not built: run scripts/test")
    return str(path)


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@dataclass
class Run:
    code: int
    out: str
    err: str
    directory: Path

    @property
    def document(self):
        (path,) = self.directory.glob("*.json")
        return strict_json(path.read_text())

    def rows(self, prefix=""):
        """The processes' rows whose names begin with the prefix."""
        return [
            row
            for row in self.document["benchmarks"]
            if row["run_type"] == "iteration" and row["name"].startswith(prefix)
        ]

    def row(self, name):
        (row,) = self.rows(name + "/manual_time")
        return row


def start(name, directory, *flags, env=None, wrapper=()):
    return subprocess.Popen(
        [*wrapper, program(name), f"--out-dir={directory}", *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
        start_new_session=True,
    )


def finish(process, directory):
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    return Run(process.returncode, out, err, directory)


def run(name, directory, *flags, **options):
    return finish(start(name, directory, *flags, **options), directory)


def wait_for(process, text):
    """Reads standard error up to the first line that holds the text."""
    assert any(text in line for line in process.stderr), f"{text!r} never came"
