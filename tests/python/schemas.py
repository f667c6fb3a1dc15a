"""Holds a document to its JSON Schema in the reference."""

import json
from pathlib import Path

import pytest

SCHEMAS = Path(__file__).parents[2] / "docs/reference/schemas"


def mismatches(name, document):
    """Users' validators let a field pass that the schema lacks, and this does not."""
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((SCHEMAS / f"{name}.json").read_text())
    for each in schema["$defs"].values():
        if "properties" in each:
            each["additionalProperties"] = False
    errors = jsonschema.Draft202012Validator(schema).iter_errors(document)
    return sorted({jsonschema.exceptions.best_match([each]).message[:200] for each in errors})
