"""Wrong work never gets a time, and right work that resembles it does: in C++ and in Python."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from programs import cuda_only, run, skip_unless_required
from python_programs import require_binding, run_script

pytestmark = cuda_only
SCRIPTS = Path(__file__).parent / "scripts"


@pytest.fixture(scope="module", params=["events", "graph"])
def timer(request):
    return request.param


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, timer):
    directory = tmp_path_factory.mktemp("compiled")
    return run("tests/wrong_work_bench", directory, "--processes=1", f"--timer={timer}")


@pytest.fixture(scope="module")
def script(tmp_path_factory, timer, needs_frameworks):
    require_binding()
    directory = tmp_path_factory.mktemp("script")
    return run_script(SCRIPTS / "wrong_work.py", directory, "--processes=1", f"--timer={timer}")


def messages(result, prefix):
    return {
        row["name"]: row["error_message"] for row in result.rows(prefix) if not row["real_time"]
    }


def test_right_compiled_work_passes(compiled):
    assert (len(compiled.rows("right_")), messages(compiled, "right_")) == (8, {})
    assert compiled.row("right_awaited_stream")["real_time"] > 60
    assert "one set of inputs" in compiled.row("right_only_for_its_values")["warnings"][0]
    assert "crashed" not in compiled.row("right_exits_on_errors").get("timer_fallback", "")


def test_wrong_compiled_work_fails(compiled):
    assert "remembered" in compiled.row("wrong_remembers")["error_message"]
    assert compiled.row("wrong_zeros")["verification"] == "failed"


def test_wrong_output_in_a_graph_is_not_forgiven(compiled, timer):
    expected = "failed" if timer == "graph" else "passed"
    assert compiled.row("wrong_in_a_graph")["verification"] == expected


def test_the_trace_finds_short_stray_work(compiled, needs_cupti):
    assert "cannot be timed" in compiled.row("wrong_short_stray")["error_message"]


def test_right_python_work_passes(script):
    assert (len(script.rows("right_")), messages(script, "right_")) == (8, {})
    assert [row["name"] for row in script.rows("right_") if row.get("warnings")] == []
    assert script.row("right_awaited_stream")["real_time"] > 60


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wrong_remembers", "remembered"),
        ("wrong_on_other_values", "on other input values"),
        ("wrong_reads_fresh_memory", "wrong output"),
        ("wrong_zeros", "wrong output"),
        ("wrong_past_the_end/of:torch", "past the end of an array of 4004 bytes"),
        ("wrong_past_the_end/of:cupy", "past the end of an array of 4004 bytes"),
    ],
)
def test_wrong_python_work_fails(script, name, cause):
    assert cause in script.row(name)["error_message"]


@pytest.mark.parametrize("how", ["declared", "presumed"])
def test_a_changed_python_input_is_named(script, how):
    assert "which is an input" in script.row(f"changes_input/how:{how}")["warnings"][0]


def test_jax_is_checked_and_is_timed_or_refused(tmp_path):
    require_binding()
    if not find_spec("jax"):
        skip_unless_required("needs jax")
    result = run_script(SCRIPTS / "from_jax.py", tmp_path, "--processes=1")
    awaited = result.row("add/wait:yes")
    assert awaited["verification"] == "passed", awaited
    assert awaited["real_time"] > 10
    unawaited = result.row("add/wait:no")
    assert unawaited["real_time"] > 10 or "cannot be timed" in unawaited["error_message"]
