"""The part of GitHub's REST API that comments need, on a loopback port."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "OWNER/project"
FORK = "CONTRIBUTOR/project"
TOKEN = "not-a-real-token"
BOT = "github-actions[bot]"


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pulls = []
        self.comments = []
        self.read_only = False
        # Method -> the statuses of its next answers. The requests are carried out all the same.
        self.faults = {"GET": [], "POST": [], "PATCH": []}
        self.fault_headers = {}

    def open_pull_request(self, number, commit, repository=FORK, branch="change"):
        head = {"sha": commit, "ref": branch, "repo": {"full_name": repository}}
        self.pulls.append({"number": number, "head": head})

    def add_comment(self, number, body, login=BOT):
        identifier = len(self.comments) + 1
        comment = {"id": identifier, "issue": number, "body": body, "user": {"login": login}}
        self.comments.append(comment | {"html_url": f"comment-{identifier}"})
        return self.comments[-1]

    def finished_run(self, directory, commit, conclusion="failure", branch="change"):
        """The environment of a workflow_run job, after a run for a fork's pull request."""
        url = f"http://127.0.0.1:{self.server_port}"
        run = {
            "event": "pull_request",
            "conclusion": conclusion,
            "head_sha": commit,
            "head_branch": branch,
            "head_repository": {"full_name": FORK},
            "html_url": f"{url}/run",
            "pull_requests": [],
        }
        (directory / "event.json").write_text(json.dumps({"workflow_run": run}))
        return {
            "GITHUB_EVENT_PATH": str(directory / "event.json"),
            "GITHUB_API_URL": url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_TOKEN": TOKEN,
            "no_proxy": "127.0.0.1",
        }

    def answer(self, method, path, query, body):
        def page(items):
            size = min(int(query.get("per_page", 30)), 100)
            return 200, items[(int(query.get("page", 1)) - 1) * size :][:size]

        def label(head):
            return f"{head['repo']['full_name'].split('/')[0]}:{head['ref']}"

        if method != "GET" and self.read_only:
            return 403, {"message": "Resource not accessible by integration"}
        if body and len(body["body"]) > 65_536:
            return 422, {"message": "Body is too long"}
        match method, path.removeprefix(f"/repos/{REPOSITORY}/").split("/"):
            case "GET", ["pulls"]:
                return page([each for each in self.pulls if label(each["head"]) == query["head"]])
            case "GET", ["issues", number, "comments"]:
                return page([each for each in self.comments if each["issue"] == int(number)])
            case "POST", ["issues", number, "comments"]:
                return 201, self.add_comment(int(number), body["body"])
            case "PATCH", ["issues", "comments", identifier]:
                self.comments[int(identifier) - 1].update(body)
                return 200, self.comments[int(identifier) - 1]
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, answer = 401, {"message": "Bad credentials"}
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            query = dict(parse_qsl(url.query))
            status, answer = self.server.answer(self.command, url.path, query, body)
        headers = {}
        if faults := self.server.faults[self.command]:
            status, answer, headers = faults.pop(0), {}, self.server.fault_headers
        if status is None:
            return  # The connection is dropped.
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
