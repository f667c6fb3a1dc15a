"""What the gate of version 0.1.0 kept, and its verdict file. The binaries' times were made up."""

import json
import shutil
from pathlib import Path

import pytest

from judged import judge
from warpgauge.formats.loading import load_results

RELEASED = Path(__file__).parents[1] / "data" / "released_gate"
# Sentences may be reworded, and these figures follow from the statistics of the day.
FREE_TO_CHANGE = {"summary", "notes", "message", "low", "high", "detectable"}


def assert_holds(now, then):
    """`now` may have more fields."""
    for key, value in then.items():
        if key in FREE_TO_CHANGE:
            assert type(now[key]) is type(value), key
        elif key in ("verdicts", "curves"):
            for pair in zip(now[key], value, strict=True):
                assert_holds(*pair)
        else:
            assert now[key] == (pytest.approx(value) if isinstance(value, float) else value), key


def test_its_kept_files_give_its_verdict_file(tmp_path):
    result = judge(tmp_path, "compare", RELEASED / "baseline", RELEASED / "candidate")
    assert result.verdicts == ["missing", "regression", "same"]
    assert_holds(result.document, json.loads((RELEASED / "verdicts.json").read_text()))


def test_its_verdict_file_is_passed_over_among_results(tmp_path):
    for file in ("verdicts.json", "candidate/gpu.json"):
        shutil.copy(RELEASED / file, tmp_path)
    (group,) = load_results(tmp_path)
    assert (len(group.runs), group.notes) == (1, [])
