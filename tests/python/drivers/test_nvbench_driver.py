"""Gates on NVBench programs, and the card's holes and lock, with stand-ins for both."""

import fcntl
import json
import os
import random
import re
import shlex
import sys
from pathlib import Path

import pytest

import fake_binary
from judged import judge
from warpgauge.drivers import placement, tracer
from warpgauge.drivers.card import open_card
from warpgauge.model.inventory import Kernel, Operation

pytestmark = pytest.mark.usefixtures("fake_card")
STAND_IN = Path(__file__).with_name("fake_nvbench.py")
ONE = "T{ct}=F32 BlockSize=2^8"


def gate(tmp_path, *flags, base=None, **candidate):
    commands = []
    for name, description in (("base", base or {}), ("cand", candidate)):
        (tmp_path / name).write_text(json.dumps(description))
        commands.append(shlex.join([sys.executable, "-S", str(STAND_IN), name]))
    return judge(tmp_path, "gate", *commands, "--as=nvbench", *flags)


def called(tmp_path, key):
    return [each[key] for each in fake_binary.calls(tmp_path)]


@pytest.mark.parametrize("time", ["cold", "batch"])
def test_a_slower_state_is_found_and_the_printed_command_runs_just_that(tmp_path, capsys, time):
    result = gate(tmp_path, **{time: {ONE: 1.2}})
    assert (result.code, result.worst["name"]) == (1, f"add/{ONE}")
    assert result.verdicts == ["regression"] + ["same"] * 5
    assert (result.worst["evidence"], result.worst["threshold"]) == ("same_card", 0.01)
    again = shlex.split(re.search(r"  warpgauge (gate .*)", capsys.readouterr().out)[1])
    stored = judge(tmp_path, "compare", "warpgauge-gate/baseline", "warpgauge-gate/candidate")
    assert stored.document["verdicts"] == result.document["verdicts"]
    assert judge(tmp_path, *again).verdicts == ["regression"]


def test_a_cause_comes_from_one_traced_run_of_the_state(tmp_path, monkeypatch):
    traced = []

    def operations_of(command, flags, timeout_s):
        traced.append(flags[flags.index("--profile") + 1 :])
        block = (64 if "cand" in command.words else 32, 1, 1)
        return (Operation("launch", kernel=Kernel("add", "add", 32, 0, 0), block=block),)

    monkeypatch.setattr(tracer, "operations_of", operations_of)
    result = gate(tmp_path, cold={ONE: 1.1})
    assert "block" in json.dumps(result.worst["causes"])
    assert traced == [["-b", "add", "-a", "T{ct}=F32", "-a", "BlockSize[pow2]=8"]] * 2


def test_without_the_tracing_library_a_note_says_how_to_get_causes(tmp_path, capsys):
    assert gate(tmp_path, cold={ONE: 1.1}).code == 1
    assert "needs libwarpgauge_trace.so" in capsys.readouterr().out


def test_block_axes_become_curves(tmp_path):
    result = gate(tmp_path, cold={ONE: 1.1, "T{ct}=F32 BlockSize=2^6": 1.1})
    worst = result.curves("best")[0]
    assert (worst["workload"], worst["verdict"]) == ("add/T{ct}:F32", "regression")


@pytest.mark.parametrize(("noisy", "states"), [("Shape=flat", 1), ("Shape=1,2", 2)])
def test_only_the_unsettled_is_measured_again_as_far_as_flags_can_say(tmp_path, noisy, states):
    gate(tmp_path, noise={noisy: 0.05})
    assert "".join(name[0] for name in called(tmp_path, "name")) == "bccbbccb"
    assert called(tmp_path, "states") == [6] * 6 + [states] * 2


def test_each_version_gets_the_flags_that_it_has(tmp_path):
    assert gate(tmp_path, base={"old": True}).code == 0
    old, new = called(tmp_path, "flags")[:2]
    assert new.keys() - old.keys() == {"--stopping-criterion", "--batch-target-time"}
    assert float(old["--min-time"]) < 0.1


def test_the_users_criterion_and_card_replace_ours(tmp_path):
    assert gate(tmp_path, "--", "--stopping-criterion", "entropy", "-b", "sum", "-d", "1").code == 0
    flags = called(tmp_path, "flags")[0]
    assert (flags["--stopping-criterion"], flags["--devices"]) == ("entropy", "1")
    assert "--min-time" not in flags
    kept = json.loads(Path("warpgauge-gate/candidate/mock-gpu.json").read_text())
    assert kept["context"]["gpu_uuid"].startswith("GPU-0202")


