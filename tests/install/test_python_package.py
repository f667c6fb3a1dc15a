"""pip's installations give a `warpgauge` command that works away from the sources."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

import synthetic

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ("pip", "setuptools", "wheel"))),
    reason="building the package offline needs pip, setuptools and wheel",
)


def pip(command, *arguments):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", command, *offline, *arguments], check=True)


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_the_installed_command_judges_and_draws(way, repository, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    package = f"git+{repository.as_uri()}"
    if way == "wheel":
        pip("wheel", "--wheel-dir=dist", package)
        (package,) = tmp_path.glob("dist/*.whl")
    pip("install", "--target=site", package)

    def warpgauge(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.call(["site/bin/warpgauge", *arguments], env=environment)

    synthetic.write_result(tmp_path / "before.json", synthetic.curve({128: 50.0, 256: 40.0}))
    synthetic.write_result(tmp_path / "after.json", synthetic.curve({128: 50.0, 256: 48.0}))
    assert warpgauge("compare", "before.json", "after.json") == 1
    assert warpgauge("report", "after.json", "--baseline=before.json", "--out=report") == 0
    assert "Regression" in (tmp_path / "report/index.html").read_text()
    assert list(tmp_path.glob("report/**/*.png"))
