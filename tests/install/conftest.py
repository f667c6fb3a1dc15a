"""These tests use warpgauge as another project would, and need a finished build but no network."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pipeline import ROOT, commit_all

BUILD = Path(os.environ.get("WARPGAUGE_BUILD_DIR", ROOT / "build"))


@pytest.fixture(scope="session")
def build_settings():
    if not (BUILD / "src/libwarpgauge_main.a").exists():
        pytest.skip(f"{BUILD} is not built: run scripts/test")
    return dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))


@pytest.fixture
def toolchain(build_settings, monkeypatch):
    """Other projects get the build's compilers and architectures."""
    monkeypatch.setenv("CXX", build_settings["CMAKE_CXX_COMPILER"])
    nvcc = Path(build_settings["CMAKE_CUDA_COMPILER"])
    monkeypatch.setenv("CUDACXX", str(nvcc))
    monkeypatch.setenv("CUDAARCHS", build_settings["CMAKE_CUDA_ARCHITECTURES"])
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{nvcc.parent}")
    monkeypatch.delenv("WARPGAUGE_GIT_COMMIT", raising=False)
    if "CMAKE_BUILD_PARALLEL_LEVEL" not in os.environ:
        monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))


@pytest.fixture(scope="session")
def prefix(build_settings, tmp_path_factory):
    """An installation that has been moved since."""
    directory = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", directory / "first"], check=True)
    return (directory / "first").rename(directory / "a prefix")


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The sources as a git repository, whether or not the checkout is one."""
    copy = tmp_path_factory.mktemp("repository")
    generated = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in (
        "benchmarks",
        "bindings",
        "cmake",
        "examples",
        "include",
        "kernels",
        "scripts",
        "src",
        "tests",
    ):
        shutil.copytree(ROOT / name, copy / name, ignore=generated)
    for file in [*ROOT.glob("*.md"), "CMakeLists.txt", "LICENSE", "pyproject.toml"]:
        shutil.copy(ROOT / file, copy)
    commit_all(copy)
    return copy


@pytest.fixture
def consumer(toolchain, tmp_path):
    return shutil.copytree(ROOT / "examples/consumer", tmp_path / "a consumer")
