"""find_package, FetchContent and pkg-config, from CUDA projects and from plain C++ ones."""

import json
import re
import shutil
import subprocess

import pytest

from pipeline import ROOT, commit_all
from warpgauge.drivers import tracer

pytestmark = pytest.mark.usefixtures("toolchain")

# A plain benchmark gives a result file where there is no GPU.
ON_THE_HOST = """
#include <benchmark/benchmark.h>
static void on_the_host(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::ClobberMemory();
}
BENCHMARK(on_the_host);
"""
USES_OCCUPANCY = """#include <warpgauge/occupancy.hpp>
int main() { return warpgauge::grid_size_covering(1000, 256) == 4 ? 0 : 1; }
"""
USES_LAUNCH = """#include <cstdio>
#include <warpgauge/launch.hpp>
int main() {
  const auto source = warpgauge::KernelSource::text("__global__ void k() {}");
  const warpgauge::WisdomKernel kernel(warpgauge::KernelBuilder("k", source).grid_size(1));
  try {
    kernel();
    std::puts("launched");
  } catch (const warpgauge::CudaError&) {
    std::puts("no GPU");
  }
}
"""


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(source, **settings):
    options = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", source, "-B", source / "build", *options], check=True)
    subprocess.run(["cmake", "--build", source / "build"], check=True)
    return source / "build"


def plain_project(directory, source, finding, target):
    (directory / "main.cpp").write_text(source)
    (directory / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(plain CXX)\n{finding}\n"
        f"add_executable(program main.cpp)\ntarget_link_libraries(program PRIVATE {target})\n"
    )
    return directory


def fetching_no_harness(repository):
    return (
        "include(FetchContent)\nset(WARPGAUGE_BUILD_HARNESS OFF)\n"
        f"FetchContent_Declare(warpgauge GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)\n"
        "FetchContent_MakeAvailable(warpgauge)"
    )


def stamped_commit(binary, *more):
    flags = ["--benchmark_filter=on_the_host", "--benchmark_min_time=0.001", *more]
    return json.loads(output_of(binary, *flags, "--benchmark_format=json"))["context"]["git_commit"]


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_the_consumer_builds_and_stamps_its_own_commit(way, consumer, prefix, repository):
    with (consumer / "bench.cu").open("a") as source:
        source.write(ON_THE_HOST)
    first = commit_all(consumer)
    if way == "find_package":
        built = build(consumer, CMAKE_PREFIX_PATH=prefix)
    else:
        # Dependencies that the main build had to fetch are in the prefix.
        built = build(consumer, WARPGAUGE_URL=repository.as_uri(), CMAKE_PREFIX_PATH=prefix)
        ours = {each.name for each in (built / "_deps/warpgauge-build").iterdir()}
        assert "src" in ours
        assert not ours & {"benchmarks", "examples", "kernels", "tests"}
    names = output_of(built / "bench", "--benchmark_list_tests").split()
    assert "scale/n:4194304/block:256/manual_time" in names
    assert "libcudart" not in output_of("ldd", built / "bench")
    assert stamped_commit(built / "bench") == first

    second = commit_all(consumer)
    output_of("cmake", "--build", built)
    assert stamped_commit(built / "bench") == second


def test_the_installed_tracing_library_is_found(prefix, needs_cupti, monkeypatch, tmp_path):
    monkeypatch.delenv(tracer.LIBRARY_VARIABLE, raising=False)
    monkeypatch.setenv("WARPGAUGE_BUILD_DIR", str(tmp_path))
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    assert tracer.find_library().is_relative_to(prefix)


