"""The gate's merged file against the one that the binary writes for the same processes."""

import json
import math
from pathlib import Path

import pytest

import foreign
import synthetic
from warpgauge.drivers.driver import Output
from warpgauge.files import json_pieces
from warpgauge.formats.merging import merge_documents
from warpgauge.formats.own import read_ours
from warpgauge.gate.rows import Rows


def one_per_process(document):
    """The files that the processes would have written on their own."""
    rows = [row for row in document["benchmarks"] if row["run_type"] == "iteration"]
    return [
        {
            "context": document["context"] | {"warnings": []},
            "benchmarks": [
                row | {"repetitions": 1, "repetition_index": 0}
                for row in rows
                if row["repetition_index"] == index
            ],
        }
        for index in sorted({row["repetition_index"] for row in rows})
    ]


def alike(rows):
    """Equal to the rows, but for the rounding of their own numbers."""
    return [
        {key: pytest.approx(v, abs=1e-9) if isinstance(v, float) else v for key, v in row.items()}
        for row in rows
    ]


def test_the_merge_gives_the_binarys_own_aggregates_and_plateau(scripted):
    # Blocks 112 to 160 lie on both sides of the plateau's edge.
    blocks = "--axis=block=64,112,128,144,152,160,256"
    whole = scripted("^(curve|library)/", "--processes=3", blocks).document
    merged = merge_documents(one_per_process(whole), {})
    assert merged["benchmarks"] == alike(whole["benchmarks"])
    assert merged["workloads"] == alike(whole["workloads"])
    assert len(merged["workloads"][0]["plateau"]) == 3


def test_a_plain_benchmarks_counters_are_averaged_and_namesakes_stay_apart():
    def process(first_index, counted):
        row = {"name": "a", "run_type": "iteration", "real_time": 1.0, "hits": counted}
        rows = [row | {"family_index": first_index + index} for index in range(2)]
        return {"context": {"warpgauge_schema": 1}, "benchmarks": rows}

    rows = merge_documents([process(4, 2.0), process(0, 4.0)], {})["benchmarks"]
    means = [(row["family_index"], row["hits"]) for row in rows if row["name"] == "a_mean"]
    assert means == [(4, 3.0), (5, 3.0)]


@pytest.mark.parametrize("odd", [{"label": "µ ##["}, {"label": "\udcff"}, {"hits": math.nan}])
def test_a_gate_writes_row_by_row_what_the_merge_gives(odd):
    documents = [
        synthetic.document(
            synthetic.curve({128: 40 + number, 256: 30}) + foreign.instance("plain", [3], 1)
        )
        for number in range(3)
    ]
    outputs = [Output("a.json", each, read_ours(each, Path("a"))) for each in documents]
    rows = Rows(outputs[0], {})
    for output in outputs:
        for row in output.document["benchmarks"]:
            row |= {"gate_round": 1} | odd
        rows.add(output, None, 1)
    written = json.loads("".join(json_pieces(rows.document({}))))
    assert written == merge_documents(documents, {})
