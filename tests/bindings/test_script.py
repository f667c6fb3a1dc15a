"""A script as a benchmark program, as far as that needs no GPU."""

import textwrap

import pytest
from programs import BUILD
from python_programs import ROOT, environment, python, require_binding, run_pytest

from pipeline import commit_all

require_binding()

ADD = """
@wg.benchmark(workload={"n": [1 << 20]}, tune={"block": [128, 256]})
def add(case): ...
"""


@pytest.fixture
def script(tmp_path):
    def write(benchmarks, name="bench.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"import warpgauge as wg\n{textwrap.dedent(benchmarks)}\nwg.main()\n")
        return path

    return write


def listed(path, *flags):
    done = python(path, "--benchmark_list_tests", *flags)
    assert done.code == 0, done.err
    return [name.removesuffix("/manual_time") for name in done.out.splitlines()]


def test_it_lists_its_benchmarks_and_a_run_exits_4(script):
    path = script(ADD)
    names = python(path, "--benchmark_list_tests").out.split()
    assert names == [f"add/n:1048576/block:{block}/manual_time" for block in (128, 256)]
    done = python(path)
    assert done.code == 4
    assert done.err.startswith("warpgauge: no usable GPU")


def test_it_takes_the_flags_of_a_compiled_program(script):
    path = script(ADD)
    assert listed(path, "--axis=block=64", "--axis=n=5") == ["add/n:5/block:64"]
    assert listed(path, "--benchmark_filter=256") == ["add/n:1048576/block:256"]
    assert python(path, "--version").out.startswith("warpgauge ")
    assert python(path, "--no-such-flag").code == 2
    assert python(path, "--benchmark_filter=nothing").code == 3


def test_the_axis_flag_adds_only_values_that_are_their_own_names(script):
    path = script("""
        @wg.benchmark(workload={"causal": [True], "shape": [(2, 3), (4, 5)], "way": ["up"]})
        def attend(case): ...
    """)
    names = listed(path, "--axis=shape=4x5", "--axis=way=down")
    assert names == ["attend/causal:True/shape:4x5/way:down"]
    done = python(path, "--axis=causal=False")
    assert (done.code, "False is not in it" in done.err) == (2, True)


def test_restrictions_see_the_values_and_not_their_names(script):
    path = script("""
        @wg.benchmark(
            name="copy",
            workload={"shape": [(2, 3), (4, 5)], "fast": [True, False]},
            tune=[{"x": 1, "y": 2}, {"x": 3, "y": 4}],
            where=lambda p: p["fast"] and p["shape"][0] > p["x"],
        )
        def body(case): ...

        @wg.benchmark
        def bare(case): ...
    """)
    assert listed(path) == [
        "copy/shape:2x3/fast:True/x:1/y:2",
        "copy/shape:4x5/fast:True/x:1/y:2",
        "copy/shape:4x5/fast:True/x:3/y:4",
        "bare",
    ]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ('tune={"block": []}', "axis 'block' has no values"),
        ('tune={"block": [1]}, ship={"blok": 1}', "blok"),
        ('reference_for="absent"', "absent"),
        ('tune={"block": [1]}, where=lambda p: p["blok"]', "KeyError: 'blok'"),
    ],
)
def test_a_mistake_in_a_registration_is_named(script, options, complaint):
    done = python(script(f"@wg.benchmark({options})\ndef add(case): ..."), "--benchmark_list_tests")
    assert done.code in (2, 3)
    assert complaint in done.err


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("tune=[]", "combinations is empty"),
        ('tune={"block": [1]}, ship_on={"block": 1}', "dict from axis to value, not 1"),
        ('marks={"old": 1}', "dict from axis to value, not 1"),
        ("reference_for=print", "reference_for takes benchmarks"),
    ],
)
def test_an_argument_of_the_wrong_form_raises_where_it_stands(script, options, complaint):
    done = python(script(f"@wg.benchmark({options})\ndef add(case): ..."))
    assert 'bench.py", line 2' in done.err
    assert complaint in done.err.splitlines()[-1]


def test_a_script_imports_once_however_many_workers_start(script, tmp_path):
    path = script(f"open({str(tmp_path / 'log')!r}, 'a').write('imported\\n')\n{ADD}")
    assert python(path).code == 4
    assert (tmp_path / "log").read_text() == "imported\n"


def test_a_gate_takes_two_commands_and_imports_once_for_each(script, tmp_path):
    noted = f"print('loading')\nopen({str(tmp_path / 'log')!r}, 'a').write('x')\n{ADD}"
    old, new = (script(noted, f"{side}/bench.py") for side in ("old tree", "new"))
    flags = ["--out-dir", tmp_path / "gate", "--", "--shard=1/2"]
    done = python("-m", "warpgauge", "gate", old, f"A=1 '{new}' --cache hot", *flags)
    assert (done.code, "no usable GPU" in done.err) == (4, True)
    assert (tmp_path / "log").read_text() == "xx"


