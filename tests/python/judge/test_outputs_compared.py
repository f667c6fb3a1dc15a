"""Outputs without a reference. The digests are made here, as content_kernels.cu makes them."""

import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judged import compare
from synthetic import noisy, rows

COUNT = 1 << 16
VALUES = np.random.default_rng(1).uniform(-1, 1, COUNT).astype(np.float32)


def digest(values):
    finite = np.where(np.isfinite(values), values, 0).astype(np.float64)
    signs = np.random.default_rng(2).choice([-1, 1], (8, len(values)))
    return {
        "name": "y",
        "type": values.dtype.name,
        "count": len(values),
        "values_hash": hashlib.sha256(np.sort(finite).tobytes()).hexdigest()[:16],
        "not_finite": int((~np.isfinite(values)).sum()),
        "mean": finite.mean(),
        "root_mean_square": np.sqrt(np.mean(finite**2)),
        "sketch": list(signs @ finite / np.sqrt(len(values))),
        "last_values": list(finite[:-5:-1]),
    }


def side(*outputs, inputs="a"):
    """One output for all five processes, or one for each."""
    digests = [digest(each) for each in outputs] * (5 // len(outputs))
    made = rows(noisy(40), verification="none", inputs_hash=inputs)
    return [row | {"outputs": [each]} for row, each in zip(made, digests, strict=True)]


def with_end(values, end):
    return np.concatenate([values[: -len(end)], end]).astype(values.dtype)


@pytest.mark.parametrize(
    "wrong",
    [
        0 * VALUES,
        np.float32(1.01) * VALUES,
        with_end(VALUES, [np.nan] * 256),
        with_end(VALUES, [0]),
        np.where(np.arange(COUNT) == 100, 0, VALUES).astype(np.float32),
    ],
    ids=["zeros", "one per cent", "unwritten block", "last element", "one element"],
)
def test_a_changed_output_fails(tmp_path, wrong):
    result = compare(tmp_path, side(VALUES), side(wrong))
    assert (result.code, result.worst["reason"]) == (3, "output_changed")
    assert result.worst["message"].startswith("buffer y (root mean square 0.57")


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 2**32))
def test_a_sum_in_another_order_passes(tmp_path_factory, seed):
    terms = np.random.default_rng(seed).uniform(-1, 1, (16, 4096)).astype(np.float32)
    sums = terms.sum(axis=1), np.cumsum(terms[:, ::-1], axis=1)[:, -1]
    result = compare(tmp_path_factory.mktemp("sums"), *map(side, sums))
    assert result.verdicts == ["same"]
    assert result.worst["warnings"] == ["its output is only compared with the baseline's"]


def test_values_that_atomics_put_in_another_order_pass(tmp_path):
    assert compare(tmp_path, side(VALUES), side(VALUES[::-1])).code == 0


def test_integers_must_be_equal(tmp_path):
    counts = np.full(1000, 4096, np.uint32)
    assert compare(tmp_path, side(counts), side(counts - np.uint32(np.arange(1000) == 9))).code == 3


def test_work_that_draws_random_numbers_passes(tmp_path):
    draws = np.random.default_rng(3).uniform(size=(10, COUNT)).astype(np.float32)
    assert compare(tmp_path, side(*draws[:5]), side(*draws[5:])).code == 0


def test_other_inputs_are_no_wrong_kernel(tmp_path):
    for candidate in side(2 * VALUES, inputs="b"), side(VALUES[:100]):
        worst = compare(tmp_path, side(VALUES), candidate).worst
        assert (worst["verdict"], worst["warnings"]) == ("same", ["its output is not checked"])
        assert "inputs differ" in worst["message"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('[tolerances]\noutputs = "2%"', 0),
        ('[tolerances]\noutputs = "0.5%"', 3),
        ('[tolerances]\noutputs = "off"', 0),
        ('[[accepted]]\nname = "scale"\nmetric = "outputs"\nfrom = "0.577"\nto = "0.583"', 0),
        ('[[accepted]]\nname = "scale"\nmetric = "outputs"\nfrom = "0.571"\nto = "0.577"', 3),
    ],
)
def test_the_file_sets_the_tolerance_or_accepts_one_change(tmp_path, text, code):
    (tmp_path / "c.toml").write_text(text)
    sides = side(VALUES), side(np.float32(1.01) * VALUES)
    assert compare(tmp_path, *sides, "--config", tmp_path / "c.toml").code == code


def test_a_damaged_digest_names_its_file(tmp_path, capsys):
    damaged = side(VALUES)
    damaged[0] |= {"outputs": [digest(VALUES) | {"sketch": []}]}
    assert compare(tmp_path, side(VALUES), damaged).code == 2
    assert "cand.json" in capsys.readouterr().err
