"""Names, ranking and outputs, which need no compiler."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warpgauge.cli import main
from warpgauge.code.model import CodeDiff, Difference, Direction, KernelDiff, Kind, Status
from warpgauge.code.outputs import render_comment, terminal_lines


def changed(name, kind=Kind.INSTRUCTIONS, text="more"):
    difference = Difference(kind, text, Direction.WORSE, 1.0)
    return KernelDiff(name, "sm_90", Status.CHANGED, None, None, (difference,))


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("plain", "plain"),
        ("_Znot_mangled", "_Znot_mangled"),
        ("_ZN33_GLOBAL__N__9c3ea580_4_a_cu_scale4anonEPf", "(anonymous namespace)::anon(float*)"),
        ("__nv_static_22__9c3ea580_4_a_cu_scale__Z4statPf", "stat(float*)"),
        ("_ZN31_INTERNAL_9c3ea580_4_a_cu_scale5tableE", "table"),
        ("$str$1", "$str$1"),
        ("$caller$_Z6helperf", "helper(float)"),
        ("_ZN3cub17CUB_300001_SM_9004ScanIiEEvv", "void cub::Scan<int>()"),
    ],
)
def test_names_lose_what_differs_between_builds(symbol, name):
    pytest.importorskip("pydemumble")
    from warpgauge.code.names import readable

    assert readable(symbol) == name


def test_long_names_are_shortened_to_what_differs():
    pytest.importorskip("pydemumble")
    from warpgauge.code.names import shortened

    form = "void cub::Scan<cub::policy<int, " + "long, " * 20 + "{}>::Max, int*, int*>(int*, int)"
    names = [form.format(128), form.format(256), "short<int>(int)"]
    assert list(shortened(names).values()) == [
        "void cub::Scan<cub::policy<…, 128>::Max, …>(…)",
        "void cub::Scan<cub::policy<…, 256>::Max, …>(…)",
        "short<int>(int)",
    ]


_TYPES = st.recursive(
    st.sampled_from(["int", "a" * 50, "b" * 50, "operator>"]),
    lambda inner: st.builds(
        lambda form, arguments: form.format(", ".join(arguments)),
        st.sampled_from(["f<{}>", "g<{}>::h", "f({})"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=8,
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.sets(_TYPES, max_size=6))
def test_shortened_names_stay_distinct(names):
    pytest.importorskip("pydemumble")
    from warpgauge.code.names import shortened

    assert len(set(shortened(names).values())) == len(names)


def test_a_small_change_ranks_after_a_large_one_and_an_improvement_last():
    pytest.importorskip("elftools")
    pytest.importorskip("pydemumble")
    from warpgauge.code.differences import rank

    ordered = [
        Difference(Kind.FP64, "", Direction.WORSE, 1.0),
        Difference(Kind.OCCUPANCY, "", Direction.WORSE, 0.5),
        Difference(Kind.SPILLS, "", Direction.WORSE, 0.01),
        Difference(Kind.CODE, ""),
        Difference(Kind.SPILLS, "", Direction.BETTER, 1.0),
    ]
    assert all(rank(a) < rank(b) for a, b in pairwise(ordered))


def test_names_stay_text():
    diff = CodeDiff([changed("f<a|b>`\x1b[2J", text="now calls <b>@you</b>")])
    comment = render_comment(diff, [])
    assert "`` f<a\\|b>` [2J ``" in comment
    assert "<b>" not in comment
    assert "@you" not in comment
    assert "\x1b" not in "".join(terminal_lines(diff, [], everything=False))


def test_a_long_comment_is_cut_and_still_shows_what_failed():
    kernels = [changed(f"kernel_{number}" + "x" * 5000) for number in range(3000)]
    comment = render_comment(CodeDiff([*kernels, changed("guilty", Kind.STACK)]), [Kind.STACK])
    assert len(comment.encode()) < 40_000
    assert comment.startswith("### warpgauge diff: 3,001 kernels: 3,001 changed. Failed on stack")
    assert "guilty" in comment.splitlines()[4]
    assert " more." in comment


@pytest.mark.parametrize(
    "flag", ["--fail-on=spill", "--fail-on=code", "--block=0", "--arch=hopper"]
)
def test_bad_flags_are_refused(flag, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["diff", "old", "new", flag])
    assert stop.value.code == 2
    assert flag.partition("=")[0] in capsys.readouterr().err