@pytest.mark.parametrize(("cache", "code"), [("hot", 4), ("warm", 2)])
def test_a_gate_keeps_the_flags_of_a_script_that_has_its_own(tmp_path, cache, code):
    path = tmp_path / "bench.py"
    path.write_text(
        "import argparse, warpgauge as wg\n"
        "parser = argparse.ArgumentParser()\n"
        "parser.add_argument('--mark')\n"
        "own, flags = parser.parse_known_args()\n"
        f"open({str(tmp_path / 'log')!r}, 'a').write(own.mark)\n{ADD}\nwg.main(flags)\n"
    )
    command = f"{path} --mark x --cache {cache}"
    done = python("-m", "warpgauge", "gate", command, command, "--out-dir", tmp_path / "gate")
    assert done.code == code, done.err
    assert (tmp_path / "log").read_text() == "xx"


def test_a_gate_asks_a_silent_script_for_main(tmp_path):
    (path := tmp_path / "bench.py").touch()
    done = python("-m", "warpgauge", "gate", path, path, "--as=warpgauge", cwd=tmp_path)
    assert (done.code, "must call warpgauge.main()" in done.err) == (3, True)


PRINTS_IDENTITY = """
import helper, unittest.mock, warpgauge_bindings.identity as identity
identity._native = unittest.mock.Mock(set_interpreter=lambda *facts: print(*facts[1:3]))
identity.describe_script()
"""


def test_the_hash_follows_the_code_and_not_the_folder(tmp_path):
    def identity(folder, helper):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "bench.py").write_text(PRINTS_IDENTITY)
        (tmp_path / folder / "helper.py").write_text(helper)
        return python("-B", tmp_path / folder / "bench.py", WARPGAUGE_GIT_COMMIT="").out.split()

    assert identity("a", "n = 1") == identity("b", "n = 1") != identity("b", "n = 2")
    (tmp_path / "a/kernel.cu").write_text("// first")
    commit = commit_all(tmp_path / "a")
    clean = identity("a", "n = 1")
    (tmp_path / "a/kernel.cu").write_text("// second")
    edited = identity("a", "n = 1")
    assert (clean[1], edited[1]) == (commit, f"{commit}-dirty")
    assert clean[0] != edited[0]


def test_what_only_some_processes_import_is_no_rebuild(tmp_path):
    (tmp_path / "bench.py").write_text(PRINTS_IDENTITY)
    helper = "import os; __import__(os.environ['COMPILER'])\n"

    def hash_with(compiler, edit=""):
        (tmp_path / "helper.py").write_text(helper + edit)
        variables = {"COMPILER": compiler, "WARPGAUGE_FIRST_MODULES": str(tmp_path / "first")}
        return python("-B", tmp_path / "bench.py", **variables).out.split()[0]

    assert hash_with("wave") == hash_with("os") == hash_with("smtplib") != hash_with("wave", "1")


def test_in_this_process_no_gpu_is_an_exception():
    done = python("-c", "from warpgauge import do_bench; do_bench(print)")
    assert "NoGpuError" in done.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("flags", "complaint"), [("", "NoGpuError"), ("'--out-dir=x'", "--out-dir works only in a")]
)
def test_a_reference_line_runs_alone_with_the_flags_that_can_work(script, flags, complaint):
    path = script(f"{ADD}\nwg.benchmark(name='line', reference_for=add)(print).run({flags})")
    assert complaint in python(path).err.splitlines()[-1]


def test_the_fixture_skips_without_a_gpu(tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it(gpu_benchmark): gpu_benchmark(print)")
    done = run_pytest(tmp_path, "--warpgauge-out-dir=out")
    assert (done.code, "no usable GPU" in done.out) == (0, True)
    assert not (tmp_path / "out").exists()
    assert run_pytest(tmp_path, "--warpgauge-flags=--nonsense").code == pytest.ExitCode.USAGE_ERROR


def test_a_switch_makes_the_fixture_fail_without_a_gpu(tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it(gpu_benchmark): gpu_benchmark(print)")
    done = run_pytest(tmp_path, WARPGAUGE_REQUIRE_GPU="1")
    assert (done.code, "no usable GPU" in done.out) == (1, True)


def test_the_plugin_works_with_the_oldest_pytest_that_we_allow(tmp_path):
    oldest = BUILD / "oldest-pytest"
    if not (oldest / "pytest").is_dir():
        pytest.skip("the oldest pytest is not installed: run .ci/run")
    (tmp_path / "test_it.py").write_text(
        "import pytest\n"
        "def test_plain(): assert pytest.__version__ == '7.0.0'\n"
        "def test_timed(gpu_benchmark): gpu_benchmark(print)\n"
    )
    done = run_pytest(tmp_path, PYTHONPATH=f"{oldest}:{environment()['PYTHONPATH']}")
    assert (done.code, "1 passed, 1 skipped" in done.out) == (0, True), done.out + done.err


def test_without_the_binding_the_package_says_what_to_install():
    code = "import sys; sys.modules['warpgauge_bindings'] = None; import warpgauge as wg"
    assert python("-c", code, cwd=ROOT).code == 0
    last_line = python("-c", f"{code}; wg.benchmark", cwd=ROOT).err.splitlines()[-1]
    assert "warpgauge-bindings" in last_line
    assert "#subdirectory=bindings" in last_line
