"""Gates real pytest-benchmark suites, whose clock is made up, and scripts that call do_bench."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import synthetic
from judged import judge
from warpgauge.drivers import tracer
from warpgauge.drivers.program import Program

pytest.importorskip("pytest_benchmark")
PYTEST = f"{sys.executable} -m pytest -p pytest_benchmark.plugin"
SUITE = """
import itertools, pathlib, pytest, kernel

now = 0.0

def work(seconds):
    global now
    now += seconds

pytestmark = pytest.mark.benchmark(timer=lambda: now + 1e-9 * next(ticks))
ticks = itertools.count()

@pytest.mark.parametrize("kind", [float])
@pytest.mark.parametrize("block", [64, 256])
def test_add(benchmark, block, kind):
    benchmark(work, 1 / block)

def test_sum(benchmark):
    benchmark(work, kernel.SECONDS)
    assert kernel.SECONDS < 1, "a secret"

def test_no_benchmark():
    pathlib.Path("ran").touch()
"""


@pytest.fixture(autouse=True)
def quick_start(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def tree(name, seconds=0.01, suite=SUITE, options=""):
    Path(name).mkdir()
    Path(name, "pytest.ini").write_text(f"[pytest]\naddopts = {options}\n")
    Path(name, "test_it.py").write_text(suite)
    if seconds:
        Path(name, "kernel.py").write_text(f"SECONDS = {seconds}\n")
    return f"env -C {name} {PYTEST}"


def test_a_slower_test_is_found_and_only_benchmarks_run(tmp_path, capsys):
    sides = (
        tree("old", options="--benchmark-disable"),
        tree("new", 0.011, options="--benchmark-skip"),
    )
    result = judge(tmp_path, "gate", *sides)
    assert (result.code, result.verdicts) == (1, ["regression", "same", "same"])
    assert result.worst["name"] == "test_it.py::test_sum"
    assert [each["workload"] for each in result.curves("best")] == ["test_it.py::test_add/id:float"]
    assert not list(tmp_path.glob("*/ran"))
    again = shlex.split(re.search(r"  warpgauge (gate .*)", capsys.readouterr().out)[1])
    assert judge(tmp_path, *again).verdicts == ["regression"]


def test_for_its_causes_a_test_does_its_work_once(tmp_path, fake_card, monkeypatch):
    def operations_of(command, flags, timeout_s):
        said = Program(command).run([*flags, "-s"], wants_output=True).output
        calls.append(said.count("working"))
        return ()

    calls = []
    monkeypatch.setattr(tracer, "operations_of", operations_of)
    suite = SUITE.replace("now += seconds", "now += seconds; print('working')")
    assert judge(tmp_path, "gate", tree("old", suite=suite), tree("new", 0.02, suite)).code == 1
    assert calls == [1, 1]


def test_neither_side_gets_the_graphs_that_the_other_compiled(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_AUTOGRAD_CACHE", "1")
    suite = f"import os; assert os.environ['TORCHINDUCTOR_AUTOGRAD_CACHE'] == '0'\n{SUITE}"
    sides = tree("old", suite=suite), tree("new", suite=suite)
    assert judge(tmp_path, "gate", *sides).code == 0


def test_a_test_that_fails_after_its_timing_fails_the_gate(tmp_path):
    result = judge(tmp_path, "gate", tree("old"), tree("new", 2))
    assert (result.code, result.worst["verdict"]) == (3, "failed")
    assert "AssertionError" in result.worst["message"]
    assert "secret" not in json.dumps(result.document)


def test_sides_that_import_one_copy_of_the_project_do_not_pass(tmp_path, capsys):
    old = tree("old", None).replace("old", f"old PYTHONPATH={tmp_path / 'new'}", 1)
    assert judge(tmp_path, "gate", old, tree("new")).code == 3
    assert "Both sides import the same" in capsys.readouterr().out


@pytest.mark.parametrize("generated", [f"{'A2' * 26}/launcher.py", f"b7/{'c7' * 26}.py"])
def test_sides_may_share_what_a_compiler_generated(tmp_path, generated):
    file = tmp_path / "new/cache" / generated
    suite = f"import sys; sys.path.append({str(file.parent)!r}); import {file.stem}\n{SUITE}"
    sides = tree("old", suite=suite), tree("new", suite=suite)
    file.parent.mkdir(parents=True)
    file.touch()
    result = judge(tmp_path, "gate", *sides)
    assert (result.code, "import the same" in json.dumps(result.document)) == (0, False)


@pytest.mark.parametrize(
    ("suite", "cause"),
    [("def test_it(): pass", "--as command"), ("import absent", "exited with 2")],
)
def test_a_suite_that_times_nothing_is_no_pass(tmp_path, capsys, suite, cause):
    assert judge(tmp_path, "gate", tree("old", suite=suite), tree("new")).code == 3
    assert cause in capsys.readouterr().err


def test_our_fixtures_rows_are_traced_to_their_tests(tmp_path):
    """The fixture needs a GPU, so a stand-in writes its file."""
    suite = f"""
