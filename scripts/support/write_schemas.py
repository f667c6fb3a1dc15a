"""Writes a JSON Schema for each of our files, into docs/reference/schemas/ or the given folder.

PYTHONPATH=scripts python3 scripts/support/write_schemas.py
"""

import json
import sys
from pathlib import Path

import msgspec
from declared import capture, results, scorecard, wisdom

from warpgauge.bisection.result_file import BisectFile
from warpgauge.code.diff_file import DiffFile
from warpgauge.history.change_file import ChangeFile
from warpgauge.show.verdict_file import VerdictFile

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_FILES = {
    "results": results.ResultFile,
    "verdicts": VerdictFile,
    "diff": DiffFile,
    "history": ChangeFile,
    "bisect": BisectFile,
    "scorecard": scorecard.Scorecard,
    "capture": capture.Capture,
    "wisdom-header": wisdom.Header,
    "wisdom-record": wisdom.Record,
}


def main(folder: Path) -> None:
    for name, declared in _FILES.items():
        schema = msgspec.json.schema(declared)
        for each in schema["$defs"].values():
            # Docstrings speak of the code, and a default would claim a value for an absent field.
            each.pop("description", None)
            for field in each.get("properties", {}).values():
                field.pop("default", None)
        text = json.dumps({"$schema": _DIALECT, **schema}, indent=1)
        (folder / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    default = Path(__file__).parents[2] / "docs/reference/schemas"
    main(Path(sys.argv[1]) if sys.argv[1:] else default)
