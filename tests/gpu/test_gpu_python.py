"""Kernels launched from PyTorch, Triton and CuPy."""

import json
import sys
from pathlib import Path

import pytest
from python_programs import ROOT, python, require_binding, run_pytest, run_script

from warpgauge.formats.loading import load_results

require_binding()
pytestmark = pytest.mark.usefixtures("needs_frameworks")
SCRIPTS = Path(__file__).parent / "scripts"
WAIT = """
import warpgauge as wg
from spinning import cp, spin
{setup}
wg.benchmark(name="wait")(lambda case: case.run(spin, {us}))
wg.main()
"""


@pytest.fixture(scope="module", params=["events", "graph"])
def features(request, needs_frameworks, tmp_path_factory):
    flags = ("--processes=1", f"--timer={request.param}")
    done = run_script(SCRIPTS / "features.py", tmp_path_factory.mktemp("features"), *flags)
    assert done.code == 3, done.err
    return done


def test_right_work_passes_its_checks(features):
    names = ("add/", "returned/", "in_place/", "accumulates/", "backward/", "autotuned/")
    rows = [row for name in (*names, "tolerance/atol:0.5") for row in features.rows(name)]
    assert len(rows) == 12
    assert {row["name"]: row for row in rows if row["verification"] != "passed"} == {}
    assert features.row("random_numbers")["real_time"] > 0


def test_a_row_has_what_a_compiled_one_has(features):
    row = features.row("add/n:262144/block:256")
    assert row["bytes_per_second"] == pytest.approx(12 * row["flops_per_second"], rel=1e-3)
    assert (row["counters"], row["timing"]) == ({"answer": 42}, "held")
    assert "timer_fallback" not in row
    assert "torch" in features.document["context"]["compiler"]


def test_the_frameworks_memory_moves_between_rounds(features):
    for name in ("add/n:262144/block:128", "accumulates"):
        assert features.row(name)["placements"] > 1


def test_configurations_share_a_process(features):
    rows = [row for name in ("add/", "returned/", "in_place/") for row in features.rows(name)]
    assert len(rows) > 4
    assert len({row["process_id"] for row in rows}) == 1


def test_the_kernels_that_ran_are_recorded(features, needs_cupti):
    assert "add_kernel" in json.dumps(features.document["inventory"])


def test_each_variant_of_a_triton_kernel_has_its_own_fingerprint(features, needs_cupti):
    (group,) = load_results(features.directory)
    adds = [each for each in group.configurations.values() if each.benchmark == "add"]
    assert len({each.operations[0].kernel.fingerprint for each in adds} - {"", None}) == 2


def test_only_the_works_own_time_counts(features):
    for name in ("own_current_stream", "slow_first_call"):
        assert 150 < features.row(name)["real_time"] < 20_000


def test_wrong_work_fails(features):
    for name in ("tolerance/atol:0.01", "wrong_half"):
        assert features.row(name)["verification"] == "failed"
    assert "stream" in features.row("wrong_stream")["error_message"]


def test_a_fault_fails_its_configuration_alone(features):
    messages = {row["tuning"]["way"]: row.get("error_message") for row in features.rows("fault/")}
    assert messages["raises"].startswith("ValueError: told to\nTraceback")
    assert messages["in work"].startswith("ZeroDivisionError: division by zero\nTraceback")
    assert 'features.py", line' in messages["in work"]
    assert messages["address"].count("illegal memory access") == 1
    assert "signal 11" in messages["crash"]
    assert "status 7" in messages["exits"]
    assert messages["right"] is None


def test_skips_give_their_reason(features):
    assert features.row("skipped/why:asked")["skip_message"] == "not today"
    assert "does not fit" in features.row("skipped/why:memory")["skip_message"]


def test_the_examples_run(tmp_path):
    matmul = run_script(ROOT / "examples/python/triton_matmul.py", tmp_path / "a", "--processes=1")
    assert matmul.code == 0, matmul.out + matmul.err
    assert "torch_matmul takes" in matmul.out
    saxpy = run_script(ROOT / "examples/python/cupy_saxpy.py", tmp_path / "b", "--processes=2")
    assert saxpy.code == 0, saxpy.out + saxpy.err
    assert "occupancy heuristic" in saxpy.out
    assert len({row["process_id"] for row in saxpy.rows()}) == 2
    assert "CUDA was started" not in matmul.err + saxpy.err


