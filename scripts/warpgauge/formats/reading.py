"""Opens one result file and hands it to the reader of its format."""

import gzip
import json
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.fields import FormatError
from warpgauge.formats.google_benchmark import read_google_benchmark
from warpgauge.formats.nvbench import read_nvbench
from warpgauge.formats.other_formats import NotResultsError, explain_bad_json
from warpgauge.formats.own import is_ours, read_ours
from warpgauge.model.run import Run

MAX_FILE_BYTES = 512 * 2**20
_GZIP_MAGIC = b"\x1f\x8b"
# Other tools list their "benchmarks" too, without any of these in a row.
_GOOGLE_BENCHMARK_KEYS = {"real_time", "time_unit", "error_occurred", "run_type"}


class _OwnParts(TypedDict, total=False):
    """Those that are read."""

    context: Any
    benchmarks: list[msgspec.Raw] | None
    inventory: Any


def read_runs(path: Path) -> list[Run]:
    """One run per GPU in the file, or none if it is a verdict or change file of ours."""
    content = read_content(path)
    # msgspec refuses Google Benchmark's NaN and PowerShell's UTF-16. The standard decoder reads
    # those, and can explain what is wrong with a damaged file.
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return parse_runs(_decode_lazily(content), path)
    return parse_runs(_decode(content, path), path)


def _decode_lazily(content: bytes) -> dict[str, Any]:
    """Our own rows may fill hundreds of megabytes, so they stay undecoded until they are read."""
    parts = msgspec.json.decode(content, type=_OwnParts)
    if is_ours(parts):
        return dict(parts)
    return msgspec.json.decode(content, type=dict[str, Any])


def read_document(path: Path) -> dict[str, Any]:
    return _decode(read_content(path), path)


def _decode(content: bytes, path: Path) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise explain_bad_json(path, content, error) from error
    if not isinstance(document, dict):
        raise NotResultsError(f"{path}: not a result file: the top level is not a JSON object")
    return document


def read_content(path: Path) -> bytes:
    """The file's bytes, unpacked if it is gzip."""
    too_large = WarpgaugeError(
        f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB; split the run with --shard"
    )
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)  # A pipe has no size to check.
        if content.startswith(_GZIP_MAGIC):
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WarpgaugeError(f"{path}: the gzip data is damaged or cut short: {error}") from error
    except OSError as error:
        raise WarpgaugeError(f"{path}: cannot read: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise too_large
    return content


def parse_runs(document: dict[str, Any], path: Path) -> list[Run]:
    refusal = f"{path}: not a warpgauge, Google Benchmark or NVBench result file"
    if "benchmarks" not in document:
        if "verdicts" in document or "changes" in document:
            return []
        raise NotResultsError(f'{refusal}: no "benchmarks"')
    try:
        if is_ours(document):
            return [read_ours(document, path)]
        if "devices" in document:
            return read_nvbench(document, path)
        if "context" not in document and not _are_timed_rows(document["benchmarks"]):
            raise NotResultsError(f'{refusal}: its "benchmarks" have no "real_time"')
        return [read_google_benchmark(document, path)]
    except FormatError as error:
        raise WarpgaugeError(f"{path}: {error}") from error


def _are_timed_rows(rows: object) -> bool:
    if not isinstance(rows, list):
        return False
    return not rows or any(
        isinstance(row, dict) and _GOOGLE_BENCHMARK_KEYS & row.keys() for row in rows
    )
