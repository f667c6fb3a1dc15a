"""Gates on host time, memory, counts and outputs without a reference, in C++ and in Python."""

import json

import pytest
from programs import cuda_only, program, run
from python_programs import environment, require_binding

import cost_rates

pytestmark = cuda_only
# A fifth more host time is a matter of noise, which benchmarks/performance/cost_rates.py scores.
EXACT = "-^host_time"


@pytest.fixture(params=["C++", "Python"])
def language(request, monkeypatch):
    if request.param == "Python":
        request.getfixturevalue("needs_frameworks")
        require_binding()
        monkeypatch.setenv("PYTHONPATH", environment()["PYTHONPATH"])
    program("tests/costs_bench")
    return request.param


def test_each_change_is_found_by_its_own_metric(tmp_path, language):
    verdicts = cost_rates.gate(language, "costly", tmp_path, EXACT, "--budget=10")["verdicts"]
    wrong = [each for each in verdicts if not cost_rates.is_right(each)]
    assert not wrong, json.dumps(wrong, indent=1)
    assert len(verdicts) > 12
    (last_block,) = (each for each in verdicts if each["name"].startswith("outputs.last_block/"))
    assert "unwritten" in last_block["message"]


def test_a_sweep_gives_each_cost_and_times_a_wait_apart(tmp_path):
    selection = "--benchmark_filter=^(host_time.long|peak_memory|time|outputs.zeros)"
    result = run("tests/costs_bench", tmp_path, "--processes=1", "--timer=graph", selection)
    assert result.code == 0, result.err
    memory = result.row("peak_memory.a_tenth")
    assert (memory["peak_memory_bytes"], memory["leaked_bytes"]) == (4 << 20, 0)
    assert (memory["allocations"], memory["synchronisations"], memory["host_copies"]) == (1, 0, 0)
    assert result.row("host_time.long")["host_us"] > result.row("outputs.zeros")["host_us"] > 0
    waiting = result.row("time.behind_a_wait")
    assert (waiting["timer"], waiting["synchronisations"]) == ("trace", 1)
    assert 0 < waiting["real_time"] < waiting["loop_us"]
    assert waiting["host_us"] > 0
    assert "host-bound" in result.out
    (digest,) = result.row("outputs.zeros")["outputs"]
    # The mean of |x| + 1 is 1.5.
    assert (digest["name"], digest["root_mean_square"] ** 2) == ("y", pytest.approx(1.5, rel=1e-3))
