"""A file of result schema 1 and timing method 1 opens whole.

Its lines are cut, unchanged, from the H100 baseline that version 0.1.0 recorded.
"""

import json
from pathlib import Path

import pytest

from judged import judge
from warpgauge.cli import main
from warpgauge.formats.loading import load_results
from warpgauge.model.configuration import Status

RELEASED = Path(__file__).parents[1] / "data" / "result_schema1_method1.json"


def test_every_process_and_field_is_read():
    stored = json.loads(RELEASED.read_text())
    (group,) = load_results(RELEASED)
    assert (group.context, group.notes) == (stored["context"], [])
    rows = [row for row in stored["benchmarks"] if row["run_type"] == "iteration"]
    assert list(group.configurations) == list(dict.fromkeys(row["name"] for row in rows))
    for name, each in group.configurations.items():
        own = [row for row in rows if row["name"] == name]
        assert each.details == own[0]
        assert (each.workload, each.tuning) == (own[0]["workload"], own[0]["tuning"])
        assert [(m.process_id, m.time_us, m.sm_clock_mhz) for m in each.measurements] == [
            (row["process_id"], row["real_time"], row["sm_clock_mhz"])
            for row in own
            if not row.get("skipped")
        ]


def test_fields_that_came_later_have_their_defaults():
    (group,) = load_results(RELEASED)
    found = group.configurations.values()
    assert {each.benchmark: (each.status, each.block_axes) for each in found} == {
        "saxpy": (Status.MEASURED, ("block",)),
        "thrust_for_each": (Status.MEASURED, ()),
        "linear_ode": (Status.SKIPPED, ("block",)),
        "transpose": (Status.MEASURED, ("block_x", "block_y")),
    }
    for each in found:
        assert (each.method.timer, each.timer_fallback) == ("events", None)
        assert all(list(measurement.values) == ["time"] for measurement in each.measurements)


def test_it_is_judged(tmp_path):
    result = judge(tmp_path, "compare", RELEASED, RELEASED)
    assert result.code == 0
    assert [each["change"] for each in result.document["verdicts"]] == [0] * 4


@pytest.mark.parametrize(("command", "output"), [("report", "*.html"), ("wisdom", "saxpy.wisdom")])
def test_it_is_drawn_and_gives_wisdom(tmp_path, command, output):
    assert main([command, str(RELEASED), "--out", str(tmp_path)]) == 0
    assert list(tmp_path.glob(output))
