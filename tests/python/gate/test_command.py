"""What a gate's argument means, and what it says of two scripts."""

import shlex
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fake_binary
from warpgauge.cli import main
from warpgauge.drivers.command import Command
from warpgauge.drivers.resident import annotate
from warpgauge.errors import WarpgaugeError
from warpgauge.judge.findings import Comparison, Options


def test_a_file_is_never_split_into_words(tmp_path):
    path = fake_binary.install(tmp_path / "my bench; 'x", {})
    assert Command.parse(path).words == (path,)


def test_a_setting_finds_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    words = Command.parse("PYTHONPATH=~/old:~/lib python -c 'import bench;' ~/x a:~").words
    assert words[1] == "PYTHONPATH=/home/me/old:/home/me/lib"
    assert words[-3:] == ("import bench;", "/home/me/x", "a:~")


@pytest.mark.parametrize("mode", [0o644, 0o755])
def test_a_script_runs_under_this_interpreter(tmp_path, mode):
    (tmp_path / "bench.py").touch(mode)
    command = Command.parse("bench.py --cache hot", tmp_path)
    assert command.words == (sys.executable, str(tmp_path / "bench.py"), "--cache", "hot")
    assert command.binary is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab $`'\"\\*(", max_size=6), min_size=1, max_size=4))
def test_quoted_words_arrive_as_they_are(words):
    assert Command.parse(shlex.join([sys.executable, *words])).words[1:] == tuple(words)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("cd old && python bench.py", "env -C FOLDER"),
        ("true; touch x", "no shell"),
        ("no such/bench", "no such/bench: no such file"),
        ("it's", "No closing quotation"),
        ("", "is empty"),
    ],
)
def test_what_cannot_run_is_refused(text, complaint):
    with pytest.raises(WarpgaugeError, match=complaint):
        Command.parse(text)


def test_a_gate_compares_two_commands(tmp_path, capsys):
    commands = [
        f"NAME=value {shlex.quote(fake_binary.install(tmp_path / name, {'scale/256': time}))}"
        for name, time in (("old one", 100.0), ("new one", 120.0))
    ]
    assert main(["gate", *commands, f"--out-dir={tmp_path / 'out'}"]) == 1
    assert shlex.quote(commands[0].replace("=value", "=...")) in capsys.readouterr().out


def said_of_scripts(*sides):
    """A side is the script's folder and the module that it imports."""
    scripts = [
        SimpleNamespace(is_script=True, forks=True, script=f"{folder}/bench.py", sources={source})
        for folder, source in sides
    ]
    comparison = Comparison(Options())
    annotate(comparison, *scripts, Command.parse(sys.executable).settings)
    return comparison


def test_two_checkouts_that_import_one_of_their_modules_compare_nothing():
    said = said_of_scripts(("/old", "/new/ops.py"), ("/new", "/new/ops.py"))
    assert (said.exit_code, "/new/ops.py" in said.problems[0]) == (3, True)
    said = said_of_scripts(("/old", "/third/ops.py"), ("/new", "/third/ops.py"))
    assert (said.exit_code, said.caveats) == (0, ["both sides import the same ops.py"])
    for old in ("/old", "/new"):
        said = said_of_scripts((old, f"{old}/ops.py"), ("/new", "/new/ops.py"))
        assert said == Comparison(Options())


def test_words_that_a_shell_has_split_may_look_like_operators():
    assert Command.of_words(["echo", ">x", "a;"]).words[1:] == (">x", "a;")
