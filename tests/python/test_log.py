"""Under GitHub Actions, users' text never becomes a workflow command."""

import json
import os
import re
import subprocess
import sys
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from warpgauge.log import annotate, defused

ACTIONS = {"GITHUB_ACTIONS": "true"}


def commands_in(text):
    lines = re.split("[\r\n]", text.replace("\u200b", ""))
    return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]


def printed(directory, *arguments):
    command = [sys.executable, "-m", "warpgauge", *arguments]
    return subprocess.run(
        command, cwd=directory, env=os.environ | ACTIONS, capture_output=True, text=True
    )


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from([*":#[ \t\r\n\xa0\u200bx", "::", "##["])).map("".join))
def test_defusing_only_adds_backslashes(text):
    with mock.patch.dict(os.environ, ACTIONS):
        safe = defused(text.encode()).decode()
    assert not commands_in(safe)
    assert safe.replace("\\", "") == text


@pytest.mark.parametrize("message", ["::error::hello", "x ##[error]hello"])
def test_a_rows_message_stays_text(tmp_path, message):
    synthetic.write_result(tmp_path / "a.json", synthetic.rows([1]))
    failed = synthetic.rows([0], error_occurred=True, error_message=message)
    synthetic.write_result(tmp_path / "b.json", failed)
    flags = "--json=/dev/stderr", "--markdown=/dev/stdout"
    done = printed(tmp_path, "compare", "a.json", "b.json", *flags)
    assert "hello" in done.stdout and not commands_in(done.stdout + done.stderr)
    assert json.loads(done.stderr)["verdicts"][0]["message"].endswith(message)


def test_an_annotation_is_one_command_whatever_its_text(monkeypatch, capfd):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    annotate("a.cu", 1, "unseen", "outside GitHub Actions", is_error=True)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    annotate("a,line=9::b.cu", 3, "title", "5%\n::error::x ##[error]y", is_error=False)
    assert capfd.readouterr().out == (
        "::warning file=a%2Cline=9%3A%3Ab.cu,line=3,title=title::5%25%0A::error::x ##\\[error]y\n"
    )


def test_a_builds_output_stays_text(tmp_path):
    build = r"printf :; sleep 0.3; printf ':error::a\r::add-mask::s3cret\ns3cret ##[error]b' >&2"
    done = printed(tmp_path, "ci-measure", "--binary=absent", f"--build={build}")
    assert done.stdout == "\\::error::a\n\\::add-mask::...\n... ##\\[error]b\n"
