"""ci-diff and its action, on a repository of one small kernel."""

import json
from importlib import metadata
from pathlib import Path

import pytest
from compiled import needs_tools, nvcc

import github_mock
import synthetic
from pipeline import Runner, commit_all, git
from warpgauge.cli import main

pytestmark = needs_tools

KERNEL = "__global__ void scale(float* x) {{ x[threadIdx.x] *= {}; }}\n"
# The cubins are compiled once and committed, so that a build takes no time.
BUILD = "mkdir -p build\nfor each in *.cubin; do cp $each build/; done"


@pytest.fixture(scope="module")
def cubins(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cubins")
    for name, factor in (("float", "0.1f"), ("double", "0.1")):
        nvcc(directory, f"{name}.cubin", KERNEL.format(factor), "-arch=sm_90", "-cubin")
    return directory


@pytest.fixture
def commit(cubins, tmp_path, monkeypatch):
    tree = tmp_path / "a project"
    tree.mkdir()
    monkeypatch.chdir(tree)
    (tree / ".gitignore").write_text("build/\nwarpgauge-ci/\n")

    def add(kernel=None, name="scale.cubin"):
        if kernel:
            (tree / name).write_bytes((cubins / f"{kernel}.cubin").read_bytes())
        return commit_all(tree)

    return add


def ci_diff(*arguments):
    return main(["ci-diff", "--binary=build/scale.cubin", f"--build={BUILD}", *arguments])


def summary(tmp_path):
    return (tmp_path / "a project/warpgauge-ci/summary.md").read_text()


@pytest.mark.skipif(
    not list(metadata.distributions(name="nvidia-cuda-nvdisasm")),
    reason="the action would install the extra `diff`",
)
def test_the_action_takes_a_stray_double_to_the_comment_beside_a_gate(commit, tmp_path):
    base, head = commit("float"), commit("double")
    event = synthetic.write_json(tmp_path / "event.json", {"merge_group": {"base_sha": base}})
    runner = Runner(tmp_path, GITHUB_EVENT_NAME="merge_group", GITHUB_EVENT_PATH=str(event))
    inputs = {"binary": "build/scale.cubin", "build": BUILD, "base": "auto"}
    assert runner.diff(tmp_path / "a project", arguments="--fail-on=fp64\n", **inputs) == 1
    (kernel,) = json.loads((runner.out.parent / "diff/diff.json").read_text())["kernels"]
    assert (kernel["name"], kernel["status"]) == ("scale(float*)", "changed")
    assert base[:12] in runner.summary.read_text()
    assert len(git(".", "worktree", "list").splitlines()) == 1

    runner.out.mkdir()
    (runner.out / "summary.md").write_text("the gate's verdict")
    with github_mock.serving() as github:
        github.open_pull_request(7, head)
        assert runner.comment(github, head, "failure") == 0
    (comment,) = github.comments
    assert "## `diff`\n\n### warpgauge diff: 1 kernel: 1 changed. Failed on fp64" in comment["body"]
    assert "## `gpu`\n\nthe gate's verdict" in comment["body"]


def test_a_change_passes_unless_asked_and_a_broken_head_replaces_it(commit, tmp_path):
    commit("float"), commit("double")
    assert ci_diff("--base=HEAD^") == 0
    assert "fp64" in summary(tmp_path)
    assert ci_diff("--base=HEAD^", "--build=false") == 3
    assert "the head does not build" in summary(tmp_path)
    assert not (tmp_path / "a project/warpgauge-ci/diff.json").exists()


def test_a_folder_is_compared_and_its_worse_line_is_annotated(commit, monkeypatch, capfd):
    source = Path("src/my kernel.cu")
    source.parent.mkdir()
    for factor in ("0.1f", "0.1"):
        source.write_text("// A comment.\n" + KERNEL.format(factor))
        commit()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    build = "mkdir build; nvcc -cubin -arch=sm_90 -lineinfo src/*.cu -o build/k.cubin"
    assert ci_diff("--base=HEAD^", "--binary=build", f"--build={build}", "--fail-on=fp64") == 1
    (command,) = (each for each in capfd.readouterr().out.splitlines() if each.startswith("::"))
    assert command.startswith(
        "::error file=src/my kernel.cu,line=2,title=warpgauge diff::"
        "scale(float*), sm_90: fp64 instructions 0 → 3%0A"
    )


def test_a_file_that_the_base_does_not_make_passes_with_a_note(commit, tmp_path):
    commit("float", "other.cubin"), commit("double")
    assert ci_diff("--base=HEAD^", "--fail-on=fp64") == 0
    assert "nothing to compare" in summary(tmp_path)


def test_a_base_that_does_not_build_fails(commit, tmp_path):
    commit(), commit("double")
    assert ci_diff("--base=HEAD^") == 3
    assert "the base does not build" in summary(tmp_path)


def test_a_push_builds_nothing_and_a_forgotten_base_is_bad_usage(commit, tmp_path, monkeypatch):
    commit("float")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    assert ci_diff("--github-base", "--build=false") == 0
    assert "nothing to compare" in summary(tmp_path)
    assert ci_diff() == 2
