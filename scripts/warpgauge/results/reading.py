"""Opens one result file and hands it to the reader of its format."""

import json
from pathlib import Path
from typing import Any

from warpgauge.errors import WarpgaugeError
from warpgauge.results.fields import FormatError
from warpgauge.results.google_benchmark import read_google_benchmark
from warpgauge.results.model import Run
from warpgauge.results.nvbench import read_nvbench

MAX_FILE_BYTES = 512 * 2**20


def read_runs(path: Path) -> list[Run]:
    """One run per GPU in the file, or none if it is a verdict or change file of ours."""
    return parse_runs(read_document(path), path)


def read_document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WarpgaugeError(
                f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB; "
                "split the run with --shard"
            )
        with path.open("rb") as stream:
            document = json.loads(stream.read(MAX_FILE_BYTES))  # A pipe has no size to check.
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot read: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise WarpgaugeError(f"{path}: {_describe(error)}") from error
    except (ValueError, RecursionError) as error:
        raise WarpgaugeError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(document, dict):
        raise WarpgaugeError(f"{path}: not a result file: the top level is not a JSON object")
    return document


def parse_runs(document: dict[str, Any], path: Path) -> list[Run]:
    if "benchmarks" not in document:
        if "verdicts" in document or "changes" in document:
            return []
        raise WarpgaugeError(
            f'{path}: not a warpgauge, Google Benchmark or NVBench result file: no "benchmarks"'
        )
    try:
        if "devices" in document:
            return read_nvbench(document, path)
        return [read_google_benchmark(document, path)]
    except FormatError as error:
        raise WarpgaugeError(f"{path}: {error}") from error


def _describe(error: json.JSONDecodeError) -> str:
    end = len(error.doc.rstrip())
    if end == 0:
        return "the file is empty, as after a run whose filter matched nothing"
    if error.pos >= end or error.msg.startswith("Unterminated string"):
        return f"the JSON is truncated at line {error.lineno}, as after a run that crashed"
    return f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
