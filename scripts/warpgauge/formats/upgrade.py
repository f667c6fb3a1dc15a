"""Brings what an earlier release stored up to today's meaning. Nothing else knows of old files.

A field that was only added needs no step here, since schema.py gives it a default: a row of 0.1.0
was timed with events, and has no mean time. A gate's files from before 0.3.0 have no rounds, so
they are judged unpaired.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from warpgauge.formats import fields, schema
from warpgauge.model.run import Run


def require_known_schema(context: Mapping[str, Any]) -> None:
    if fields.number(context, "warpgauge_schema") != schema.SCHEMA:
        raise fields.FormatError(
            f"warpgauge_schema is {context['warpgauge_schema']!r:.20}, and this version reads "
            f"{schema.SCHEMA}: upgrade warpgauge"
        )


def upgrade(run: Run, version: str) -> None:
    """`version` is that of the warpgauge that wrote the run."""
    if [int(each) for each in re.findall(r"\d{1,9}", version)] < [0, 3]:
        # Every output was checked on one set of inputs, and no row warned of it.
        unreported = frozenset({schema.ONE_SET_OF_INPUTS})
        for each in run.configurations.values():
            each.check = replace(each.check, unreported=unreported)
