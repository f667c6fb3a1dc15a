"""pip's installations give a `warpgauge` command that works away from the sources."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from programs import is_configured_with

import synthetic

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ("pip", "setuptools", "wheel"))),
    reason="building the package offline needs pip, setuptools and wheel",
)


def pip(command, *arguments):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", command, *offline, *arguments], check=True)


def without_the_checkout(monkeypatch):
    """Returns the folders of PYTHONPATH that hold nothing of ours."""
    folders = os.environ["PYTHONPATH"].split(os.pathsep)
    monkeypatch.delenv("PYTHONPATH")
    return [each for each in folders if not any(Path(each).glob("warpgauge*"))]


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_the_installed_command_judges_and_draws(way, repository, tmp_path, monkeypatch):
    others = without_the_checkout(monkeypatch)
    monkeypatch.chdir(tmp_path)
    package = f"git+{repository.as_uri()}"
    if way == "wheel":
        pip("wheel", "--wheel-dir=dist", package)
        (package,) = tmp_path.glob("dist/*.whl")
    pip("install", "--target=site", package)

    def warpgauge(*arguments):
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *others])
        }
        return subprocess.call(["site/bin/warpgauge", *arguments], env=environment)

    synthetic.write_result(tmp_path / "before.json", synthetic.curve({128: 50.0, 256: 40.0}))
    synthetic.write_result(tmp_path / "after.json", synthetic.curve({128: 50.0, 256: 48.0}))
    assert warpgauge("compare", "before.json", "after.json") == 1
    assert warpgauge("report", "after.json", "--baseline=before.json", "--out=report") == 0
    assert "Regression" in (tmp_path / "report/index.html").read_text()
    assert list(tmp_path.glob("report/**/*.png"))


@pytest.mark.skipif(
    not all(map(find_spec, ("nanobind", "scikit_build_core"))),
    reason="building the binding offline needs nanobind and scikit-build-core",
)
def test_the_binding_installs_from_a_git_url(toolchain, repository, tmp_path, monkeypatch):
    """pip makes a wheel on the way, so one build shows both."""
    monkeypatch.chdir(tmp_path)
    others = without_the_checkout(monkeypatch)
    monkeypatch.setenv("SKBUILD_CMAKE_BUILD_TYPE", "None")  # The optimiser would double the time.
    url = f"git+{repository.as_uri()}"
    pip("wheel", "--wheel-dir=dist", url, f"{url}#subdirectory=bindings")
    pip("install", "--target=site", *tmp_path.glob("dist/*.whl"))
    for package in ("warpgauge", "warpgauge_bindings"):
        assert (tmp_path / "site" / package / "py.typed").exists()
    assert (tmp_path / "site/warpgauge_bindings/_native.pyi").exists()

    def python(*words):
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(["site", *others]),
            "CUDA_VISIBLE_DEVICES": "",
        }
        command = [sys.executable, *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    native = next(tmp_path.glob("site/warpgauge_bindings/_native*.so"))
    for line in subprocess.check_output(["ldd", native], text=True).splitlines():
        assert str(native.parent) in line or not any(each in line for each in ("fmt", "benchmark"))
    if not is_configured_with("WARPGAUGE_CUPTI_LIBRARY-NOTFOUND"):
        finding = "from warpgauge.drivers import tracer\nprint(tracer.find_library().parent)"
        assert python("-c", finding).stdout == f"{native.parent}\n"

    script = "import warpgauge as wg\nwg.benchmark(name='one')(print)\nwg.main()"
    assert python("-c", script, "--benchmark_list_tests").stdout == "one/manual_time\n"
    assert python("-c", script).returncode == 4
    assert "gpu_benchmark" in python("-m", "pytest", "--fixtures", "--ignore=site").stdout
