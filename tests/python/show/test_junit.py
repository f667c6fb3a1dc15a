"""`--junit`, read back as a CI system reads it."""

from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gated_program
import synthetic
from warpgauge.cli import main
from warpgauge.errors import ExitCode
from warpgauge.show.junit import render_outcome


def rows(name, time_us):
    return synthetic.rows(synthetic.noisy(time_us), name)


def cases_in(path):
    (suite,) = ElementTree.parse(path).getroot()
    cases = {each.get("name").partition("/")[0]: each[0] for each in suite}
    tags = [each.tag for each in cases.values()]
    totals = [int(suite.get(each)) for each in ("tests", "failures", "errors", "skipped")]
    assert totals == [len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    return cases


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(before, after, *flags, **context):
        synthetic.write_result(tmp_path / "old.json", before)
        synthetic.write_result(tmp_path / "new.json", after, **context)
        return main(["compare", "old.json", "new.json", "--junit=junit.xml", *flags])

    return run


@pytest.mark.parametrize(("flags", "lost"), [([], "error"), (["--allow-missing"], "skipped")])
def test_a_case_fails_where_it_fails_the_command(compare, flags, lost):
    before = [row for name in ("same", "slow", "fast", "lost", "bad") for row in rows(name, 100)]
    after = rows("same", 100) + rows("slow", 120) + rows("fast", 50) + rows("added", 1)
    assert compare(before, after + synthetic.failed_rows(benchmark="bad"), *flags) == 3
    cases = cases_in("junit.xml")
    assert {name: each.tag for name, each in cases.items()} == {
        "verdict": "error",
        "same": "system-out",
        "slow": "failure",
        "fast": "system-out",
        "lost": lost,
        "bad": "error",
        "added": "skipped",
    }
    assert "candidate: 120" in cases["slow"].text
    assert "illegal memory access" in cases["bad"].text


def test_a_lost_shard_fails_though_every_row_passes(compare):
    shard = {"index": 1, "count": 2, "plan": "p"}
    assert compare(rows("a", 100), rows("a", 100), shard=shard) == 3
    cases = cases_in("junit.xml")
    assert (cases["verdict"].tag, cases["a"].tag) == ("error", "system-out")
    assert "lacks shard 2" in cases["verdict"].text


def test_names_stay_text_and_distinct(compare):
    names = ['k<a&b>"]]>µ', "x\x01y", "x\x02y"]
    both = [row for name in names for row in rows(name, 100)]
    assert compare(both, both) == 0
    found = [each.get("name") for each in ElementTree.parse("junit.xml").iter("testcase")]
    assert len(set(found)) == 4
    assert any(each.startswith(names[0]) for each in found)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters() | st.sampled_from("<&]>\0\ufffe\uffff\ud800")))
def test_any_text_gives_well_formed_xml(text):
    root = ElementTree.fromstring(render_outcome(ExitCode.BROKEN, text).encode())
    assert [each.tag for each in root.iter()] == ["testsuites", "testsuite", "testcase", "error"]


def test_only_its_own_file_is_replaced(compare, tmp_path):
    assert compare(rows("a", 100), rows("a", 120)) == 1
    assert compare(rows("a", 100), rows("a", 100)) == 0
    assert cases_in("junit.xml")["verdict"].tag == "system-out"
    assert main(["compare", "old.json", "absent.json", "--junit=junit.xml"]) == 2
    assert not (tmp_path / "junit.xml").exists()
    theirs = '<?xml version="1.0"?><testsuites name="pytest tests" />'
    (tmp_path / "junit.xml").write_text(theirs)
    assert compare(rows("a", 100), rows("a", 100)) == 2
    assert (tmp_path / "junit.xml").read_text() == theirs


def test_a_gate_writes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = gated_program.install(tmp_path / "old", {"a/64": 100})
    new = gated_program.install(tmp_path / "new", {"a/64": 120})
    assert main(["gate", old, new, "--no-counters", "--junit=junit.xml"]) == 1
    cases = {
        each.get("name"): each[0].tag for each in ElementTree.parse("junit.xml").iter("testcase")
    }
    assert cases["verdict"] == cases["a/n:1000/block:64"] == "failure"
