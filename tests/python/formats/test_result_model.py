"""What the model says of block axes, timers, mean times and dates."""

import time
from datetime import datetime, timezone

import pytest

import synthetic
from warpgauge.formats.dates import parse_date
from warpgauge.formats.loading import load_results
from warpgauge.model.configuration import Configuration


def pooled(tmp_path, *files):
    for index, rows in enumerate(files):
        synthetic.write_result(tmp_path / f"{index}.json", rows)
    (group,) = load_results(tmp_path)
    (configuration,) = group.configurations.values()
    return group, configuration


@pytest.mark.parametrize(
    ("tuning", "stated", "expected"),
    [
        (["items", "threads"], ["threads"], ("threads",)),
        (["block"], [], ()),
        (["block"], ["absent", 3, []], ()),
        (["items", "block"], None, ("block",)),
        (["block_y", "block", "block_x"], None, ("block_x", "block_y")),
        (["block_size", "block"], None, ("block",)),
        (["BlockSize"], None, ("BlockSize",)),
        (["blocks", "blocks_per_sm"], None, ()),
    ],
)
def test_block_axes_are_stated_or_else_known_by_name(tuning, stated, expected):
    row = {} if stated is None else {"block_axes": stated}
    assert (
        Configuration("k", "k", {}, dict.fromkeys(tuning, 8), None, details=row).block_axes
        == expected
    )


def test_mean_times_stay_beside_their_processes_through_pooling(tmp_path):
    files = synthetic.rows([1.0], mean_us=1.5), synthetic.rows([2.0], mean_us=2.5)
    group, configuration = pooled(tmp_path, *files)
    assert [each.values for each in configuration.measurements] == [
        {"time": 1, "mean_time": 1.5},
        {"time": 2, "mean_time": 2.5},
    ]
    assert (configuration.method.timer, configuration.timer_fallback, group.notes) == (
        "events",
        None,
        [],
    )


@pytest.mark.parametrize("in_one_file", [True, False])
def test_processes_of_different_timers_are_never_one_sample(tmp_path, in_one_file):
    files = [synthetic.rows([9.0], timer="events", timer_fallback="capture failed")]
    files += [synthetic.rows([each], timer="graph") for each in (1.0, 2.0)]
    if in_one_file:
        files = [[row | {"process_id": index} for index, (row,) in enumerate(files, 1)]]
    group, configuration = pooled(tmp_path, *files)
    assert (configuration.method.timer, configuration.times_us) == ("graph", [1, 2])
    assert [each.time_us for each in configuration.left_out] == [9]
    assert configuration.timer_fallback == "capture failed"
    assert "leaves out 1 (capture failed)" in group.notes[0]


@pytest.fixture
def far_from_greenwich(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    "text",
    [
        "2017-03-15T18:40:25Z",
        "2017-03-15T20:40:25+02:00",
        "2017-03-15T18:40:25",
        "2017-03-15 18:40:25",
        "2017/03/15-18:40:25",
        "03/15/17 18:40:25",
    ],
)
def test_a_date_without_a_zone_is_utc_wherever_it_is_read(text, far_from_greenwich):
    assert parse_date(text) == datetime(2017, 3, 15, 18, 40, 25, tzinfo=timezone.utc)


@pytest.mark.parametrize("value", [None, 20170315, "", "yesterday", "2017-13-01"])
def test_anything_else_is_no_date(value):
    assert parse_date(value) is None
