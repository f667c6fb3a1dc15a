"""Which cause comes first, on made-up inventories."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from judged import compare
from warpgauge.explain.counters import METRICS
from warpgauge.formats.inventory import inventory_document, read_inventory
from warpgauge.model.cause import Cause, listed
from warpgauge.model.inventory import CodeDifference, Kernel, Operation

NAME = synthetic.rows([1])[0]["name"]
SAME_CODE = "the cause is unknown: the code and the launch are the same"
CARD = {"compute_capability": "9.0", "sm_count": 132}
COUNTERS = dict.fromkeys(METRICS, 1000.0)
LOAD_SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
LOAD_REQUESTS = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"
CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"


def launch(name="scale", time_us=20.0, fingerprint="old", kernel=None, **facts):
    code = Kernel(f"void {name}(float*)", name, 16, 0, 0, fingerprint)
    usual = {"grid": (4096, 1, 1), "block": (256, 1, 1), "occupancy": 1.0}
    return Operation("launch", 1, time_us, kernel=replace(code, **kernel or {}), **usual | facts)


def edited(*differences, **facts):
    listed = tuple(CodeDifference(kind, way, kind, True) for kind, way in differences)
    return launch(
        fingerprint="new", kernel={"compared_with": "old", "differences": listed}, **facts
    )


@pytest.fixture
def causes(tmp_path):
    def of(before, after, times_us=(100, 120), **candidate_fields):
        sides = [
            synthetic.document(synthetic.rows(synthetic.noisy(time_us), **own), gpu=CARD)
            | {"inventory": inventory_document({NAME: tuple(operations)})}
            for operations, time_us, own in zip(
                (before, after), times_us, ({}, candidate_fields), strict=True
            )
        ]
        return [str(Cause(**each)) for each in compare(tmp_path, *sides).worst["causes"]]

    return of


def test_equal_code_has_an_unknown_cause_unless_the_clock_moved(causes):
    assert SAME_CODE in causes([launch()], [launch()])[0]
    assert causes([launch()], [launch()], sm_clock_mhz=1700) == ["SM clock 1980 MHz → 1700 MHz"]


def test_a_clock_that_explains_next_to_nothing_is_no_cause(causes):
    (cause,) = causes([launch()], [launch()], times_us=(100, 180), sm_clock_mhz=1960)
    assert SAME_CODE in cause
    assert causes([launch()], [launch()], times_us=(100, 105), sm_clock_mhz=1960) == [
        "SM clock 1980 MHz → 1960 MHz"
    ]


def test_unknown_code_is_not_called_equal_and_moved_code_is(causes):
    assert causes([launch(fingerprint=None)], [launch(fingerprint=None)]) == [
        "the cause is unknown"
    ]
    assert SAME_CODE in causes([launch()], [edited()])[0]


@pytest.mark.parametrize(
    ("added", "text"),
    [
        (launch("clamp"), "added 1 launch of clamp (20 µs)"),
        (Operation("copy", 2, 18.0), "added 2 copies (18 µs)"),
        (Operation("synchronisation", 3), "added 3 synchronisations"),
    ],
)
def test_added_work_is_the_whole_answer(causes, added, text):
    assert causes([launch()], [launch(fingerprint="new"), added]) == [text]


def test_the_kernel_that_grew_is_named_and_a_changed_bystander_is_not(causes):
    before = [launch("first"), launch("second")]
    after = [launch("first", fingerprint="new"), launch("second", 40, "new")]
    assert causes(before, after) == [
        "second: time 20 µs → 40 µs",
        "second: the machine code changed",
    ]


def test_another_kernel_in_a_library_call_is_named(causes):
    assert causes([launch("gemm_128")], [launch("gemm_64")]) == ["runs gemm_64 instead of gemm_128"]


def test_only_differences_that_go_the_way_of_the_time_are_listed(causes):
    differences = ("spills", "worse"), ("widths", "better"), ("instructions", "worse")
    after = [edited(*differences, ("registers", "worse"))]
    assert causes([launch()], after) == ["spills"]
    assert causes([launch()], after, times_us=(120, 100)) == ["widths"]


def test_differences_from_another_baseline_are_not_shown(causes):
    shown = causes([launch(fingerprint="older")], [edited(("spills", "worse"))])
    assert shown == ["the machine code changed"]


def test_registers_are_listed_where_they_cost_occupancy(causes):
    after = launch(
        fingerprint="new", kernel={"registers": 128}, occupancy=0.25, occupancy_limit="registers"
    )
    assert causes([launch()], [after]) == ["occupancy 100% → 25%", "registers 16 → 128"]


@pytest.mark.parametrize(
    ("moved", "first"),
    [
        ({CONFLICTS: 31000}, "shared-memory bank conflicts 1,000 → 31,000"),
        ({LOAD_SECTORS: 8000}, "uncoalesced loads: sectors per request 1.0 → 8.0"),
        ({LOAD_REQUESTS: 250}, "instructions"),  # Wider loads are not uncoalesced.
    ],
)
def test_a_clear_counter_replaces_a_vague_difference_in_the_code(causes, moved, first):
    after = edited(("instructions", "worse"), counters=COUNTERS | moved)
    assert causes([launch(counters=COUNTERS)], [after]) == [first]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("void scale<float, 4>(float*)", "scale<float, 4>"),
        (
            "void cub::detail::Reduce<cub::Policy<float, (int)4>::Policy1000, int*>(float*)",
            "Reduce<Policy, float, Policy1000…>",
        ),
        (
            "void at::native::elementwise_kernel<8, at::native::erf_kernel(at::Iterator&)::"
            "{lambda()#2}::operator()() const::{lambda(float)#1}, std::array<char*, 2ul> >(int)",
            "elementwise_kernel<erf_kernel…>",
        ),
    ],
)
def test_a_long_name_keeps_what_tells_it_apart(name, short):
    assert Kernel(name, "", 0, 0, 0).short_name == short


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.builds(launch, st.text(max_size=3), st.floats(0, 1e6)), max_size=4))
def test_an_inventory_is_read_as_it_was_written(operations):
    inventory = {NAME: tuple(operations)}
    assert read_inventory({"inventory": inventory_document(inventory)}) == inventory


def test_a_damaged_inventory_is_refused_with_its_file(tmp_path, capsys):
    rows = synthetic.rows([1, 1])
    inventory = inventory_document({NAME: (launch(),)}) | {"kernels": []}
    assert compare(tmp_path, rows, synthetic.document(rows) | {"inventory": inventory}).code == 2
    assert 'cand.json: inventory: "kernel" is 0' in capsys.readouterr().err


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("ab_:<>(){}#, 1", max_size=120))
def test_any_name_has_a_short_one_that_is_hardly_longer(name):
    assert len(Kernel(name, "", 0, 0, 0).short_name) <= len(name) + 48


@pytest.mark.parametrize(("blocks", "is_blamed"), [(1, False), (264, False), (265, True)])
def test_occupancy_is_a_cause_only_where_blocks_wait(causes, blocks, is_blamed):
    grid = blocks, 1, 1
    after = launch(fingerprint="new", grid=grid, occupancy=0.25)
    expected = "occupancy 100% → 25%" if is_blamed else "the machine code changed"
    assert causes([launch(grid=grid)], [after]) == [expected]


@pytest.mark.parametrize("helper", [launch("other", 5), launch("helper", 5, "new", occupancy=0.5)])
@pytest.mark.parametrize("main_us", [100, 10_000])  # The growth of the longer one is within noise.
def test_a_helper_that_got_faster_is_no_cause(causes, helper, main_us):
    before = [launch("helper", 10), launch("main", main_us)]
    after = [helper, launch("main", main_us + 105, "new")]
    shown = causes(before, after, times_us=(main_us + 10, 1.02 * main_us + 110))
    assert shown
    assert all(each.startswith("main: ") for each in shown)


def test_causes_are_ranked_by_the_time_of_their_part(causes):
    before = [launch("small"), launch("large")]
    after = [
        launch("small", 50, "new", occupancy=0.5),
        launch("large", 80, "new"),
        Operation("copy", 1, 10.0),
        Operation("synchronisation", 1),
    ]
    assert causes(before, after, times_us=(40, 140)) == [
        "large: time 20 µs → 80 µs",
        "large: the machine code changed",
        "small: time 20 µs → 50 µs",
        "small: occupancy 100% → 50%",
        "added 1 copy (10 µs)",
        "added 1 synchronisation",
    ]


def test_equal_code_with_a_clear_counter_has_a_known_cause(causes):
    after = launch(counters=COUNTERS | {CONFLICTS: 31000})
    (cause,) = causes([launch(counters=COUNTERS)], [after])
    assert "bank conflicts" in cause


@pytest.mark.parametrize(("before", "expected"), [(1, []), (0, ["0 of 4 → 4 of 4"])])
def test_contention_is_a_cause_only_where_the_slower_side_had_more(tmp_path, before, expected):
    sides = (
        synthetic.rows([time_us] * 4, contended_rounds=rounds)
        for time_us, rounds in ((100, before), (120, 1))
    )
    shown = compare(tmp_path, *sides).worst["causes"]
    assert [f"{each['baseline']} → {each['candidate']}" for each in shown] == expected


@pytest.mark.parametrize(
    ("grid", "first"),
    [(32, "threads in the launch 1,048,576 → 8,192"), (8192, "atomics"), (2048, "atomics")],
)
def test_a_grid_comes_first_only_where_it_leaves_the_card_idle(causes, grid, first):
    assert causes([launch()], [edited(("atomics", "worse"), grid=(grid, 1, 1))])[0] == first


def test_a_replacement_is_compared_with_what_it_replaces(causes):
    shown = causes([launch("wide")], [edited(("widths", "worse"), name="narrow")])
    assert shown == ["runs narrow instead of wide: widths"]


def test_a_row_of_causes_repeats_neither_kernel_nor_line():
    row = [Cause("a: time", where="a.cu:1"), Cause("a: spills", where="a.cu:1"), Cause("b: time")]
    assert listed(row) == ["a: time at a.cu:1", "spills", "b: time"]
