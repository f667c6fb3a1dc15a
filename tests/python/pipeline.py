"""Local git repositories, and the actions' steps run as a GitHub runner would run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import github_mock

ROOT = Path(__file__).parents[2]


def git(directory, *arguments):
    settings = ["user.name=test", "user.email=test@localhost", "commit.gpgsign=false"]
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.check_output(
        ["git", "-C", directory, *options, *arguments], text=True
    ).strip()


def commit_all(directory, message="Change"):
    """Makes the repository if there is none, and returns the commit."""
    git(directory, "init", "--quiet", "--initial-branch=main")
    git(directory, "add", "--all")
    git(directory, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(directory, "rev-parse", "HEAD")


def bare_repository(path):
    path.mkdir(parents=True)
    git(path, "init", "--quiet", "--bare")
    return path


def released_history_branch(path):
    """A repository whose history branch warpgauge 0.1 wrote: three runs by timing method 1."""
    stream = (ROOT / "tests/python/ci/released_history_branch.fast-export").read_bytes()
    command = ["git", "-C", bare_repository(path), "fast-import", "--quiet"]
    subprocess.run(command, input=stream, check=True)
    return path


def files_on(repository, branch="warpgauge-history"):
    return git(repository, "ls-tree", "-r", "--name-only", branch).splitlines()


class Runner:
    def __init__(self, directory, **environment):
        self.temp = directory / "runner temp"
        self.temp.mkdir()
        self.summary = self.temp / "step summary"
        self.out = self.temp / "warpgauge-out/gpu"
        self.remote = bare_repository(directory / "server" / github_mock.REPOSITORY)
        self.environment = os.environ | {
            "PYTHON": sys.executable,
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_SERVER_URL": (directory / "server").as_uri(),
            "GITHUB_REPOSITORY": github_mock.REPOSITORY,
            **environment,
        }

    def step(self, script, *arguments, cwd=None, variables=None, **inputs):
        named = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        environment = self.environment | named | (variables or {})
        command = [ROOT / "actions" / script, *arguments]
        return subprocess.call(command, cwd=cwd or self.temp, env=environment)

    def measure(self, checkout, name="gpu", **inputs):
        return self.step("job.sh", "ci-measure", cwd=checkout, name=name, **inputs)

    def diff(self, checkout, **inputs):
        return self.step("job.sh", "ci-diff", cwd=checkout, name="diff", **inputs)

    def shard(self, checkout, **inputs):
        status = self.step("job.sh", "gate", cwd=checkout, name="gpu", **inputs)
        uploaded, downloaded = self.temp / "warpgauge-out", self.temp / "warpgauge-shards/gpu"
        shutil.copytree(uploaded, downloaded, dirs_exist_ok=True)
        return status

    def merge(self, **inputs):
        return self.step("job.sh", "ci-merge", name="gpu", **inputs)

    def comment(self, github, commit, conclusion):
        self._hand_artifacts_on()
        variables = github.finished_run(self.temp, commit, conclusion)
        return self.step("comment/comment.sh", variables=variables, author=github_mock.BOT)

    def append(self):
        self._hand_artifacts_on()
        inputs = {"branch": "warpgauge-history", "runs": "200", "token": github_mock.TOKEN}
        return self.step("history/install.sh") or self.step("history/append.sh", **inputs)

    def _hand_artifacts_on(self):
        shutil.rmtree(self.temp / "warpgauge-in", ignore_errors=True)
        shutil.copytree(self.temp / "warpgauge-out", self.temp / "warpgauge-in")
