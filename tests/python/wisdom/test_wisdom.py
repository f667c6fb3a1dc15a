"""`warpgauge wisdom`: which configurations win, and what becomes of the file."""

import json
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wisdom_files import configs, header, lookup, objects, record, store, write

from synthetic import GPU, curve, document, failed_rows, rows, skipped_rows
from warpgauge.cli import main
from warpgauge.wisdom.merging import MAX_FILE_BYTES

LATER = "2026-02-01T12:00:00+00:00"


def test_writes_kernel_launchers_format(tmp_path):
    assert write(tmp_path / "new", curve({128: 30, 256: 21, 512: 25}, noise=0)) == 0
    first, second = objects(tmp_path / "new/scale.wisdom")
    assert first == json.loads(header("block"))
    environment = second.pop("environment")
    assert second == {"config": [256], "problem_size": [1000, 1, 1], "time": 0.021}
    assert (environment["device_name"], environment["compute_capability"]) == (GPU, 90)


@pytest.mark.parametrize(
    "loser",
    [
        rows([1], verification="failed"),
        rows([1]) + failed_rows(),
        skipped_rows(),
        rows([1], dropped=True),
        rows([1], reference_for=["other"]),
        rows([1], heuristic_only=True, tunables=["block"]),
    ],
)
def test_rows_that_cannot_win(tmp_path, loser, capsys):
    assert write(tmp_path, loser) == 3
    assert "no winner" in capsys.readouterr().err
    assert write(tmp_path, loser + curve({64: 50})) == 0
    assert configs(tmp_path) == [[64]]


def test_a_run_time_kernel_is_filed_by_its_own_fields(tmp_path):
    own = {"tuning_key": "k<f>", "problem_size": [7, 8, 1], "tunables": ["t"], "source_hash": "ab"}
    # Two jobs share the address. The cheap one's winner is far behind in the other.
    times = {("cheap", 1): 1, ("cheap", 2): 1.1, ("dear", 1): 200, ("dear", 2): 100}
    benchmarks = [
        row
        for (data, t), time_us in times.items()
        for row in rows([time_us], workload={"data": data}, tuning={"other": 0, "t": t}, **own)
    ]
    assert write(tmp_path, benchmarks) == 0
    first, second = objects(tmp_path / "k_f_.wisdom")
    assert (first["key"], first["tunable_parameters"]) == ("k<f>", ["t"])
    assert (second["config"], second["problem_size"]) == ([2], [7, 8, 1])
    assert second["source_hash"] == "ab"


@pytest.mark.parametrize("damage", [{"config": [None]}, {"config": [[1]]}, {"time": float("nan")}])
def test_a_later_record_that_the_application_skips_blocks_no_winner(tmp_path, damage):
    later = {"environment": {"device_name": GPU, "date": LATER}}
    store(tmp_path, header("block"), json.dumps(json.loads(record(32)) | later | damage))
    assert write(tmp_path, curve({64: 50})) == 0
    assert configs(tmp_path)[1:] == [[64]]


def test_a_new_measurement_replaces_both_hashes(tmp_path):
    assert write(tmp_path, rows([1], source_hash="a", headers_hash="b")) == 0
    assert objects(tmp_path / "scale.wisdom")[1]["headers_hash"] == "b"
    assert write(tmp_path, rows([1], source_hash="c"), date=LATER) == 0
    _, only = objects(tmp_path / "scale.wisdom")
    assert (only["source_hash"], only.get("headers_hash")) == ("c", None)


@pytest.mark.parametrize("field", ["source_hash", "headers_hash"])
def test_different_sources_are_not_pooled(tmp_path, capsys, field):
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(json.dumps(document(rows([1], **{field: name}))))
    assert main(["wisdom", str(tmp_path), "--out", str(tmp_path)]) == 2
    assert "different sources of scale" in capsys.readouterr().err


def test_a_foreign_file_needs_its_gpu_named(tmp_path, capsys):
    results = tmp_path / "plain.json"
    runs = [{"name": f"scale/1000/block:{block}", "real_time": block} for block in (64, 32)]
    results.write_text(json.dumps({"benchmarks": runs}))
    command = ["wisdom", str(results), "--out", str(tmp_path)]
    assert main(command) == 2
    assert "plain.json: names no GPU" in capsys.readouterr().err
    assert main([*command, "--gpu", GPU]) == 0
    assert configs(tmp_path) == [[32]]


