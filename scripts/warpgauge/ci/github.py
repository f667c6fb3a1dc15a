"""The few calls to GitHub's REST API that a comment needs."""

import http.client
import json
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from warpgauge.errors import WarpgaugeError
from warpgauge.text import printable

_PAGE_SIZE = 100
_TIMEOUT_S = 30
_RETRY_WAITS_S = (1, 4, 15, 40)
# What GitHub asks of a client that is rate limited and is not told how long to wait.
_RATE_LIMIT_WAIT_S = 60
_LONGEST_WAIT_S = 120

T = TypeVar("T")


class TemporaryError(WarpgaugeError):
    """A failure that may pass: a server error, a lost connection or a rate limit."""

    def __init__(self, message: str, least_wait_s: int = 0) -> None:
        super().__init__(message)
        self.least_wait_s = least_wait_s


def with_retries(operation: Callable[[], T]) -> T:
    """Repeats a whole operation, not one request: GitHub may carry out a POST and answer 502."""
    for wait_s in _RETRY_WAITS_S:
        try:
            return operation()
        except TemporaryError as error:
            if error.least_wait_s > _LONGEST_WAIT_S:
                raise
            print(printable(f"trying again after: {error}"), file=sys.stderr)
            time.sleep(max(wait_s, error.least_wait_s))
    return operation()


@dataclass(frozen=True)
class Repository:
    api_url: str
    name: str  # OWNER/NAME
    token: str = field(repr=False)

    def request(self, method: str, path: str, body: dict[str, str] | None = None) -> Any:
        url = f"{self.api_url.rstrip('/')}/repos/{self.name}/{path}"
        try:
            request = urllib.request.Request(
                url,
                data=None if body is None else json.dumps(body).encode(),
                headers={
                    "Accept": "application/vnd.github+json",
                    "Content-Type": "application/json",
                    "User-Agent": "warpgauge",
                },
                method=method,
            )
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
            with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            raise _refusal(f"{method} {url}", error) from error
        except (OSError, http.client.HTTPException) as error:
            raise TemporaryError(f"{method} {url}: {error}") from error
        except ValueError as error:
            raise WarpgaugeError(f"{method} {url}: {error}") from error

    def list_all(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        for page in count(1):
            paged = urllib.parse.urlencode({**query, "per_page": _PAGE_SIZE, "page": page})
            items = self.request("GET", f"{path}?{paged}")
            yield from items
            if len(items) < _PAGE_SIZE:
                return


def _refusal(request: str, error: urllib.error.HTTPError) -> WarpgaugeError:
    answer = error.read(300).decode(errors="replace")
    message = f"{request}: HTTP {error.code} {answer}"
    retry_after = error.headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return TemporaryError(message, int(retry_after))
    if error.code >= 500:
        return TemporaryError(message)
    if error.code == 429 or (error.code == 403 and "rate limit" in answer):
        return TemporaryError(message, _RATE_LIMIT_WAIT_S)
    hint = "; the token needs `pull-requests: write`" if error.code in (403, 404) else ""
    return WarpgaugeError(message + hint)
