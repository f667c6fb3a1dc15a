"""The few calls to GitHub's REST API that a comment needs."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from warpgauge.errors import WarpgaugeError

_PAGE_SIZE = 100
_TIMEOUT_S = 30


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
            hint = "; the token needs `pull-requests: write`" if error.code in (403, 404) else ""
            answer = error.read(300).decode(errors="replace")
            raise WarpgaugeError(f"{method} {url}: HTTP {error.code} {answer}{hint}") from error
        except (OSError, ValueError) as error:
            raise WarpgaugeError(f"{method} {url}: {error}") from error

    def list_all(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        for page in count(1):
            paged = urllib.parse.urlencode({**query, "per_page": _PAGE_SIZE, "page": page})
            items = self.request("GET", f"{path}?{paged}")
            yield from items
            if len(items) < _PAGE_SIZE:
                return