@pytest.mark.parametrize(
    ("later", "winner"),
    [
        (curve({32: 100}), 256),
        (curve({32: 5}), 32),
        (curve({32: 100}) + failed_rows(), 32),
        (curve({32: 100}) + rows([200], dropped=True), 32),
        (curve({32: 100}, source_hash="edited"), 32),
    ],
    ids=["not tried", "beaten", "failed", "dropped", "another source"],
)
def test_a_winner_stays_until_a_run_has_a_word_on_it(tmp_path, later, winner):
    write(tmp_path, curve({32: 100, 256: 10}, source_hash="first"))
    assert write(tmp_path, later, date=LATER) == 0
    assert configs(tmp_path) == [[winner]]


def test_keys_with_one_file_name_each_keep_their_wisdom(tmp_path):
    both = {op: curve({block: 5}, workload={"op": op}) for op, block in (("+", 64), ("*", 128))}
    assert write(tmp_path, both["+"] + both["*"]) == 0
    assert write(tmp_path, both["*"] + both["+"], date=LATER) == 0
    found = {objects(path)[0]["key"]: objects(path)[1:] for path in tmp_path.iterdir()}
    assert [each["config"] for each in found["scale/op:+"] + found["scale/op:*"]] == [[64], [128]]
    assert objects(tmp_path / "scale_op__.wisdom")[0]["key"] == "scale/op:+"


def test_the_newest_measurement_wins_however_slow(tmp_path):
    write(tmp_path, curve({128: 1}))
    write(tmp_path, curve({128: 60, 256: 50}), date=LATER)
    assert configs(tmp_path) == [[256]]
    before = (tmp_path / "scale.wisdom").read_text()
    assert '# superseded: {"tunable_parameters": ["block"], "config": [128]' in before
    write(tmp_path, curve({128: 1}))
    write(tmp_path, curve({128: 60, 256: 50}), date=LATER)
    assert (tmp_path / "scale.wisdom").read_text() == before


@pytest.mark.parametrize("zone", ["WEST+11", "EAST-11"])
def test_a_date_without_a_zone_is_utc_wherever_it_is_read(tmp_path, zone, monkeypatch, request):
    request.addfinalizer(lambda: (monkeypatch.undo(), time.tzset()))
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    write(tmp_path, curve({128: 1}), date=LATER)
    write(tmp_path, curve({256: 0.5}), date="2026-02-01 11:00:00")
    assert configs(tmp_path) == [[128]]
    write(tmp_path, curve({512: 0.5}), date="2026-02-01 13:00:00")
    assert configs(tmp_path) == [[512]]


def test_unknown_fields_order_and_line_endings_stay(tmp_path):
    kept = header("fast", "block", owner="me")
    path = store(tmp_path, "\ufeff" + kept, record(True, 64, note="why"), newline="\r\n")
    write(tmp_path, rows([5], tuning={"block": 64, "fast": 1}))
    first, second = objects(path)
    assert first == json.loads(kept)
    assert (second["config"], second["note"], second["time"]) == ([1, 64], "why", 0.005)
    assert path.read_bytes().count(b"\r\n") == 2


def test_records_survive_a_change_of_parameters(tmp_path):
    path = store(tmp_path, header("block", "unroll"), record(64, 2, gpu="Other"))
    write(tmp_path, rows([5], tuning={"block": 32, "items": 4}))
    assert objects(path)[0]["tunable_parameters"] == ["block", "items"]
    assert configs(tmp_path) == [[32, 4]]
    assert "block=64, unroll=2," in lookup(tmp_path, {"n": 1000}, "Other").stdout
    write(tmp_path, rows([5], tuning={"unroll": 1, "block": 96}), date=LATER)
    assert configs(tmp_path) == [[2, 64], [1, 96]]


