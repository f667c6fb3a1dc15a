"""ci-measure and the actions, on repositories whose benchmark is a stand-in with made-up times."""

import json
import os
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

import fake_binary
import github_mock
import synthetic
from pipeline import Runner, commit_all, files_on, git
from warpgauge.cli import main

BUILD = "mkdir -p build\ncp bench.sh build/bench"


class Project:
    def __init__(self, directory):
        self.stand_ins = directory / "stand-ins"
        self.tree = directory / "a project"
        self.tree.mkdir()
        (self.tree / ".gitignore").write_text("build/\nwarpgauge-ci/\n")
        self.first = commit_all(self.tree)

    def commit(self, time=100.0, script=None, folder=".", **behaviour):
        name = git(self.tree, "rev-parse", "HEAD")
        stand_in = fake_binary.install(self.stand_ins / name, {"scale/256": time}, **behaviour)
        script = script or (
            'case "$*" in --version) echo warpgauge 0.1.0 ;; *--benchmark_list_tests) ;;\n'
            f'*) exec {shlex.quote(stand_in)} --processes 1 "$@" ;; esac'
        )
        path = self.tree / folder / "bench.sh"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return commit_all(self.tree)

    def measure(self, *arguments):
        return main(["ci-measure", "--binary=build/bench", f"--build={BUILD}", *arguments])

    def summary(self):
        return (self.tree / "warpgauge-ci/summary.md").read_text()


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.chdir(project.tree)
    return project


def test_the_actions_take_a_slower_commit_to_a_comment_and_the_history(project, tmp_path):
    base, head = project.commit(100.0), project.commit(120.0)
    runner = Runner(tmp_path)
    inputs = {"binary": "build/bench", "build": BUILD}
    arguments = "--threshold=2%\n\n--\n--benchmark_filter=scale|$(exit 9) x\n"
    assert runner.measure(project.tree, base="HEAD^1", arguments=arguments, **inputs) == 1
    (verdict,) = json.loads((runner.out / "verdicts.json").read_text())["verdicts"]
    assert (verdict["verdict"], verdict["threshold"]) == ("regression", 0.02)
    assert (
        "--benchmark_filter=scale|$(exit 9) x" in fake_binary.calls(project.stand_ins)[0]["flags"]
    )
    assert "Regression" in (runner.out / "report/index.html").read_text()
    assert base[:12] in runner.summary.read_text()
    assert len(git(project.tree, "worktree", "list").splitlines()) == 1
    assert git(project.tree, "status", "--porcelain") == ""

    with github_mock.serving() as github:
        github.open_pull_request(7, head)
        assert runner.comment(github, head, "failure") == 0
    assert "warpgauge: Regression" in github.comments[0]["body"]

    assert runner.measure(project.tree, base="", **inputs) == 0
    assert not (runner.out / "baseline").exists()
    assert runner.append() == 0
    assert len(files_on(runner.remote)) == 1
    assert runner.step("history/draw.sh") == 0
    assert (runner.temp / "warpgauge-trends/index.html").is_file()


@pytest.mark.parametrize(
    "script",
    [None, "exit 1", '[ "$1" = --version ] || exit 3; echo warpgauge 0.1.0'],
    ids=["nothing to build", "another harness", "nothing registered"],
)
def test_a_base_without_benchmarks_passes(project, script):
    (project.tree / "README.md").write_text("#include <warpgauge/warpgauge.hpp>\n")
    commit_all(project.tree)
    if script:
        project.commit(script=script)
    project.commit()
    assert project.measure("--base=HEAD^") == 0
    assert "has no benchmarks to run yet" in project.summary()
    assert (project.tree / "warpgauge-ci/report/index.html").is_file()


def test_each_sides_binary_reads_the_files_of_its_own_tree(project):
    for time in (100.0, 120.0):
        project.commit(time)
        (project.tree / "bench.sh").replace(project.tree / "kernel.sh")
        project.commit(script='exec ./kernel.sh "$@"')
    assert project.measure("--base=HEAD~2", "--as=warpgauge") == 1


