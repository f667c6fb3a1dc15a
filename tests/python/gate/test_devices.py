"""Gates on several cards and in shards, on the real runner with made-up times and cards."""

import json
import shlex

import pytest

import gated_program
from gated import compare_kept
from judged import judge
from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.gate.alone import record

pytestmark = pytest.mark.usefixtures("without_ncu")
TIMES = {f"{name}/{block}": 50.0 for name in ("add", "dot", "max", "sum") for block in (64, 256)}
CODE = {name: name for name in ("add", "dot", "max", "sum")}
CARDS = ["GPU"] * 6


def gate(tmp_path, *flags, times=TIMES, before=TIMES, cards=CARDS, code=CODE, out="kept"):
    old = gated_program.command(tmp_path / "old.ran", before, cards, code=CODE)
    new = gated_program.command(tmp_path / "new.ran", times, cards, code=code)
    return judge(tmp_path, "gate", old, new, "--out-dir", tmp_path / out, *flags)


def cards_by_benchmark(folder):
    found = {}
    for document in (json.loads(path.read_text()) for path in folder.iterdir()):
        for row in document["benchmarks"]:
            found.setdefault(row.get("benchmark"), set()).add(document["context"]["gpu_index"])
    return found


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_each_workload_has_both_sides_on_one_card_and_there_is_one_verdict(tmp_path, capsys):
    result = gate(tmp_path, "--devices", "4,1", times=TIMES | {"sum/64": 55.0})
    assert (result.code, result.verdicts) == (1, ["regression", *["same"] * 7])
    assert {each["evidence"] for each in result.document["verdicts"]} == {"same_card"}
    old, new = (cards_by_benchmark(tmp_path / "kept" / side) for side in ("baseline", "candidate"))
    assert old == new == {"add": {1}, "dot": {4}, "max": {1}, "sum": {4}}
    again = shlex.split(capsys.readouterr().out.partition("again:\n")[2].splitlines()[0])
    assert again[again.index("--devices") :][:3] == ["--devices", "1,4", "--"]
    assert compare_kept(tmp_path).document["verdicts"] == result.document["verdicts"]
    (tmp_path / "kept/candidate/gpu-shard1of2.json").unlink()
    assert compare_kept(tmp_path, "--allow-missing").code == 3


def test_cards_without_work_and_workloads_of_one_side_are_no_error(tmp_path):
    times = {key.replace("max", "new"): time for key, time in TIMES.items()} | {"plain/1": 9.0}
    result = gate(tmp_path, "--devices", "0,1,2,3,4,5", "--allow-missing", times=times)
    assert (result.code, sorted(result.verdicts)) == (
        0,
        [*["missing"] * 2, *["new"] * 3, *["same"] * 6],
    )
    assert compare_kept(tmp_path, "--allow-missing").verdicts == result.verdicts


@pytest.mark.usefixtures("needs_cupti")
def test_changed_only_leaves_the_other_cards_idle(tmp_path):
    slower, code = TIMES | {"dot/64": 55.0}, CODE | {"dot": "other"}
    result = gate(tmp_path, "--devices", "0,1,2", "--changed-only", times=slower, code=code)
    assert (result.code, result.verdicts) == (1, ["regression", "same"])
    assert result.worst["causes"][0]["what"] == "the machine code changed"
    assert compare_kept(tmp_path).document["verdicts"] == result.document["verdicts"]


def test_a_gate_replaces_the_files_of_one_on_another_number_of_cards(tmp_path):
    for devices, names in [
        ("0,1", ["gpu-shard1of2.json", "gpu-shard2of2.json"]),
        ("0,1,2", [f"gpu-shard{each}of3.json" for each in (1, 2, 3)]),
        ("1", ["gpu.json"]),
    ]:
        assert gate(tmp_path, "--devices", devices).code == 0
        assert (
            names_in(tmp_path / "kept/baseline") == names_in(tmp_path / "kept/candidate") == names
        )


@pytest.mark.parametrize(
    ("flags", "cards", "code", "said"),
    [
        (["--devices", "0,1"], ["GPU", "Other"], 2, "one model, and device 0 is GPU, 1 is Other"),
        (["--devices", "0,1"], ["GPU"], 4, "on device 1: "),
        (["--devices", "0,1", "--", "--devices", "0"], CARDS, 2, "give one"),
        (["--devices", "0,1", "--", "--shard=3/2"], CARDS, 2, "--shard 3/2: expected"),
        (["--", "--devices", "0,1"], CARDS, 2, "give it before --"),
    ],
)
def test_cards_that_cannot_be_used_are_named(tmp_path, capsys, flags, cards, code, said):
    assert gate(tmp_path, *flags, cards=cards).code == code
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("text", ["", "0,0", "-1", "0,,1", "some"])
def test_a_bad_list_is_refused(tmp_path, text):
    with pytest.raises(SystemExit):
        gate(tmp_path, f"--devices={text}")


def in_shards(tmp_path, own, flags, count=2, **sides):
    """Each shard's exit code, and the verdict of all."""
    codes = []
    for number in range(1, count + 1):
        out = f"shards/{number}"
        result = gate(tmp_path, *own, "--", f"--shard={number}/{count}", *flags, out=out, **sides)
        (tmp_path / out / "verdicts.json").write_text(json.dumps(result.document))
        codes.append(result.code)
    return codes, judge(tmp_path, "ci-merge", tmp_path / "shards", "--out", tmp_path / "merged")


def test_each_shard_may_have_several_cards(tmp_path):
    codes, merged = in_shards(tmp_path, ["--devices", "0,1"], [], times=TIMES | {"sum/64": 55.0})
    assert (codes, merged.code, merged.verdicts) == ([0, 1], 1, ["regression", *["same"] * 7])


def test_a_shard_of_new_workloads_passes_and_so_does_an_empty_one(tmp_path):
    before = {"add/64": 50.0}
    codes, merged = in_shards(tmp_path, [], [], 3, before=before, times=before | {"new/64": 9.0})
    assert (codes, merged.code, sorted(merged.verdicts)) == ([0, 0, 0], 0, ["new", "same"])
    assert (tmp_path / "new.ran").read_text().split().count("new/64") == 5


def test_shards_of_programs_with_nothing_in_common_never_pass(tmp_path, capsys):
    result = gate(tmp_path, "--allow-missing", "--", "--shard=2/2", times={"new/64": 9.0})
    assert result.code == 3
    assert "no benchmark in common" in capsys.readouterr().err


def test_earlier_times_give_a_long_workload_a_card_of_its_own(tmp_path):
    seconds = {"add": 9.0, "dot": 2.0, "max": 2.0}
    rows = [
        {"run_name": f"{name}/n:1000/block:{block}/manual_time", "wall_seconds": each}
        for name, each in seconds.items()
        for block in (64, 256)
    ]
    (tmp_path / "earlier.json").write_text(json.dumps({"benchmarks": rows}))
    result = gate(tmp_path, "--devices", "0,1", "--", "--balance-by", tmp_path / "earlier.json")
    assert result.verdicts == ["same"] * 8
    found = cards_by_benchmark(tmp_path / "kept/baseline")
    assert found == {"add": {0}, "dot": {1}, "max": {1}, "sum": {1}}


def test_a_job_without_a_base_measures_on_the_first_card(tmp_path):
    command = Command.parse(gated_program.command(tmp_path / "ran", TIMES, CARDS))
    record(command, Driving(devices=(3, 5)), tmp_path / "out", processes=1)
    assert cards_by_benchmark(tmp_path / "out") == {name: {3} for name in CODE}
