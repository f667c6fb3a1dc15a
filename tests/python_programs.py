"""Runs Python benchmarks against the binding in the build directory."""

import os
import subprocess
import sys
from pathlib import Path

from programs import BUILD, finish, skip_unless_required

ROOT = Path(__file__).parents[1]
BINDING = BUILD / "python"


def require_binding():
    if not list(BINDING.glob("warpgauge_bindings/_native.*.so")):
        skip_unless_required("the Python binding is not built: run scripts/test")


def environment(**variables):
    paths = [BINDING, os.environ["PYTHONPATH"]]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))} | variables


def python(*words, out_dir=None, cwd=None, **variables):
    process = subprocess.Popen(
        [sys.executable, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env=environment(**variables),
    )
    return finish(process, out_dir)


def run_script(script, out_dir, *flags, **options):
    return python(script, f"--out-dir={out_dir}", *flags, out_dir=out_dir, **options)


def run_pytest(directory, *flags, **options):
    """The plugin is named, because the binding is not installed."""
    plugin = ["-p", "warpgauge_bindings.pytest_plugin", "-p", "no:cacheprovider"]
    options["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return python("-m", "pytest", *plugin, "-rs", *flags, cwd=directory, **options)
