"""ci-comment against a loopback mock of GitHub's API."""

import pytest

import github_mock
from warpgauge.ci.comment import MARKER
from warpgauge.cli import main

COMMIT = "a" * 40


@pytest.fixture
def github(tmp_path, monkeypatch):
    with github_mock.serving() as server:
        server.open_pull_request(7, COMMIT)
        for name, value in server.finished_run(tmp_path, COMMIT).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def comment(github, tmp_path):
    def run(**summaries):
        for name, text in summaries.items():
            (tmp_path / "in" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name / "summary.md").write_text(text)
        return main(["ci-comment", str(tmp_path / "in")])

    return run


def test_one_comment_holds_every_gpu_and_is_kept_up_to_date(github, comment):
    for number in range(150):  # More than a page.
        github.add_comment(7, f"remark {number}", "CONTRIBUTOR")
    assert comment(h100="slower", h200="the same") == 0
    assert comment(h100="mended") == 0
    (ours,) = github.comments[150:]
    assert "## `h100`\n\nmended\n\n## `h200`\n\nthe same" in ours["body"]


def test_a_marker_in_someone_elses_comment_is_left_alone(github, comment):
    github.add_comment(7, f"{MARKER} theirs", "CONTRIBUTOR")
    github.add_comment(7, "another workflow's")
    assert comment(h100="ours") == 0
    assert [each["body"].split()[-1] for each in github.comments] == [
        "theirs",
        "workflow's",
        "ours",
    ]


def test_only_the_pull_request_at_the_measured_commit_is_answered(github, comment, capsys):
    github.pulls[0]["head"]["sha"] = "b" * 40
    github.open_pull_request(8, COMMIT, repository="CONTRIBUTOR/another")
    assert comment(h100="out of date") == 0
    assert github.comments == []
    assert "No open pull request" in capsys.readouterr().out


def test_a_run_without_results_says_so(github, comment):
    assert comment() == 0
    assert "(failure)" in github.comments[0]["body"]
    assert "left no results" in github.comments[0]["body"]


def test_long_summaries_share_the_room(github, comment):
    summaries = {f"gpu{index}": f"verdict {index}\n" + "| µ |\n" * 20_000 for index in range(5)}
    assert comment(**summaries) == 0
    assert all(f"verdict {index}\n" in github.comments[0]["body"] for index in range(5))


def test_a_linked_summary_is_not_posted(github, comment, tmp_path):
    (tmp_path / "private").write_text("not for the comment")
    (tmp_path / "in/h100").mkdir(parents=True)
    (tmp_path / "in/h100/summary.md").symlink_to(tmp_path / "private")
    assert comment() == 0
    assert "not for the comment" not in github.comments[0]["body"]


def test_a_read_only_token_names_the_permission(github, comment, capsys):
    github.read_only = True
    assert comment(h100="slower") == 2
    error = capsys.readouterr().err
    assert "pull-requests: write" in error
    assert github_mock.TOKEN not in error


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("warpgauge.ci.github.time.sleep", waited.append)
    return waited


def test_server_errors_are_retried_and_post_one_comment(github, comment, waits):
    github.faults.update(GET=[503, None], POST=[502], PATCH=[500])
    assert comment(h100="slower") == 0
    assert len(github.comments) == 1
    assert waits == [1, 4, 1, 4]


def test_a_rate_limit_is_waited_out(github, comment, waits):
    github.faults["GET"], github.fault_headers = [403], {"Retry-After": "30"}
    assert comment(h100="slower") == 0
    assert waits == [30]


def test_a_server_that_stays_down_is_an_error(github, comment, waits, capsys):
    github.faults["GET"] = [503] * 9
    assert comment(h100="slower") == 2
    assert "HTTP 503" in capsys.readouterr().err
    assert len(waits) == 4


def test_a_run_that_timed_out_does_not_look_passed(github, comment, tmp_path):
    github.finished_run(tmp_path, COMMIT, "cancelled")
    assert comment(h100="Passed") == 0
    assert "The run did not finish" in github.comments[0]["body"]


def test_another_event_or_a_missing_variable_is_bad_usage(comment, tmp_path, monkeypatch, capsys):
    (tmp_path / "event.json").write_text('{"pull_request": {}}')
    assert comment() == 2
    assert "not a workflow_run event" in capsys.readouterr().err
    monkeypatch.delenv("GITHUB_TOKEN")
    assert comment() == 2
    assert "not set: GITHUB_TOKEN" in capsys.readouterr().err
