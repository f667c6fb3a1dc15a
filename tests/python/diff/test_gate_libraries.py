"""A gate on programs whose kernels are in a shared library. The code is real, the times made up."""

import os
import shutil

import pytest
from compiled import needs_tools, nvcc, run

import fake_binary
from gated import POLICY
from judged import judge
from warpgauge.commands import gating

pytestmark = needs_tools
KERNEL = """extern "C" __global__ void add(float* x) {
  x[threadIdx.x] = x[threadIdx.x] * %s + x[0];
}
extern "C" const char* script() { return "%s"; }
"""
# Its library decides what it reports, so every build of the program itself is the same.
PROGRAM = """#include <unistd.h>
const char* script(void);
const char* mark = "warpgauge_schema";
int main(int count, char** words) { return execv(script(), words); }
"""


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch, private_locks):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", POLICY)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    root = tmp_path_factory.mktemp("builds")
    for name, factor, time_us, flags in (
        ("old", "1.1f", 40, ["-lineinfo"]),
        ("new", "1.1", 160, ["-lineinfo"]),
        ("bare", "1.1", 160, []),
    ):
        context = {"binary_hash": "equal", "gpu": {"compute_capability": "9.0"}}
        times = {"add/64": time_us}
        script = fake_binary.install(root / name / "script", times, code={"add": name}, **context)
        shared = "-arch=sm_90", "-shared", "-Xcompiler=-fPIC"
        nvcc(root / name / "lib", "libkernels.so", KERNEL % (factor, script), *shared, *flags)
    (root / "main.c").write_text(PROGRAM)
    run(root, "cc", "main.c", "-Lold/lib", "-lkernels", "-Wl,-rpath,$ORIGIN/lib", "-o", "bench")
    for name in ("old", "new", "bare"):
        shutil.copy(root / "bench", root / name)
    return root


def gate(tmp_path, baseline, candidate):
    result = judge(tmp_path, "gate", baseline, candidate, "--no-counters", "--out-dir", tmp_path)
    return result, " ".join(result.document["notes"])


def test_a_change_in_the_library_is_found_at_its_line(builds, tmp_path):
    result, notes = gate(tmp_path, builds / "old/bench", builds / "new/bench")
    cause = result.worst["causes"][0]
    assert (result.code, cause["what"][:4]) == (1, "fp64")
    assert cause["where"].endswith("new/lib/libkernels.cu:2")
    assert "same binary" not in notes
    assert "-lineinfo" not in notes
    again = judge(tmp_path, "compare", tmp_path / "baseline", tmp_path / "candidate")
    assert again.worst["causes"] == result.worst["causes"]


def test_without_line_tables_a_note_says_how_to_get_them(builds, tmp_path):
    result, notes = gate(tmp_path, builds / "old/bench", builds / "bare/bench")
    assert result.worst["causes"][0]["what"].startswith("fp64")
    assert notes.count("-lineinfo") == 1


def test_a_copy_that_loads_the_same_library_does_not_pass(builds, tmp_path, capsys):
    copy = shutil.copy(builds / "new/bench", builds / "new/bench-before")
    assert gate(tmp_path, copy, builds / "new/bench")[0].code == 3
    assert "Both sides load the same" in capsys.readouterr().out


def test_a_program_against_itself_passes(builds, tmp_path):
    result, notes = gate(tmp_path, builds / "new/bench", builds / "new/bench")
    assert (result.code, "same binary" in notes) == (0, True)


@pytest.mark.parametrize(("was_rebuilt", "code"), [(False, 0), (True, 3)])
def test_a_library_elsewhere_is_a_dependency_unless_it_was_rebuilt(
    builds, tmp_path, monkeypatch, was_rebuilt, code
):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(builds / "new/lib"))
    (tmp_path / "bin").mkdir()
    programs = [shutil.copy(builds / "bench", tmp_path / "bin" / name) for name in "ab"]
    if was_rebuilt:
        os.utime(programs[0], (0, 0))
    result, _ = gate(tmp_path, *programs)
    assert result.code == code
    assert "both sides load the same libkernels.so" in result.document["summary"]


@pytest.mark.parametrize(("opened_before", "code"), [("old", 0), ("new", 3)])
def test_a_library_that_is_opened_counts_like_a_linked_one(builds, tmp_path, opened_before, code):
    source = PROGRAM.replace("script()", 'getenv("SCRIPT")').replace("<unistd.h>", "<stdlib.h>")
    (tmp_path / "main.c").write_text(f"#include <unistd.h>\n{source}")
    run(tmp_path, "cc", "main.c", "-o", "bench")
    commands = []
    for side, opened in (("old", opened_before), ("new", "new")):
        library = str(builds / opened / "lib/libkernels.so")
        script = fake_binary.install(
            tmp_path / side, {"add/64": 40}, opens=library, binary_hash="1"
        )
        program = shutil.copy(tmp_path / "bench", builds / side / "opening")
        commands.append(f"SCRIPT={script} {program}")
    result, notes = gate(tmp_path, *commands)
    assert result.code == code
    assert ("load the same libkernels.so" in result.document["summary"]) == bool(code)
    assert bool(code) or "same binary" not in notes
