"""Advice and warnings agree with the rows beside them."""

import pytest

from judged import compare
from synthetic import document, rows
from warpgauge.formats.inventory import inventory_document
from warpgauge.model.inventory import Kernel, Operation


def test_what_an_inconclusive_row_may_hide_is_the_end_of_its_interval(tmp_path, capsys):
    result = compare(tmp_path, rows([99, 101]), rows([99, 101]))
    assert result.verdicts == ["inconclusive"]
    assert f"a slowdown of {result.worst['high']:.1%} is not ruled out" in capsys.readouterr().out


@pytest.mark.parametrize("is_gate", [False, True])
def test_a_gate_does_not_recommend_a_gate(tmp_path, is_gate):
    marks = {"gate_schedule": {"gate_id": "one"}} if is_gate else {}
    timed = [row | {"gate_round": at + 1} for at, row in enumerate(rows([40] * 3))]
    sides = (document(timed, gpu_uuid=card, **marks) for card in "ab")
    notes = " ".join(compare(tmp_path, *sides).document["notes"])
    assert "Cards of one model differ" in notes
    assert ("warpgauge gate" in notes) != is_gate


@pytest.mark.parametrize(("fingerprint", "is_said"), [("old", True), ("new", False)])
def test_one_program_with_other_kernels_is_not_the_same_binary(tmp_path, fingerprint, is_said):
    def side(code):
        timed, launch = rows([40] * 3), Operation("launch", kernel=Kernel("k", "k", 8, 0, 0, code))
        return document(timed) | {"inventory": inventory_document({timed[0]["name"]: (launch,)})}

    notes = compare(tmp_path, side("old"), side(fingerprint)).document["notes"]
    assert ("same binary" in " ".join(notes)) == is_said