def test_both_sides_of_a_conflict_keep_their_meaning(tmp_path, capsys):
    ours, theirs = (
        [header("a", "b"), record(1, 2, size=1)],
        [header("b", "a"), record(4, 3, size=2)],
    )
    store(tmp_path, "<<<<<<< HEAD", *ours, "=======", *theirs, ">>>>>>> theirs")
    assert write(tmp_path, rows([5], tuning={"a": 5, "b": 6})) == 0
    assert configs(tmp_path) == [[1, 2], [3, 4], [5, 6]]
    for complaints in (capsys.readouterr().err, lookup(tmp_path, {}).stderr):
        numbers = [line.split(".wisdom:")[1][0] for line in complaints.splitlines()]
        assert numbers == ["2", "4", "7"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([header("block", key="other")], "\"key\" is 'other'"),
        ([header("block", version="2.0")], "`$.version`"),
        ([header("block", objective="energy")], "`$.objective`"),
        ([header(1)], "`$.tunable_parameters[0]`"),
        ([header("block")[:-1], record(64)], "line 2 is a record"),
        (["#" * (MAX_FILE_BYTES + 1)], "16 MiB"),
    ],
)
def test_a_file_that_cannot_be_added_to_is_left_alone(tmp_path, capsys, lines, cause):
    path = store(tmp_path, *lines)
    assert write(tmp_path, rows([5]) + rows([5], benchmark="second")) == 2
    error = capsys.readouterr().err
    assert str(path) in error and cause in error
    assert path.read_text() == "\n".join(lines)
    assert (tmp_path / "second.wisdom").exists()


def test_concurrent_writers_lose_nothing(tmp_path):
    runs = [rows([5], workload={"n": n}, tuning={"block": n}) for n in range(1, 41)]
    with ProcessPoolExecutor(4) as pool:
        assert set(pool.map(write, [tmp_path] * len(runs), runs)) == {0}
    assert sorted(configs(tmp_path)) == [[n] for n in range(1, 41)]
    assert [path.name for path in tmp_path.iterdir()] == ["scale.wisdom"]


_TEXT = st.binary(max_size=20).map(lambda raw: raw.decode(errors="surrogateescape"))
_LINES = st.one_of(
    _TEXT.filter(lambda line: not set(line) & set("\r\n\ufeff")),
    st.builds(record, st.integers(), size=st.integers(-5, 999)),
    st.builds(record, st.integers(), gpu=st.none() | st.text(max_size=3), extra=st.integers()),
    st.integers(1, 80).map(lambda length: record(64)[:length]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(_LINES, max_size=8))
def test_merging_keeps_every_other_line_and_can_be_repeated(lines):
    with tempfile.TemporaryDirectory() as name:
        path = store(Path(name), header("block"), *lines, "")
        before = path.read_bytes()
        assert write(name, rows([5])) == 0
        after = path.read_bytes()
        assert after.startswith(before)
        assert json.loads(after[len(before) :])["config"] == [256]
        write(name, rows([5]))
        assert path.read_bytes() == after


def test_text_and_further_axes_join_the_key(tmp_path):
    write(tmp_path, rows([5], workload={"m": 2, "type": "half", "n": 3, "k": 4, "batch": 5}))
    first, second = objects(tmp_path / "scale_type_half_batch_5.wisdom")
    assert (first["key"], second["problem_size"]) == ("scale/type:half/batch:5", [2, 3, 4])


def test_a_released_file_is_added_to_and_kept_whole(tmp_path, capsys):
    released = Path(__file__).parents[2] / "launch/capture/released/scale.wisdom"
    path = Path(shutil.copy(released, tmp_path))
    assert write(tmp_path, rows([5], tuning={"threads": 256})) == 0
    assert path.read_bytes().startswith(released.read_bytes())
    assert configs(tmp_path) == [[128], [256]]
    assert capsys.readouterr().err == ""


def test_one_stray_process_does_not_choose_the_winner(tmp_path):
    faster = rows([40.0, 40.1, 39.9, 40.0, 90.0], tuning={"block": 256})
    assert write(tmp_path, faster + curve({128: 42})) == 0
    assert objects(tmp_path / "scale.wisdom")[1]["config"] == [256]