@pytest.fixture
def waiting(tmp_path):
    def write(name, us, setup=""):
        (tmp_path / "spinning.py").write_text((SCRIPTS / "spinning.py").read_text())
        (tmp_path / name).write_text(WAIT.format(us=us, setup=setup))
        return tmp_path / name

    return write


def test_a_script_that_has_started_cuda_gets_fresh_workers(waiting, tmp_path):
    done = run_script(waiting("early.py", 50, "x = cp.ones(4)"), tmp_path / "out", "--processes=2")
    assert (done.code, done.err.count("CUDA was started")) == (0, 1)
    assert len({row["process_id"] for row in done.rows()}) == 2


def test_a_gate_finds_the_slower_script(waiting, tmp_path):
    log = f"open({str(tmp_path / 'log')!r}, 'a').write('x')"
    scripts = waiting("old.py", 50, log), waiting("new.py", 100, log)
    done = python("-m", "warpgauge", "gate", *scripts, "--no-counters", cwd=tmp_path)
    assert done.code == 1, done.out + done.err
    assert (tmp_path / "log").read_text() == "xx"


def test_do_bench_and_the_fixture(tmp_path):
    flags = ("in_process.py", "--rootdir=.", "--noconftest", f"--warpgauge-out-dir={tmp_path}")
    done = run_pytest(SCRIPTS, *flags, out_dir=tmp_path)
    assert (done.code, "skipped" in done.out) == (0, False), done.out + done.err
    assert done.row("in_process.test_sum/dtype:float16/chunks:4")["real_time"] > 0
    assert "test failed" in done.row("in_process.test_fails_after_timing")["error_message"]
    assert python("-m", "warpgauge", "report", tmp_path, f"--out={tmp_path / 'report'}").code == 0


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("wg.do_bench(lambda: spin({us}))", "test_it.py"),
        (
            "def test_it(gpu_benchmark): gpu_benchmark(spin, {us})",
            "-m pytest -p warpgauge_bindings.pytest_plugin",
        ),
    ],
    ids=["do_bench", "fixture"],
)
def test_a_gate_finds_slower_work_that_was_timed_in_process(tmp_path, source, command):
    for side, us in (("old", 50), ("new", 100)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "spinning.py").write_text((SCRIPTS / "spinning.py").read_text())
        imports = "import warpgauge as wg\nfrom spinning import spin\n"
        (tmp_path / side / "test_it.py").write_text(imports + source.format(us=us))
    sides = [f"env -C {side} {sys.executable} {command}" for side in ("old", "new")]
    gate = ("-m", "warpgauge", "gate", *sides, "--budget=1")
    done = python(*gate, cwd=tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert (done.code, "left as it is" in done.out) == (1, False), done.out + done.err


def test_triton_autotunes_once_for_a_run_and_once_for_two_equal_sides(tmp_path):
    script = SCRIPTS / "autotuned.py"
    done = run_script(script, tmp_path / "out", "--processes=2", cwd=tmp_path)
    assert (done.code, "CUDA was started" in done.err) == (0, False), done.out + done.err
    assert (tmp_path / "trials").read_text() == "xx"
    flags = ["--budget=0.001", "--threshold=50%"]
    done = python("-m", "warpgauge", "gate", script, script, *flags, cwd=tmp_path)
    assert done.code == 0, done.out + done.err
    assert (tmp_path / "trials").read_text() == "xxxx"


def test_in_a_gate_torch_compiles_tuner_does_not_time_the_host():
    alone, gated = (python(SCRIPTS / "slow_host.py", **v) for v in ({}, {"WARPGAUGE_SIDE": "new"}))
    assert (alone.code, gated.code) == (0, 0), alone.err + gated.err
    assert float(gated.out) < float(alone.out) / 2
