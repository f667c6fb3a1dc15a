"""Python writes wisdom and C++ reads it, so a few rules exist in both. They must agree."""

import json
import re
import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st
from wisdom_files import header, lookup, record, store, write

from synthetic import GPU, curve, rows
from warpgauge.wisdom.document import OTHER_PARAMETERS, parse_document
from warpgauge.wisdom.merging import MAX_FILE_BYTES

_AXIS_VALUES = st.one_of(
    st.integers(-3, 2**62),
    st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False),
    st.sampled_from(["float", "unsigned int", "µ/<T>", "12", 1.0, 1e15, 1e16, 1e-4, 1e-5]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.sampled_from(["m", "n", "k", "type", "batch"]), _AXIS_VALUES))
def test_the_cpp_lookup_finds_any_workload(workload):
    with tempfile.TemporaryDirectory() as name:
        assert write(name, curve({64: 9, 96: 5}, workload=workload)) == 0
        found = lookup(name, workload, "Sibling")
    assert found.stderr == ""
    assert f":2: block=96, tuned on {GPU} (the same architecture)" in found.stdout
    assert "(the same size)" in found.stdout


def test_the_cpp_lookup_tells_apart_keys_with_one_file_name(tmp_path):
    blocks = {"+": 64, "*": 96, "_": 128, "µ": 160, "é": 192}
    for op, block in blocks.items():
        assert write(tmp_path, curve({block: 5}, workload={"op": op})) == 0
    for op, block in blocks.items():
        found = lookup(tmp_path, {"op": op})
        assert (f"block={block}," in found.stdout, found.stderr) == (True, "")


def nested(depth):
    return json.loads("[" * depth + "1" + "]" * depth)


def as_long_as(length):
    return record(64, note="x" * (length - len(record(64, note=""))))


_AWKWARD_LINES = [
    *["", " \t", "\r", "\x0c", "\xa0", "\xa0# note", "# note", "  // note", "=======", "[]"],
    *[
        OTHER_PARAMETERS + text
        for text in ("", "#", record(1), record(1, tunable_parameters=["u"]))
    ],
    *[record(64, note=value) for value in (float("nan"), "\ud800", nested(31), nested(32))],
    *[record(64, size=size) for size in (0, -1, 1.0, True, 2**63 - 1, 2**63)],
    *[record(64, note="?").replace('"?"', text) for text in ('"\udcff"', "1e999")],
    *map(as_long_as, (2**16, 2**16 + 1)),
]
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("device_name"), inner),
    max_leaves=4,
)
_CHANGES = st.dictionaries(st.sampled_from(list(json.loads(record(64)))), _JSON, max_size=1)
_LINES = st.one_of(
    _CHANGES.map(lambda changes: json.dumps(json.loads(record(64)) | changes)),
    st.integers(1, 80).map(lambda length: record(64)[:length]),
)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(_LINES, min_size=10, max_size=30))
@example(_AWKWARD_LINES)
def test_both_find_the_same_lines_damaged(lines):
    with tempfile.TemporaryDirectory() as name:
        path = store(Path(name), header("block"), *lines, "")
        in_python = parse_document(path.read_bytes().decode(errors="surrogateescape"), "scale")
        in_cpp = re.findall(r"\.wisdom:(\d+): skipped", lookup(name, {}).stderr)
    assert in_python.damaged_lines() == list(map(int, in_cpp))


def test_blank_lines_stay_and_are_no_damage(tmp_path, capsys):
    path = store(tmp_path, header("block"), "", record(64, size=1), "  ", "", "")
    before = path.read_bytes()
    assert write(tmp_path, rows([5])) == 0
    assert path.read_bytes().startswith(before)
    assert capsys.readouterr().err == lookup(tmp_path, {}).stderr == ""


def test_both_have_the_same_limit_on_the_size(tmp_path):
    write(tmp_path, rows([5]))
    path = tmp_path / "scale.wisdom"
    content = path.read_bytes()
    for excess, exit_code in ((0, 0), (1, 2)):
        path.write_bytes(content.ljust(MAX_FILE_BYTES + excess - 1, b"#") + b"\n")
        assert write(tmp_path, rows([5])) == exit_code
        assert ("block=256" in lookup(tmp_path, {}).stdout) == (exit_code == 0)
