"""`warpgauge bisect` on real repositories, whose Google Benchmark stand-in has made-up times."""

import json
import shlex
from pathlib import Path

import pytest

import fake_binary
from pipeline import commit_all, git
from schemas import mismatches
from warpgauge.cli import main

# It has the benchmarks a and b, whose times are its first arguments.
PROGRAM = r"""#!/bin/sh
a=$1 b=$2 out= filter=. rows=
for word; do
  case $word in
  --benchmark_out=*) out=${word#*=} ;;
  --benchmark_filter=*) filter=${word#*=} ;;
  esac
done
[ -n "$out" ] || exit 0
[ "$a" != crash ] || { echo "it broke with $TOKEN" >&2; exit 9; }
for row in a:$a b:$b; do
  echo "${row%:*}" | grep -qE "$filter" || continue
  echo "$row" >>"$CALLS"
  rows="$rows${rows:+,}{\"name\": \"${row%:*}\", \"iterations\": 9, \"real_time\": ${row#*:},
    \"cpu_time\": 1, \"time_unit\": \"us\"}"
done
echo "{\"context\": {}, \"benchmarks\": [$rows]}" >"$out"
"""
BUILD = """git rev-parse HEAD >>"$BUILDS"
[ "$(wc -l <"$BUILDS")" != "${INTERRUPT_AT:-}" ] || { kill -TERM $PPID; exit 1; }
[ ! -e broken ]
mkdir build
cp bench build"""
FAST, SLOW = "100 100", "108 100"


