"""Results of this process, as a notebook shows them."""

import html
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from warpgauge_bindings import _native


class Results:
    """What `Benchmark.run` measured. It prints as a table."""

    def __init__(self, session: _native.Session) -> None:
        self._session = session

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each configuration, with the fields of a result file. Times are in µs."""
        rows = json.loads(self._session.document())["benchmarks"]
        return [row for row in rows if row["run_type"] == "iteration"]

    def save(self, out_dir: str | os.PathLike[str]) -> Path:
        """Writes `out_dir`/<gpu>.json, and returns its path."""
        return Path(self._session.save(os.fspath(out_dir), ""))

    def __repr__(self) -> str:
        return self._session.table()

    def _repr_html_(self) -> str:
        return html_table([_cells(row) for row in self.rows])


def _cells(row: Mapping[str, Any]) -> dict[str, str]:
    problem = row.get("error_message") or row.get("skip_message") or ""
    scaled = (("GB/s", "bytes_per_second", 1e9), ("TFLOP/s", "flops_per_second", 1e12))
    return {
        "configuration": row["run_name"].removesuffix("/manual_time"),
        "time (µs)": "" if problem else f"{row['real_time']:.3f}",
        **{title: f"{row[key] / unit:.1f}" if key in row else "" for title, key, unit in scaled},
        "check": row["verification"],
        "note": "; ".join([*problem.splitlines()[:1], *row.get("warnings", [])]),
    }


def html_table(rows: list[dict[str, str]]) -> str:
    """Leaves out the columns that are empty."""

    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    titles = list(dict.fromkeys(title for row in rows for title in row))
    titles = [title for title in titles if any(row[title] for row in rows)]
    body = "".join(line("td", (row[title] for title in titles)) for row in rows)
    # Jupyter would read two dollar signs in a name as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{line("th", titles)}{body}</table>'