@pytest.mark.skipif(
    not (shutil.which("make") and shutil.which("pkg-config")), reason="needs make and pkg-config"
)
def test_the_consumer_builds_with_make_and_nvcc_alone(consumer, prefix, monkeypatch):
    with (consumer / "bench.cu").open("a") as source:
        source.write(ON_THE_HOST)
    (description,) = prefix.rglob("warpgauge.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(description.parent), prepend=":")
    output_of("make", "-C", consumer, "ARCH=sm_80")
    names = output_of(consumer / "bench", "--benchmark_list_tests").split()
    assert "scale/n:4194304/block:256/manual_time" in names
    assert stamped_commit(consumer / "bench") == "unknown"
    assert stamped_commit(consumer / "bench", "--benchmark_context=git_commit=abc") == "abc"


@pytest.mark.parametrize("runtime", ["", "Shared"])
def test_a_project_without_cuda_gets_the_runtime_it_asks_for(runtime, tmp_path, prefix):
    project = plain_project(
        tmp_path, ON_THE_HOST, "find_package(warpgauge REQUIRED)\n" * 2, "warpgauge::main"
    )
    settings = {"CMAKE_CUDA_RUNTIME_LIBRARY": runtime} if runtime else {}
    program = build(project, CMAKE_PREFIX_PATH=prefix, **settings) / "program"
    assert output_of(program, "--benchmark_list_tests") == "on_the_host\n"
    assert ("libcudart" in output_of("ldd", program)) == (runtime == "Shared")


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_occupancy_needs_no_google_benchmark(way, tmp_path, prefix, repository):
    finding = {
        "find_package": "find_package(warpgauge REQUIRED)",
        "FetchContent": fetching_no_harness(repository),
    }
    project = plain_project(tmp_path, USES_OCCUPANCY, finding[way], "warpgauge::occupancy")
    built = build(project, CMAKE_PREFIX_PATH=prefix, CMAKE_DISABLE_FIND_PACKAGE_benchmark="ON")
    assert subprocess.call([built / "program"]) == 0
    assert not (built / "_deps/benchmark-src").exists()


def test_only_launch_needs_openssl_and_zlib(tmp_path, prefix):
    finding = (
        "find_package(warpgauge REQUIRED)\n"
        'if(TARGET warpgauge::launch)\nmessage(FATAL_ERROR "it cannot link")\nendif()'
    )
    project = plain_project(tmp_path, ON_THE_HOST, finding, "warpgauge::main")
    absent = {f"CMAKE_DISABLE_FIND_PACKAGE_{package}": "ON" for package in ("OpenSSL", "ZLIB")}
    program = build(project, CMAKE_PREFIX_PATH=prefix, **absent) / "program"
    assert output_of(program, "--benchmark_list_tests") == "on_the_host\n"


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_launch_needs_no_google_benchmark_and_no_driver(way, tmp_path, prefix, repository):
    if not list(prefix.rglob("libwarpgauge_launch.a")):
        pytest.skip("warpgauge::launch is not built")
    finding = {
        "find_package": "find_package(warpgauge REQUIRED)\n" * 2,
        "FetchContent": "set(WARPGAUGE_BUILD_LAUNCH ON)\n" + fetching_no_harness(repository),
    }
    project = plain_project(tmp_path, USES_LAUNCH, finding[way], "warpgauge::launch")
    built = build(project, CMAKE_PREFIX_PATH=prefix, CMAKE_DISABLE_FIND_PACKAGE_benchmark="ON")
    assert output_of(built / "program") in ("launched\n", "no GPU\n")
    assert "libcuda.so" not in output_of("ldd", built / "program")
    assert not (built / "_deps/benchmark-src").exists()


def test_gpus_that_the_toolkit_lacks_cost_a_note_each(tmp_path, monkeypatch):
    nvidia_smi = tmp_path / "nvidia-smi"
    nvidia_smi.write_text("#!/bin/sh\nprintf '%s\\n' 3.5 8.0 8.0 99.0 '[N/A]'\n")
    nvidia_smi.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("CUDAARCHS")
    notes = output_of("cmake", "-S", ROOT, "-B", tmp_path, "-L", "-DWARPGAUGE_BUILD_HARNESS=OFF")
    assert "the sm_35 GPU is too old" in notes
    (newest,) = re.findall(r"does not know the sm_990 GPU.* compute_(\d+)", notes)
    assert int(newest) >= 90
    assert f"CMAKE_CUDA_ARCHITECTURES:STRING=80;{newest}\n" in notes
