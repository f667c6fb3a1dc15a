"""The kernel suite and the examples."""

import shutil
import subprocess

import pytest
from programs import ON_HIP, cuda_only, program, run

AWKWARD = ("--axis=n=0,1,31,1025,100003", "--axis=rows=0,1,257", "--axis=columns=1,131")


def assert_verified(result):
    assert result.code == 0, result.out + result.err
    rows = result.rows()
    assert len({row["benchmark"] for row in rows}) == (10 if ON_HIP else 14)
    for row in rows:
        assert row["verification"] == "passed" or "registers" in row["skip_message"], row


def test_every_configuration_is_right_at_awkward_sizes(tmp_path):
    assert_verified(run("warpgauge_bench", tmp_path, "--benchmark_dry_run", *AWKWARD))


@cuda_only
@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck", "synccheck"])
def test_the_suite_is_clean_under_compute_sanitizer(tmp_path, tool):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not installed")
    wrapper = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=9"]
    sizes = (
        "--axis=n=40003",
        "--axis=rows=67",
        "--axis=columns=131",
        "--axis=bins=100",
        "--cache=hot",
    )
    # The hold and the warm-up are worth a look once; the other tools are far slower.
    mode = ("--profile",)
    if tool == "memcheck":
        wrapper.append("--leak-check=full")
        mode = ("--in-process", "--benchmark_dry_run")
    assert_verified(run("warpgauge_bench", tmp_path, *mode, *sizes, wrapper=wrapper))


def test_the_heuristic_is_measured_though_not_listed(tmp_path):
    flags = ("--benchmark_filter=saxpy", "--axis=block=96", "--processes=1")
    result = run("warpgauge_bench", tmp_path, *flags)
    (added,) = [row for row in result.rows() if row.get("heuristic_only")]
    assert added["block"][0] == added["heuristic_block"]
    assert result.document["workloads"][0]["heuristic"] == added["name"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("saxpy_by_heuristic", "saxpy is right", marks=cuda_only),
        ("block_32_against_automatic", "occupancy="),
    ],
)
def test_example(name, text):
    done = subprocess.run([program(f"examples/{name}")], capture_output=True, text=True, check=True)
    assert text in done.stdout