import pathlib, pytest, sys, kernel
sys.path.insert(0, {str(Path(synthetic.__file__).parent)!r})
import synthetic
rows = []

@pytest.fixture
def gpu_benchmark(request):
    yield lambda time, **axes: rows.extend(
        synthetic.rows([time], "test_it.test_add", workload={{}}, tuning=axes)
    )
    folder = request.config.getoption("warpgauge_out_dir")
    synthetic.write_result(pathlib.Path(folder, "gpu.json"), rows)

@pytest.mark.parametrize("block", [64, 128, 256])
def test_add(gpu_benchmark, block):
    with open("ran", "a+") as ran:
        print(block, file=ran)
        noise = ran.tell() % 3 * kernel.SECONDS * (block == 64)
    gpu_benchmark(6400 / block + 9 * noise, block=block)
"""
    sides = tree("old", 1, suite), tree("new", -1, suite)
    for name in ("old", "new"):
        Path(name, "option.py").write_text(
            "def pytest_addoption(parser): parser.addoption('--warpgauge-out-dir')"
        )
    judge(tmp_path, "gate", *(f"{each} -p option" for each in sides))
    assert Path("new/ran").read_text().split() == ["64", "128", "256"] * 3 + ["64"]


def do_bench_script(name, *calls):
    """With a stand-in for the binding's log, since do_bench needs a GPU."""
    lines = [
        {"caller": "add", "arguments": arguments, "script": name, "sources": []}
        | {"row": synthetic.rows([time])[0], "context": synthetic.document([])["context"]}
        for arguments, time in calls
    ]
    log = "\n".join(map(json.dumps, lines))
    Path(name).write_text(
        "import os\nif False:\n    import warpgauge as wg\n    wg.do_bench(print)\n"
        f"open(os.environ['WARPGAUGE_CALL_LOG'], 'a').write({log!r})"
    )
    return name


def test_calls_of_do_bench_pair_by_their_callers_arguments(tmp_path, fake_card):
    old = do_bench_script("old.py", ({"n": 1}, 10), ({"n": 2}, 20), ({}, 5), ({}, 50))
    new = do_bench_script("new.py", ({"n": 2}, 22), ({"n": 1}, 10), ({}, 1), ({}, 5), ({}, 50))
    verdicts = judge(tmp_path, "gate", old, new).document["verdicts"]
    found = {each["name"]: each["verdict"] for each in verdicts}
    assert (found["add/n:1"], found["add/n:2"]) == ("same", "regression")
    assert (found["add/call:1 of 2"], found["add/call:1 of 3"]) == ("missing", "new")


@pytest.mark.parametrize("kind", ["pytest", "do_bench"])
def test_the_sides_tuners_share_a_folder_with_no_other_gate(tmp_path, fake_card, kind):
    log = tmp_path / "folders"
    told = f"import os; print(os.environ['WARPGAUGE_TUNING_DIR'], file=open({str(log)!r}, 'a'))\n"
    if kind == "pytest":
        sides = [tree(each, suite=told + SUITE) for each in ("old", "new")]
    else:
        sides = [do_bench_script(each, ({}, 10)) for each in ("old.py", "new.py")]
        for each in map(Path, sides):
            each.write_text(told + each.read_text())
    for gates in (1, 2):
        assert judge(tmp_path, "gate", *sides).code == 0
        assert len(set(log.read_text().splitlines())) == gates


def test_test_functions_are_spread_over_the_cards(tmp_path, fake_card, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    result = judge(tmp_path, "gate", tree("old"), tree("new", 0.011), "--devices=all")
    assert (result.code, result.verdicts) == (1, ["regression", "same", "same"])
    files = sorted(Path("warpgauge-gate/candidate").iterdir())
    found = [{row["benchmark"] for row in json.loads(f.read_text())["benchmarks"]} for f in files]
    assert found == [{"test_it.py::test_add"}, {"test_it.py::test_sum"}]
