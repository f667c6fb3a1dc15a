"""Compiles small kernels, and runs `warpgauge diff` on them as a user does."""

import contextlib
import io
import json
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from schemas import mismatches
from warpgauge.cli import main
from warpgauge.code.tools import require_tools
from warpgauge.errors import WarpgaugeError


def _why_not():
    try:
        require_tools()
    except WarpgaugeError as error:
        return str(error)
    return "" if shutil.which("nvcc") else "nvcc is not on PATH"


needs_tools = pytest.mark.skipif(bool(_why_not()), reason=_why_not())


def run(directory, *command):
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def nvcc(directory, output, source, *flags):
    """Compiles the text `source`. Returns what nvcc printed."""
    directory.mkdir(exist_ok=True)
    name = f"{output.partition('.')[0]}.cu"
    (directory / name).write_text(source)
    return run(directory, "nvcc", *flags, name, "-o", output)


@dataclass
class Diffed:
    code: int
    printed: str
    document: dict
    comment: str

    def kernel(self, name):
        (found,) = self.named(name)
        return found

    def named(self, name):
        """By the last word before the parameters."""
        return [each for each in self.document["kernels"] if short_name(each) == name]

    def texts(self, name):
        return [each["text"] for each in self.kernel(name)["differences"]]

    def having(self, status):
        return {short_name(each) for each in self.document["kernels"] if each["status"] == status}


def short_name(kernel):
    return kernel["name"].replace("(anonymous namespace)::", "").partition("(")[0].split()[-1]


def diff(old, new, *flags):
    document, comment = new.parent / "diff.json", new.parent / "diff.md"
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        arguments = [old, new, "--json", document, "--markdown", comment, *flags]
        code = main(["diff", *map(str, arguments)])
    written = json.loads(document.read_text())
    assert mismatches("diff", written) == []
    return Diffed(code, printed.getvalue(), written, comment.read_text())
