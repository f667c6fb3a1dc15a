"""Working out a program's kind."""

import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from programs import program

from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import detect

BENCH = "import warpgauge as wg\nif __name__ == '__main__':\n    wg.main()\n"


def kind(text):
    return detect(Command.parse(text)).kind.value


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    Path(name).chmod(0o755)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (BENCH, "warpgauge"),
        ("from warpgauge import main as run\nrun()", "warpgauge"),
        ("from warpgauge import *\nmain()", "warpgauge"),
        ("import warpgauge\nif (:\nwarpgauge.main()", "warpgauge"),
        ("from lib import runner\nrunner.go()", "warpgauge"),
        ("import bench", "command"),
        ("# warpgauge.main()\nimport warpgauge\ndef main(): pass\nmain()", "command"),
        ("from warpgauge import do_bench\ndo_bench(print)", "do_bench"),
        ("from warpgauge import do_bench\nautotune(do_bench=do_bench)", "command"),
        ("from triton.testing import do_bench\ndo_bench(print)", "command"),
        ("import cuda.bench as b\nb.run_all_benchmarks([])", "nvbench"),
        ("import google_benchmark as b\nb.main()", "gbench"),
    ],
)
def test_a_script_is_known_by_what_it_uses(source, expected):
    write("bench.py", BENCH)
    write("lib/runner.py", "from . import inner")
    write("lib/inner.py", "import warpgauge\ndef go(): warpgauge.main()")
    write("script.py", source)
    assert kind("script.py") == kind("python3 -u -X dev script.py --n 1") == expected
    assert kind("python3 -m script") == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("env -C old python3 bench.py", "warpgauge"),
        ("A=1 env --chdir=old nice -n 5 python3 bench.py", "warpgauge"),
        ("PYTHONPATH=old python3 -m bench", "warpgauge"),
        ("env docker run -e KEY=1 --name test image python old/bench.py", "warpgauge"),
        ("python3 train.py old/bench.py", "command"),
        ("cat old/bench.py", "command"),
        ("env -C old pytest benchmarks", "pytest"),
        ("env uv run python -m pytest", "pytest"),
        ("""sh -c 'exec python3 old/bench.py "$@"' --""", "warpgauge"),
        ("sh -c 'python3 old/bench.py'", "command"),
    ],
)
def test_launchers_are_looked_through(command, expected):
    write("old/bench.py", BENCH)
    Path("python3").mkdir()
    assert kind(command) == expected


@pytest.mark.parametrize(
    ("script", "arguments", "expected"),
    [
        ('exec bin/bench "$@"', "", "gbench"),
        ('exec "$(dirname "$0")/bench" \\\n  "$@"', "", "gbench"),
        ('here=$(dirname "$0")\n"$here"/bench "${@}"', "", "gbench"),
        ('real=bin/bench\ntaskset -c 0 "$real" $*', "", "gbench"),
        ('exec taskset -c 0 "$@"', "bin/bench", "gbench"),
        ("bin/bench", "", "command"),
        ('# bin/bench "$@"\nexec bin/run "$@"', "", "command"),
    ],
)
def test_a_wrapper_is_what_it_hands_its_arguments_to(google_benchmark, script, arguments, expected):
    write("bin/run", f"#!/bin/sh\n{script}\n")
    shutil.copy(google_benchmark, "bin/bench")
    assert kind(f"bin/run {arguments}") == kind(f"sh bin/run {arguments}") == expected


def test_a_programs_own_libraries_count_and_a_harnesss_library_does_not():
    Path("main.c").write_text("int main() {}")
    Path("lib.c").write_text('const char mark[] = "N7nvbench14benchmark_baseE";')
    for name in ("kernels", "nvbench"):
        subprocess.run(["cc", "-shared", "lib.c", "-o", f"lib{name}.so"], check=True)
        link = ["-L.", "-Wl,--no-as-needed,-rpath,$ORIGIN", f"-l{name}"]
        subprocess.run(["cc", "main.c", *link, "-o", name], check=True)
    assert (kind("./kernels"), kind("./nvbench")) == ("nvbench", "command")


def test_our_own_binary_is_not_taken_for_google_benchmark():
    assert kind(program("tests/scripted_bench")) == "warpgauge"


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from([*"\"'$(){}/\\\n =\0é", '"$@"', "python", " -m ", "-c", "x" * 300]))
)
def test_no_script_stops_the_search(parts):
    for name in ("odd.sh", "odd.py"):
        write(name, "".join(parts))
        assert kind(f"./{name}") == "command"
