"""Builds for an AMD card with hipcc, and runs what needs no card."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import BUILD

from pipeline import ROOT

HIP_BUILD = BUILD / "hip-amd"
FOR_AMD = ("-DCMAKE_CXX_COMPILER=hipcc", "-DCMAKE_HIP_ARCHITECTURES=gfx90a")

pytestmark = pytest.mark.skipif(not shutil.which("hipcc"), reason="hipcc is not installed")


def call(*words):
    return subprocess.run(words, capture_output=True, text=True, check=False)


def build(source, directory, *options):
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    for words in (["-S", source, "-B", directory, *options], ["--build", directory, "-j", jobs]):
        done = call("cmake", *words)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def bench():
    """Everything is built, so the tests' programs and the example compile for AMD too."""
    build(ROOT, HIP_BUILD, "-DWARPGAUGE_PLATFORM=hip", "-DWARPGAUGE_WERROR=ON", *FOR_AMD)
    return HIP_BUILD / "warpgauge_bench"


@pytest.fixture(scope="module")
def hip_prefix(bench, tmp_path_factory):
    directory = tmp_path_factory.mktemp("hip")
    subprocess.run(["cmake", "--install", HIP_BUILD, "--prefix", directory], check=True)
    return directory


def listed(program):
    done = call(program, "--benchmark_list_tests")
    assert done.returncode == 0, done.stderr
    return {name.partition("/")[0] for name in done.stdout.split()}


def test_the_suite_lists_its_own_kernels(bench):
    textbook = {"vector_add", "reduce_sum", "saxpy", "vector_mul", "histogram", "transpose"}
    assert listed(bench) == textbook | {"for_each", "tuned_add", "tuned_reduce", "linear_ode"}


def test_types_are_named_as_on_cuda(bench):
    assert "/load:float4/" in call(bench, "--benchmark_list_tests").stdout


def test_it_holds_code_for_the_card_and_nothing_of_cuda(bench):
    contents = bench.read_bytes()
    assert b"amdgcn-amd-amdhsa--gfx90a" in contents
    assert b"libamdhip64" in contents
    for name in (b"libcuda", b"cudaMalloc", b"libnvidia", b"libcupti"):
        assert name not in contents


def test_a_run_without_a_card_exits_4(bench, tmp_path):
    if Path("/dev/kfd").exists():
        pytest.skip("this machine has an AMD card")
    done = call(bench, f"--out-dir={tmp_path}")
    assert (done.returncode, list(tmp_path.iterdir())) == (4, [])
    assert "no AMD driver" in done.stderr


@pytest.mark.parametrize("flag", ["--timer=graph", "--kernels-only"])
def test_cudas_flags_are_refused_and_not_offered(bench, flag):
    done = call(bench, flag)
    assert (done.returncode, "needs CUDA" in done.stderr) == (2, True)
    assert flag.partition("=")[0] not in call(bench, "--help").stdout


def test_another_project_finds_the_package(hip_prefix, tmp_path):
    build(ROOT / "examples/hip", tmp_path, f"-DCMAKE_PREFIX_PATH={hip_prefix}", FOR_AMD[0])
    assert listed(tmp_path / "bench") == {"scale", "copy"}
    assert b"amdhsa--gfx803" not in (tmp_path / "bench").read_bytes()  # hipcc's own default


@pytest.mark.parametrize("header", ["occupancy", "launch", "launch/wisdom", "runtime_benchmark"])
def test_cudas_headers_say_so_first(tmp_path, header):
    (tmp_path / "use.cpp").write_text(f"#include <warpgauge/{header}.hpp>\n")
    flags = ("--offload-arch=gfx90a", "-std=c++17", "-E", f"-I{ROOT / 'include'}")
    errors = call("hipcc", *flags, tmp_path / "use.cpp").stderr.splitlines()
    assert "need CUDA, not HIP" in next(line for line in errors if "error" in line)


def test_a_wrong_choice_of_platform_is_explained(tmp_path):
    for options, advice in (
        (["-DWARPGAUGE_PLATFORM=rocm"], "cuda or hip"),
        (["-DWARPGAUGE_PLATFORM=hip", "-DCMAKE_CXX_COMPILER=g++"], "CXX_COMPILER=hipcc"),
    ):
        done = call("cmake", "-S", ROOT, "-B", tmp_path / advice, *options)
        assert (done.returncode, advice in done.stderr) == (1, True)
