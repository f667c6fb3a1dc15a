"""Keeps one pull-request comment up to date with a finished workflow run's summaries.

The summaries were written by the pull request's own code. So they only fill the comment: which
pull request gets it, and whether the run succeeded, come from GitHub.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from warpgauge import markdown
from warpgauge.errors import WarpgaugeError

if TYPE_CHECKING:
    from warpgauge.ci.github import Repository

SUMMARY_FILE = "summary.md"
MARKER = "<!-- warpgauge -->"
# GitHub refuses more than 65,536 characters.
_MAX_BYTES = 60_000
_MAX_SECTIONS = 40
_MAX_TITLE_CHARACTERS = 80


@dataclass(frozen=True)
class WorkflowRun:
    commit: str
    head_repository: str
    head_branch: str
    conclusion: str
    url: str

    @classmethod
    def read(cls, event_file: Path) -> "WorkflowRun":
        try:
            run = json.loads(event_file.read_bytes())["workflow_run"]
            repository = run["head_repository"]["full_name"]
            return cls(
                run["head_sha"], repository, run["head_branch"], run["conclusion"], run["html_url"]
            )
        except (ValueError, KeyError, TypeError) as error:
            raise WarpgaugeError(f"{event_file}: not a workflow_run event ({error!r})") from error


def compose(run: WorkflowRun, directory: Path) -> str:
    """A section for each summary in `directory`, or in a folder of it, which gives the title."""
    found = [*directory.glob(SUMMARY_FILE), *sorted(directory.glob(f"*/{SUMMARY_FILE}"))]
    files = [each for each in found if each.is_file() and not each.is_symlink()]
    ended = markdown.escape(str(run.conclusion))
    parts = [MARKER, f"Commit {run.commit}: [the run and its reports]({run.url}) ({ended})."]
    if run.conclusion in ("cancelled", "timed_out"):  # A job that times out is `cancelled`.
        parts.append(
            "**The run did not finish:** a job was cancelled or reached its time limit. "
            "A job without a verdict below has not passed."
        )
    shown = files[:_MAX_SECTIONS]
    for file in shown:
        if file.parent != directory:
            title = file.parent.name[:_MAX_TITLE_CHARACTERS]
            parts.append(f"## {markdown.code(title)}")
        parts.append(_beginning(file, (_MAX_BYTES - 300 * len(shown)) // len(shown)))
    if not files:
        parts.append("The run left no results.")
    elif len(files) > len(shown):
        parts.append(f"… and {len(files) - len(shown):,} more jobs.")
    return "\n\n".join(parts)


def _beginning(file: Path, budget_bytes: int) -> str:
    """Whole lines. A summary has the worst news first."""
    with file.open("rb") as stream:
        content = stream.read(budget_bytes + 1)
    if len(content) <= budget_bytes:
        return content.decode(errors="ignore")
    text = content.rpartition(b"\n")[0].decode(errors="ignore").partition("<details>")[0]
    return f"{text}\n\n… The job's summary has the rest."


def pull_requests_of(repository: "Repository", run: WorkflowRun) -> list[int]:
    """The open ones whose head is still the measured commit. The event lists none for a fork."""
    owner = run.head_repository.partition("/")[0]
    return [
        each["number"]
        for each in repository.list_all("pulls", state="open", head=f"{owner}:{run.head_branch}")
        if each["head"]["sha"] == run.commit
        and (each["head"]["repo"] or {}).get("full_name") == run.head_repository
    ]


def put_comment(repository: "Repository", number: int, body: str, author: str) -> str:
    """Edits the author's earlier comment, or else adds one. Returns its URL."""
    method, path = "POST", f"issues/{number}/comments"
    for each in repository.list_all(path):
        if (each["user"] or {}).get("login") == author and each["body"].startswith(MARKER):
            method, path = "PATCH", f"issues/comments/{each['id']}"
            break
    return str(repository.request(method, path, {"body": body})["html_url"])