def test_wrong_output_fails_even_without_a_base(project):
    project.commit("y[3] is 1, expected 2")
    assert project.measure("--base=HEAD^") == 3
    assert "Broken: 1 configuration failed" in project.summary()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bench.cu", "#include <warpgauge/warpgauge.hpp>"),
        ("bench.inl", "#include <warpgauge/warpgauge.hpp>"),
        ("bench.cu.in", '#define HARNESS "warpgauge/warpgauge.hpp"'),
        ("CMakeLists.txt", "target_link_libraries(bench warpgauge::main)"),
    ],
)
def test_a_base_that_uses_warpgauge_must_build(project, name, text):
    (project.tree / name).write_text(text)
    commit_all(project.tree)
    project.commit()
    assert project.measure("--base=HEAD^") == 3
    assert "the base does not build" in project.summary()
    assert len(git(project.tree, "worktree", "list").splitlines()) == 1


def test_a_head_that_does_not_build_replaces_the_last_outputs(project):
    project.commit(), project.commit()
    assert project.measure("--base=HEAD^") == 0
    (project.tree / "bench.sh").unlink()
    assert project.measure("--base=HEAD^") == 3
    assert [each.name for each in (project.tree / "warpgauge-ci").iterdir()] == ["summary.md"]
    assert "the head does not build" in project.summary()


def test_a_project_in_a_folder_is_built_there_on_both_sides(project, monkeypatch):
    project.commit(100.0, folder="gpu"), project.commit(120.0, folder="gpu")
    monkeypatch.chdir(project.tree / "gpu")
    assert project.measure("--base=HEAD^") == 1


def test_a_merge_queue_is_gated_in_a_checkout_that_another_user_owns(project, tmp_path):
    base, _ = project.commit(100.0), project.commit(120.0)
    event = synthetic.write_json(tmp_path / "event.json", {"merge_group": {"base_sha": base}})
    (tmp_path / "gitconfig").write_text("[own]\nsetting = kept\n")
    runner = Runner(
        tmp_path,
        GITHUB_EVENT_NAME="merge_group",
        GITHUB_EVENT_PATH=str(event),
        GITHUB_WORKSPACE=str(project.tree),
        GIT_CONFIG_GLOBAL=str(tmp_path / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
    )
    if os.geteuid() == 0:
        os.chown(project.tree, 1001, 1001)  # As in a container job.
        refused = subprocess.run(["git", "status"], env=runner.environment, capture_output=True)
        assert b"safe.directory" in refused.stderr
    build = f"git config own.setting\ngit rev-parse HEAD\n{BUILD}"
    assert runner.measure(project.tree, binary="build/bench", build=build, base="auto") == 1
    assert base[:12] in runner.summary.read_text()
    assert (tmp_path / "gitconfig").read_text() == "[own]\nsetting = kept\n"


def test_a_killed_job_leaves_a_summary_that_says_so(project, tmp_path):
    runner = Runner(tmp_path)
    assert runner.measure(project.tree, binary="build/bench", build="kill -KILL $PPID") != 0
    assert "Did not finish" in (runner.out / "summary.md").read_text()


def test_no_gpu_exits_4(project):
    project.commit(stop=(1, 4))
    assert project.measure() == 4
    assert "no usable GPU" in project.summary()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base=HEAD^"], "fetch-depth: 2"),
        (["--binary=/bin/true"], "must be a relative path"),
        (["--", "--shard=1/2"], "--shard needs one build"),
    ],
)
def test_bad_usage_names_the_cause(project, capsys, arguments, cause):
    assert project.measure(*arguments) == 2
    assert cause in capsys.readouterr().err


def test_the_action_runs_a_command_in_each_sides_tree(project, tmp_path):
    project.commit(100.0), project.commit(120.0)
    runner = Runner(tmp_path)
    assert runner.measure(project.tree, base="HEAD^1", command="sh bench.sh") == 1
    assert "Regression" in (runner.out / "report/index.html").read_text()