class Project:
    def __init__(self, directory):
        self.directory, self.tree = directory, directory / "a project"
        self.tree.mkdir()
        self.program = directory / "program"
        self.program.write_text(PROGRAM)
        self.program.chmod(0o755)

    def commit(self, times, message="Change"):
        """None does not build."""
        (self.tree / "broken").unlink(missing_ok=True)
        if times is None:
            (self.tree / "broken").touch()
        (self.tree / "bench").write_text(f'#!/bin/sh\nexec {self.program} {times} "$@"\n')
        (self.tree / "bench").chmod(0o755)
        return commit_all(self.tree, message)

    def history(self, *times):
        return [self.commit(each, f"Change {number}") for number, each in enumerate(times)]

    def bisect(self, *words, recipe=("--binary=build/bench", f"--build={BUILD}")):
        file = self.directory / "result.json"
        status = main(
            ["bisect", "--as=gbench", "--threshold=1%", f"--json={file}", *recipe, *words]
        )
        result = json.loads(file.read_text()) if file.exists() else None
        assert result is None or mismatches("bisect", result) == []
        return status, result

    def lines(self, log):
        file = self.directory / log
        return file.read_text().split() if file.exists() else []


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.chdir(project.tree)
    for name in ("BUILDS", "CALLS", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    return project


def candidates(result):
    return [[each["commit"] for each in step["candidates"]] for step in result["steps"]]


def test_it_names_the_culprit_and_leaves_the_checkout_alone(project, capsys):
    commits = project.history(FAST, FAST, FAST, FAST, None, FAST, SLOW, SLOW, SLOW)
    (project.tree / "bench").write_text("an edit")
    status, result = project.bisect("HEAD~8", "HEAD")
    assert (status, result["outcome"], result["commit"]) == (0, "culprit", commits[6])
    assert result["steps"][0]["change"] == pytest.approx(0.08)
    assert [each["commit"] for each in result["skipped"]] == [commits[4]]
    printed = capsys.readouterr().out
    assert (
        f"Culprit: {commits[6][:12]} Change 6\n  +8.00% in a, against {commits[5][:12]}" in printed
    )
    assert git(project.tree, "status", "--porcelain", "--ignored") == "M bench"
    assert git(project.tree, "rev-parse", "HEAD") == commits[-1]
    assert len(git(project.tree, "worktree", "list").splitlines()) == 1

    # Only the first gate measures b, and a second search builds nothing.
    calls, builds = project.lines("CALLS"), project.lines("BUILDS")
    assert "b:100" not in calls[2 * calls.count("b:100") :]
    assert project.bisect("HEAD~8", "HEAD")[1]["commit"] == commits[6]
    assert project.lines("BUILDS") == builds == list(dict.fromkeys(builds))


def test_an_interrupted_search_goes_on_where_it_stopped(project, monkeypatch, capsys):
    commits = project.history(FAST, "100.1 100", "100.2 100", SLOW, SLOW)
    monkeypatch.setenv("INTERRUPT_AT", "4")
    assert project.bisect(commits[0], "HEAD") == (130, None)
    assert "the same command goes on" in capsys.readouterr().err
    assert len(git(project.tree, "worktree", "list").splitlines()) == 1
    one_gate = project.lines("CALLS").count("a:100.2")
    assert project.bisect(commits[0], "HEAD")[1]["commit"] == commits[3]
    assert project.lines("BUILDS") == [commits[each] for each in (0, 4, 2, 3, 3)]
    assert project.lines("CALLS").count("a:100.2") == 2 * one_gate  # The other is the last gate.


def test_where_commits_do_not_build_or_run_it_names_a_range(project, capsys):
    commits = project.history(FAST, None, "crash 0", SLOW)
    status, result = project.bisect(commits[0], "HEAD")
    assert (status, result["outcome"], result["commit"]) == (0, "range", None)
    assert candidates(result) == [commits[1:]]
    assert "The culprit is one of these 3" in capsys.readouterr().out


def test_it_finds_each_step_of_each_benchmark(project, capsys):
    commits = project.history(FAST, SLOW, "108 105", "130 105", "130 105")
    _, result = project.bisect(commits[0], "HEAD")
    assert candidates(result) == [[commits[1]], [commits[3]], [commits[2]]]
    assert (result["commit"], result["unexplained"]) == (commits[3], [])
    assert "There are 3 steps." in capsys.readouterr().out


def test_it_follows_a_merge_into_its_branch(project):
    good = project.commit(FAST)
    git(project.tree, "switch", "--quiet", "--create", "topic")
    branch = project.history(FAST, SLOW, SLOW)
    git(project.tree, "switch", "--quiet", "main")
    project.commit(FAST, "Meanwhile")
    git(project.tree, "merge", "--quiet", "--no-edit", "topic")
    _, result = project.bisect(good, "main")
    assert result["commit"] == branch[1]
    assert result["steps"][0]["merged_by"]["commit"] == git(project.tree, "rev-parse", "main")


def test_a_drift_and_an_unchanged_range_have_no_culprit(project, capsys):
    commits = project.history(FAST, "100.6 100", "101.2 100", "101.8 100")
    status, result = project.bisect(commits[0], "HEAD")
    assert (status, result["outcome"], result["commit"]) == (1, "no_step", None)
    assert "No single step was confirmed for +1.80% in a" in capsys.readouterr().out
    status, result = project.bisect(commits[0], commits[1])
    assert (status, result["outcome"]) == (3, "no_regression")


def test_a_command_runs_in_the_same_folder_of_each_tree(project, monkeypatch):
    (project.tree / "sub").mkdir()
    (project.tree / "sub/keep").touch()
    commits = project.history(FAST, FAST, SLOW)
    monkeypatch.chdir("sub")
    assert (
        project.bisect("HEAD~2", "HEAD", recipe=["--command=sh ../bench"])[1]["commit"]
        == commits[2]
    )


@pytest.mark.skipif(
    not Path("/usr/include/benchmark").exists(), reason="needs the system's Google Benchmark"
)
def test_of_a_folder_of_real_programs_it_follows_one(project):
    commits = []
    for time_us in (100, 120, 120):
        (project.tree / "bench.cpp").write_text(
            "#include <benchmark/benchmark.h>\n"
            "void k(benchmark::State& s) {"
            f"  for (auto _ : s) s.SetIterationTime({time_us}e-6); }}\n"
            "BENCHMARK(k)->UseManualTime();\nBENCHMARK_MAIN();\n"
        )
        commits.append(commit_all(project.tree))
    build = "mkdir -p out/sub; c++ bench.cpp -o out/sub/bench -lbenchmark -pthread"
    _, result = project.bisect(commits[0], "HEAD", recipe=["--binary=out", f"--build={build}"])
    assert (result["commit"], result["unexplained"]) == (commits[1], [])


def test_a_list_of_commands_is_searched_without_showing_their_settings(project, capsys):
    times = FAST, FAST, "crash 0", SLOW, SLOW
    commands = [f"TOKEN=sesame{i} {project.program} {each}" for i, each in enumerate(times)]
    status, result = project.bisect("--commands", *commands, recipe=())
    assert status == 0
    assert [each["place"] for each in result["steps"][0]["candidates"]] == [3, 4]
    assert "it broke with ..." in result["skipped"][0]["reason"]
    kept = list(project.directory.rglob("*.json"))
    assert "sesame" not in "".join([*capsys.readouterr(), *(each.read_text() for each in kept)])


def test_it_finds_the_commit_that_ships_a_slower_block(project):
    commits, times = [], {"k/64": 120.0, "k/128": 130.0, "k/256": 100.0}
    for number, block in enumerate([256, 256, 64, 128]):
        binary = fake_binary.install(
            project.directory / str(number), times, shipped=f"k/{block}", code={"k": "same"}
        )
        (project.tree / "bench").write_text(f'#!/bin/sh\nexec {shlex.quote(binary)} "$@"\n')
        (project.tree / "bench").chmod(0o755)
        commits.append(commit_all(project.tree))
    _, result = project.bisect(commits[0], "HEAD", "--as=warpgauge")
    assert (result["commit"], result["steps"][0]["name"]) == (commits[2], "k/n:1000 (shipped)")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["HEAD", "HEAD~"], 2, "HEAD must be an ancestor of HEAD~"),
        (["HEAD", "HEAD"], 2, "must be an ancestor"),
        (["nothing", "HEAD"], 2, "nothing is not a commit here"),
        (["HEAD"], 2, "needs two commits"),
        (["HEAD~", "HEAD", "--work-dir=."], 2, "did not write it as a folder of builds"),
        (["HEAD~", "HEAD", "--json=bench"], 2, "an output cannot replace the input"),
        (["HEAD~", "HEAD"], 3, "does not build: the command exited with 1"),
    ],
)
def test_what_cannot_be_searched_is_refused(project, capsys, words, status, message):
    project.history(FAST, None)
    assert project.bisect(*words) == (status, None)
    assert message in capsys.readouterr().err
    assert git(project.tree, "status", "--porcelain", "--ignored") == ""