def test_a_benchmark_may_be_new_but_not_unknown(tmp_path, capsys):
    result = gate(tmp_path, "--", "-b", "add", "-b", "sum", base={"has": ["add"]})
    assert (result.code, result.verdicts.count("new")) == (0, 2)
    assert gate(tmp_path, "--", "-b", "add", "-b", "smu").code == 3
    assert "Neither side has a benchmark called smu" in capsys.readouterr().out


@pytest.mark.parametrize("flags", ["--lgc base", "--json x", "-d all", "-d 0,1", "--profile"])
def test_flags_that_a_gate_cannot_have_are_refused_before_anything_runs(tmp_path, flags):
    assert gate(tmp_path, "--", *flags.split()).code == 2
    assert not fake_binary.calls(tmp_path)


def test_no_gpu_exits_4(tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_CARD_ABSENT", "1")
    assert gate(tmp_path).code == 4


def test_each_round_after_the_first_has_new_holes_for_both_sides(tmp_path, monkeypatch):
    monkeypatch.setattr(placement, "random", random.Random(1))  # Layouts can be of equal size.
    gate(tmp_path, noise={ONE: 0.05})
    held = called(tmp_path, "held")
    assert held[0::2] == held[1::2]
    assert held[0] == 0 < min(held[2:]) <= max(held) < 2**30
    assert len(set(held)) > 2


def test_a_program_that_fills_the_card_gets_its_memory_back(tmp_path, capsys):
    assert gate(tmp_path, "--all", fills_card=True).code == 0
    assert called(tmp_path, "held")[-3:] == [0, 0, 0]
    assert "needs all of it" in capsys.readouterr().out


def test_a_failure_that_the_holes_did_not_cause_stands(tmp_path, capsys):
    assert gate(tmp_path, dies_in=2).code == 3
    assert "exited with 1: out of memory" in capsys.readouterr().err


def test_a_program_that_dies_is_an_error_in_the_comment_and_in_junit(tmp_path):
    assert gate(tmp_path, "--junit=tests.xml", "--markdown=pr.md", dies_in=1).code == 3
    assert "out of memory" in (tmp_path / "pr.md").read_text()
    assert '<error message="Broken: ' in (tmp_path / "tests.xml").read_text()


def test_an_exclusive_card_is_left_to_the_program(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FAKE_CARD_EXCLUSIVE", "1")
    assert gate(tmp_path, "--all").code == 0
    assert set(called(tmp_path, "held")) == {0}
    assert "exclusive compute mode" in capsys.readouterr().out


def test_a_turn_holds_the_lock_that_benchmarks_take():
    with open_card(0, {}) as card, card.turn():
        path = Path(os.environ["WARPGAUGE_LOCK_DIR"], f"warpgauge-{card.uuid}.lock")
        with path.open() as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_all_cards_share_the_benchmarks_and_both_sides_of_one_have_a_card(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,0")
    result = gate(tmp_path, "--devices=all", cold={ONE: 1.2})
    assert (result.code, result.verdicts) == (1, ["regression"] + ["same"] * 5)
    assert {each["evidence"] for each in result.document["verdicts"]} == {"same_card"}
    seen = set(zip(called(tmp_path, "visible"), called(tmp_path, "states"), strict=True))
    assert seen == {("1", 4), ("0", 2)}
    stored = judge(tmp_path, "compare", "warpgauge-gate/baseline", "warpgauge-gate/candidate")
    assert stored.document["verdicts"] == result.document["verdicts"]


def test_a_card_may_get_only_a_new_benchmark(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    result = gate(tmp_path, "--devices=0,1", base={"has": ["add"]})
    assert (result.code, sorted(result.verdicts)) == (0, ["new"] * 2 + ["same"] * 4)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["CUDA_VISIBLE_DEVICES=0 true", "--as=nvbench"], "would undo"),
        (["true", "--as=command"], "runs whole"),
    ],
)
def test_what_cannot_be_spread_is_refused(tmp_path, capsys, words, said):
    assert judge(tmp_path, "gate", words[0], *words, "--devices=0,1").code == 2
    assert said in capsys.readouterr().err
