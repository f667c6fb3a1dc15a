"""Finds and runs NVIDIA's cuobjdump and nvdisasm."""

import os
import shutil
import subprocess
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from warpgauge.errors import WarpgaugeError

_INSTALL = 'install warpgauge with its extra: pip install ".[diff]"'
_PACKAGES = {"elftools": "pyelftools", "pydemumble": "pydemumble"}


def require_tools() -> None:
    missing = [package for module, package in _PACKAGES.items() if not find_spec(module)]
    missing += [tool for tool in ("cuobjdump", "nvdisasm") if not installations(tool)]
    if missing:
        raise WarpgaugeError(f"cannot find {', '.join(missing)}: {_INSTALL}")


@cache
def installations(tool: str) -> list[Path]:
    """The one from PyPI first, because it is usually newer than a toolkit's."""
    try:
        packaged = metadata.files(f"nvidia-cuda-{tool}") or []
    except metadata.PackageNotFoundError:
        packaged = []
    folders = [Path(each.locate()).parent for each in packaged if each.name == tool]
    on_path = filter(None, (shutil.which(tool), shutil.which("nvcc")))
    folders += [Path(each).resolve().parent for each in on_path]
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    folders += [Path(each, "bin") for each in toolkits if each]
    found = (shutil.which(tool, path=folder) for folder in folders)
    return list(dict.fromkeys(Path(each).resolve() for each in found if each))


def run_tool(program: Path, *arguments: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    """Why a tool failed, on one line."""
    lines = result.stderr.strip().splitlines()
    return " ".join(lines[-1].split()) if lines else f"it ended with code {result.returncode}"
