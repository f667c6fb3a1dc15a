"""The lines of a wisdom file: what wisdom/schema.py requires, and what the command adds."""

from warpgauge.wisdom import schema


class Header(schema.Header):
    key: str


class Environment(schema.Environment):
    compute_capability: int | None = None
    date: str = ""
    host_name: str = ""
    git_commit: str = ""
    warpgauge_version: str = ""


class Record(schema.Record):
    environment: Environment
    source_hash: str = ""
    headers_hash: str = ""
