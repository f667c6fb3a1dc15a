"""What each release's gate kept, and its verdict file. The binaries' times were made up."""

import json
import shutil
from pathlib import Path

import pytest

from judged import compare, judge
from warpgauge.formats.loading import load_results

RELEASES = Path(__file__).parents[1] / "data" / "released_gate"
# Sentences may be reworded, and these figures follow from the statistics of the day.
FREE_TO_CHANGE = {"summary", "notes", "message", "low", "high", "detectable"}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(request):
    return RELEASES / request.param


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


def test_its_kept_files_give_its_verdict_file(tmp_path, released):
    result = judge(tmp_path, "compare", released / "baseline", released / "candidate")
    assert result.verdicts[:3] == ["missing", "regression", "same"]
    assert_holds(result.document, json.loads((released / "verdicts.json").read_text()))


def test_its_verdict_file_is_passed_over_among_results(tmp_path, released):
    for file in ("verdicts.json", "candidate/gpu.json"):
        shutil.copy(released / file, tmp_path)
    (group,) = load_results(tmp_path)
    assert (len(group.runs), group.notes) == (1, [])


@pytest.mark.parametrize(("version", "code"), [("0.2.0", 0), ("0.3.0", 3)])
def test_one_set_of_inputs_is_no_weaker_than_what_earlier_releases_checked(tmp_path, version, code):
    baseline = json.loads((RELEASES / "0.2.0/baseline/gpu.json").read_text())
    baseline["context"]["warpgauge_version"] = version
    warned = {"warnings": ["checked on one set of inputs, since other values gave: a crash"]}
    candidate = {
        "context": baseline["context"] | {"warpgauge_version": "0.3.0"},
        "benchmarks": [row | warned for row in baseline["benchmarks"]],
    }
    assert compare(tmp_path, baseline, candidate).code == code


def test_an_earlier_releases_results_have_lost_no_check_against_todays(tmp_path):
    earlier = json.loads((RELEASES / "0.2.0/baseline/gpu.json").read_text())
    today = earlier | {"context": earlier["context"] | {"warpgauge_version": "0.3.0"}}
    assert compare(tmp_path, today, earlier).code == 0
