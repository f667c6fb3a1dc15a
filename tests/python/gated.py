"""Gates two of gated_program.py's programs, as a user does."""

import json

import gated_program
from judged import judge
from warpgauge.gate.rounds import Policy

# It ends a gate by its count of rounds, so that no test depends on this machine's speed.
POLICY = Policy(seconds=600, most_rounds=7, large_round_s=600)
TIMES = {"add/64": 90.0, "add/256": 40.0, "sum/64": 50.0}


def gate(tmp_path, *flags, times=TIMES, before=TIMES, base=None, cand=None):
    baseline = gated_program.install(tmp_path / "base binary", before, **(base or {}))
    candidate = gated_program.install(tmp_path / "cand", times, **(cand or {}))
    return judge(tmp_path, "gate", baseline, candidate, "--out-dir", tmp_path / "kept", *flags)


def kept(tmp_path, side):
    return json.loads((tmp_path / "kept" / side / "gpu.json").read_text())


def compare_kept(tmp_path, *flags):
    sides = (tmp_path / "kept" / side for side in ("baseline", "candidate"))
    return judge(tmp_path, "compare", *sides, *flags)


def timing_calls(tmp_path):
    return [each for each in gated_program.calls(tmp_path) if "--kernels-only" not in each["flags"]]


def measured(tmp_path):
    return [call["measured"] for call in timing_calls(tmp_path)]
