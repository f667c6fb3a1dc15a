"""A gate on programs that leave their code behind. The code is real; times and samples are not."""

import csv
import re
import sys

import pytest
from compiled import diff, needs_tools, nvcc, run
from programs import BUILD, program

import fake_binary
from gated import POLICY
from judged import judge
from warpgauge.code.tools import installations
from warpgauge.commands import gating
from warpgauge.drivers import tracer
from warpgauge.explain import profiler

pytestmark = needs_tools
KERNEL = """%s
extern "C" __global__ void add(float* x, int* count) {
  float value = x[threadIdx.x];
  %s
  x[threadIdx.x] = value * 3;
}
"""
CONSTANT = "__constant__ float table[4]; __global__ void other(float* x) { *x = table[1]; }"
SOURCES = {
    "old": KERNEL % ("", ""),
    "new": KERNEL % ("", "atomicAdd(count + threadIdx.x, 1); if (value < 0) value *= 1.1;"),
    "constant": KERNEL % (CONSTANT, ""),
}
ENTRY = 0x7F0000


@pytest.fixture(scope="module")
def cubins(tmp_path_factory):
    root = tmp_path_factory.mktemp("cubins")
    for name, source in SOURCES.items():
        nvcc(root, f"{name}.cubin", source, "-cubin", "-arch=sm_90", "-lineinfo")
    run(root, "git", "init", "--quiet")
    return root


@pytest.fixture
def gate(cubins, tmp_path, monkeypatch, private_locks):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", POLICY)
    monkeypatch.setattr(profiler, "installations", lambda tool: list(tmp_path.glob("ncu")))
    monkeypatch.chdir(cubins)

    def of(name, times_us=(40, 80), setting=""):
        programs = [
            setting
            + fake_binary.install(
                tmp_path / side,
                {"add/64": time_us},
                code={"add": side},
                leaves=str(cubins / f"{side}.cubin"),
            )
            for side, time_us in zip(("old", name), times_us, strict=True)
        ]
        return judge(tmp_path, "gate", *programs, "--out-dir", tmp_path / "out")

    return of


def install_ncu(folder, cubins):
    """In what it reports, no fp64 instruction runs, and warps wait at the atomic."""
    for side in ("old", "new"):
        listing = run(cubins, installations("cuobjdump")[0], "-sass", f"{side}.cubin")
        code = re.findall(r"/\*([0-9a-f]{4})\*/\s+(.*?);", listing)

        def cell(value, code=code):
            return f"1 ({'; '.join(f'{ENTRY + int(at, 16):#x}: {value(op)}' for at, op in code)})"

        row = {
            "Push/Pop_Range": f":{fake_binary._rows('add/64', 1)[0]['name']}:",
            "Kernel Name": "add",
            "gpu__time_duration.sum": "1,000" if side == "old" else "2,000",
            "launch__function_pcs": f"{ENTRY} (0: {ENTRY})",
            "inst_executed": cell(lambda op: 0 if re.search("F64|DMUL", op) else "1,000"),
            "smsp__pcsamp_warps_issue_stalled_wait": cell(lambda op: 20),
            "smsp__pcsamp_warps_issue_stalled_lg_throttle": cell(lambda op: 900 * ("RED" in op)),
        }
        with (folder / f"{side}.csv").open("w") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([row, row.values()])
    (folder / "ncu").write_text(
        f"#!{sys.executable} -S\nimport shutil, sys\n"
        "_, report, _, log, program, *_ = sys.argv[sys.argv.index('--export') :]\n"
        "shutil.copy(program + '.csv', log), shutil.copy(log, report)\n"
    )
    (folder / "ncu").chmod(0o755)


def test_a_kernel_from_no_file_is_compared_and_its_cubins_are_kept(gate, tmp_path):
    cause = gate("new").worst["causes"][0]
    assert (cause["what"][:4], cause["where"]) == ("fp64", "new.cu:4")
    kept = tmp_path / "out/evidence"
    assert diff(kept / "baseline", kept / "candidate").having("changed") == {"add"}

    own = kept / "candidate/mine.cubin"
    own.write_text("the user's")
    assert gate("new", times_us=(40, 40)).code == 0
    assert list(kept.glob("*/*")) == [own]


def test_what_ran_decides_and_the_report_is_kept(gate, cubins, tmp_path):
    install_ncu(tmp_path, cubins)
    causes = gate("new").worst["causes"]
    assert causes[0]["what"] == "executed atomics 0 → 1,000"
    assert not any("fp64" in each["what"] for each in causes)
    assert re.fullmatch(r"share of the stalls .* → \d\d%, waiting for global.*", causes[-1]["what"])
    assert causes[0]["where"] == causes[-1]["where"] == "new.cu:4"
    assert len(list(tmp_path.glob("out/evidence/*/*.ncu-rep"))) == 2
    again = judge(tmp_path, "compare", tmp_path / "out/baseline", tmp_path / "out/candidate")
    assert again.worst["causes"] == causes


def test_the_pull_request_gets_an_annotation(gate, monkeypatch, capfd):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    gate("new")
    assert re.search(r"^::error file=new.cu,line=4,.*::add.*: fp64", capfd.readouterr().out, re.M)


@pytest.mark.parametrize(("time_us", "words"), [(2.2, "__constant__ (table)"), (9, "is unknown")])
def test_a_first_constant_explains_only_a_small_change(gate, time_us, words):
    assert words in gate("constant", times_us=(2, time_us)).worst["causes"][0]["what"]


def test_a_file_with_a_settings_value_is_not_kept(gate, cubins, tmp_path):
    assert gate("new", setting=f"SOURCES={cubins} ").code == 1
    stored = [each.read_bytes() for each in (tmp_path / "out").rglob("*") if each.is_file()]
    assert stored
    assert not any(bytes(cubins) in each for each in stored)


def test_a_plain_command_leaves_its_code(cubins, tmp_path, monkeypatch, private_locks):
    monkeypatch.setenv(tracer.LIBRARY_VARIABLE, program(tracer.LIBRARY))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD.absolute() / "tests/pretend_cuda"))
    commands = (
        f"{program('tests/pretend_program')} module:{cubins / side}.cubin add:{time_us}:10"
        for side, time_us in (("old", 40), ("new", 80))
    )
    result = judge(tmp_path, "gate", *commands, "--out-dir", tmp_path)
    for verdict in result.document["verdicts"]:
        assert any(each["what"].count("fp64") for each in verdict["causes"])
