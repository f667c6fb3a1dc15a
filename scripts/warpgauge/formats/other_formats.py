"""Names the files that are mistaken for results, and says how to get the results instead."""

import json
import re
from pathlib import Path

from warpgauge.errors import WarpgaugeError

# Each format shows within this much of a file's start.
HEAD_BYTES = 64 * 2**10
_GOOGLE_BENCHMARK_REMEDY = "run it with --benchmark_out=FILE.json --benchmark_out_format=json"
_NVBENCH_REMEDY = "run it with --json FILE.json"
_FORMATS = {
    r"\Aversion https://git-lfs": "a Git LFS pointer, not the file itself: run `git lfs pull`, "
    "or check out with `lfs: true`",
    r"\APK\x03\x04": "a zip archive: unpack it, and give the folder",
    r"\A(?s:.{257})ustar": "a tar archive: unpack it, and give the folder",
    r'^"?name"?[,;\t]"?iterations"?[,;\t]': "Google Benchmark's CSV, which is not read: "
    + _GOOGLE_BENCHMARK_REMEDY,
    r"^(Benchmark +Time\S* +CPU\S* +Iterations|Run on \(\d+ X )": "Google Benchmark's console "
    f"text, which is not read: {_GOOGLE_BENCHMARK_REMEDY}",
    r"^Benchmark[,;]Device[,;]": f"NVBench's CSV, which is not read: {_NVBENCH_REMEDY}",
    r"^(# Benchmark Results|## \[\d+\] `)": "NVBench's console text or Markdown, which is not "
    f"read: {_NVBENCH_REMEDY}",
}
_RESULT_KEY = re.compile(r'\b(benchmarks|context|devices)\\?["\']?\s*:')


class NotResultsError(WarpgaugeError):
    """The file is whole and holds something else, so a folder of results may hold it too."""


def describe_format(content: bytes) -> str | None:
    """What a file that begins with `content` is and what to do about it, if that is known."""
    head = _head(content)
    found = (text for pattern, text in _FORMATS.items() if re.search(pattern, head, re.MULTILINE))
    return next(found, None)


def explain_bad_json(path: Path, content: bytes, error: Exception) -> WarpgaugeError:
    """Anything that may be damaged results is a plain error, so that no folder skips it."""
    if known := describe_format(content):
        return WarpgaugeError(f"{path}: this is {known}")
    if not isinstance(error, json.JSONDecodeError):
        return WarpgaugeError(f"{path}: not valid JSON: {error}")
    end = len(error.doc.rstrip())
    if end == 0:
        cause = "the file is empty, as after a run whose filter matched nothing"
    elif error.pos >= end or error.msg.startswith("Unterminated string"):
        cause = f"the JSON is truncated at line {error.lineno}, as after a run that crashed"
    else:
        cause = f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        # Settings files have comments, and logs have a value on each line.
        is_other_json = error.doc.lstrip().startswith(("{", "[", "//", "/*"))
        if is_other_json and not _RESULT_KEY.search(error.doc):
            return NotResultsError(f"{path}: {cause}")
    return WarpgaugeError(f"{path}: {cause}")


def _head(content: bytes) -> str:
    return content[:HEAD_BYTES].decode(json.detect_encoding(content), errors="replace")
