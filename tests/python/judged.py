"""Runs a judging command as a user does, and returns what it wrote."""

import json
from dataclasses import dataclass

import synthetic
from warpgauge.cli import main


@dataclass
class Judged:
    code: int
    document: dict | None

    @property
    def verdicts(self):
        return [each["verdict"] for each in self.document["verdicts"]]

    @property
    def worst(self):
        return self.document["verdicts"][0]

    def curves(self, kind):
        return [each for each in self.document["curves"] if each["kind"] == kind]


def judge(directory, command, *arguments):
    output = directory / "outputs" / "verdicts.json"
    output.unlink(missing_ok=True)
    code = main([command, "--json", str(output), *map(str, arguments)])
    return Judged(code, json.loads(output.read_text()) if output.exists() else None)


def compare(directory, baseline, candidate, *flags):
    """A side is a whole document, or the rows of a warpgauge file."""
    paths = [
        synthetic.write_json(
            directory / name, synthetic.document(side) if isinstance(side, list) else side
        )
        for name, side in (("base.json", baseline), ("cand.json", candidate))
    ]
    return judge(directory, "compare", *paths, *flags)