def test_two_commands_need_no_base_commit(project, tmp_path):
    project.commit(100.0, folder="old"), project.commit(120.0, folder="new")
    commands = {"command": "sh new/bench.sh", "base_command": "sh old/bench.sh"}
    assert Runner(tmp_path).measure(project.tree, **commands) == 1


def test_a_base_whose_script_is_broken_does_not_pass_unseen(project):
    project.commit(script="# import warpgauge\necho No module named torch >&2; exit 1")
    project.commit()
    assert main(["ci-measure", "--command=sh bench.sh", "--base=HEAD^", "--as=warpgauge"]) == 3
    assert "No module named torch" in project.summary()


@pytest.mark.parametrize("side", ["base", "head"])
def test_a_command_that_both_sides_run_says_whose_died(project, side):
    dying = 'case "$*" in --version) echo warpgauge 0.2.0 ;; *--out-dir*) exit 9 ;; esac'
    for each in ("base", "head"):
        project.commit(script=dying if each == side else None)
    assert main(["ci-measure", "--command=sh bench.sh", "--base=HEAD^", "--as=warpgauge"]) == 3
    assert f"the {side}'s sh bench.sh exited with 9" in project.summary()


@pytest.mark.parametrize(
    "flags", [[], ["--binary=a", "--command=b"], ["--binary=a", "--base-command=b"]]
)
def test_a_job_has_either_a_binary_or_a_command(project, flags):
    assert main(["ci-measure", *flags]) == 2


@pytest.mark.parametrize(
    "name", ["baseline/gpu.json", "candidate/gpu.json", "report/notes.txt", "verdicts.json"]
)
def test_a_job_removes_only_an_earlier_jobs_files(project, name):
    project.commit(), project.commit()
    out = project.tree / "warpgauge-ci"
    for flags in ([], ["--base=HEAD^"], []):
        assert project.measure(*flags) == 0
    assert not (out / "baseline").exists()
    assert project.measure("--base=HEAD^") == 0
    synthetic.write_result(out / name, synthetic.rows([1]))
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    assert project.measure() == 2
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


def test_the_unmarked_results_of_an_earlier_releases_job_are_replaced(project):
    project.commit()
    assert project.measure() == 0
    earlier = synthetic.write_result(project.tree / "warpgauge-ci/candidate/old.json", [])
    assert project.measure() == 0
    assert not earlier.exists()


@pytest.mark.parametrize("script", [None, 'echo "bad key $KEY, baked-in" >&2; exit 1'])
def test_no_setting_reaches_a_jobs_files_or_its_log(project, capfd, script):
    project.commit("the key s3cret is not baked-in", script=script)
    build = "--build=export OTHER=baked-in; echo $OTHER"
    assert main(["ci-measure", "--command=env KEY=s3cret ./bench.sh", build, "--as=warpgauge"]) == 3
    files = [path.read_text(errors="replace") for path in project.tree.glob("warpgauge-ci/**/*.*")]
    everything = "".join([*files, *capfd.readouterr()])
    assert "key ..." in everything
    assert "s3cret" not in everything and "baked-in" not in everything


def test_a_job_builds_the_tracing_library_only_for_a_plain_command(project, tmp_path, monkeypatch):
    (tmp_path / "cmake").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "cmake").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("warpgauge.builds.tracing_library.find_library", lambda: None)
    project.commit()
    assert project.measure() == 0
    assert project.measure("--as=command") == 2
    assert "which does not build here" in project.summary()


def test_junit_tells_how_each_job_ended(project):
    def outcome(*arguments):
        status = project.measure("--junit=warpgauge-ci/junit.xml", *arguments)
        whole = ElementTree.parse("warpgauge-ci/junit.xml").find("*/testcase/*")
        return status, whole.tag, whole.text.partition(":")[0]

    project.commit(100.0), project.commit(120.0)
    assert outcome("--base=HEAD^") == (1, "failure", "Regression")
    assert outcome() == (0, "system-out", "Measured")
    assert outcome("--build=false") == (3, "error", "Broken")
