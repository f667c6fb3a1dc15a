"""What the plots select and show."""

import pytest
from drawing import contents, legend
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from warpgauge.show.report.plots.scales import TimeScale, ValueScale
from warpgauge.show.report.png import render
from warpgauge.show.report.rendering import unique_slugs

quick = settings(max_examples=60, deadline=None, derandomize=True)
times = st.floats(0.01, 1e7)
few_times = st.lists(times, max_size=3)


def sweep_of(rows, **arguments):
    return contents(rows, **arguments).panels[0].sweep


def at(times_us, **tuning):
    return synthetic.rows(times_us, tuning=tuning)


def test_the_plateau_is_within_two_percent_or_two_standard_errors():
    rows = at([100, 100], block=1) + at([101.9, 101.9], block=2) + at([102.1, 102.1], block=3)
    rows += at([104, 114], block=4) + at([106, 116], block=5)  # Both have a standard error of 5.
    assert [point.configuration.tuning["block"] for point in sweep_of(rows).plateau] == [1, 2, 4]


def test_the_interval_is_students_at_ninety_percent():
    (point,) = sweep_of(at([9, 10, 11], block=1)).points
    assert point.estimate.margin_us == pytest.approx(2.920 / 3**0.5, rel=1e-3)


def test_a_configuration_that_failed_once_is_never_best():
    rows = at([1], block=32) + synthetic.failed_rows(tuning={"block": 32}) + at([9], block=64)
    assert sweep_of(rows).best.time_us == 9


def test_a_configuration_that_the_tuner_dropped_is_never_best():
    rows = synthetic.rows([8], tuning={"block": 32}, dropped=True) + at([9], block=64)
    assert sweep_of(rows).best.time_us == 9


def test_a_reference_needs_the_named_benchmark_and_an_equal_workload():
    rows = at([40], block=256)
    for name, n, target in (("right", 1000, "scale"), ("size", 5, "scale"), ("job", 1000, "sum")):
        rows += synthetic.rows([39], name, {"n": n}, {}, reference_for=[target])
    assert [point.configuration.benchmark for point in sweep_of(rows).references] == ["right"]


def test_axes_are_ordered_block_first_then_by_influence_unless_asked():
    rows = [
        row
        for mild in (1, 2)
        for strong in (1, 2)
        for block in (32, 64)
        for row in at([mild + 10 * strong], mild=mild, strong=strong, block=block)
    ]
    assert sweep_of(rows).axes == ["block", "strong", "mild"]
    assert sweep_of(rows, x="mild").axes == ["mild", "strong", "block"]


def test_a_block_that_only_the_heuristic_added_makes_no_spike():
    rows = at([10], block=512, items=1) + at([20], block=512, items=8)
    rows += synthetic.rows([19], tuning={"block": 768, "items": 8}, heuristic_only=True)
    assert [point.time_us for point in sweep_of(rows).envelope("block")] == [10]


def test_the_curve_marks_everything_and_says_when_it_is_recorded():
    curve = {128: 40.4, 256: 40.0, 512: 41.0}
    rows = synthetic.curve(curve | {512: 44.0}, shipped=512, noise=1e-5)
    rows += synthetic.rows([48], tuning={"block": 768}, heuristic=True, marks=["_odd"])
    rows += synthetic.rows([39], "cub", tuning={}, reference_for=["scale"])
    rows += synthetic.skipped_rows(tuning={"block": 1024})
    plot = contents(rows, synthetic.curve(curve), recorded=True).plots[0]
    assert legend(plot) == [
        "time, with 90% interval",
        "baseline",
        "cub: 39 µs, -2.5%",
        "plateau: 2 as good as the best",
        "best: block=256, 40 µs",
        "occupancy heuristic: block=768, +20%",
        "shipped: block=512, +10%",
        "_odd: block=768, +20%",
        "1 regression",
        "1 skipped",
        "occupancy limited by warps",
    ]
    figure = plot.draw()
    assert any(text.get_text().startswith("Recorded results") for text in figure.texts)
    labels = {text.get_text() for axes in figure.axes for text in axes.texts}
    assert labels >= {"time (µs)", "block (threads)", "128", "256", "512", "768", "1024"}


def test_the_file_says_which_axis_is_the_block():
    rows = [
        row
        for tile in (16, 32)
        for width in (64, 128)
        for row in synthetic.rows(
            [tile], tuning={"block": tile, "width": width}, block_axes=["width"]
        )
    ]
    sweep = sweep_of(rows)
    assert [sweep.axis_title(axis) for axis in sweep.axes] == ["width (threads)", "block"]


def test_a_very_slow_block_does_not_flatten_the_rest():
    scale = TimeScale([188, 94, 47.7, 40, 41.3, 44.3])
    assert scale(44.3) - scale(40) > 0.3  # On a linear scale it would be 0.03 of the height.
    scale = TimeScale([236, 243], backdrop=[358])
    assert scale(243) - scale(236) > 0.25


@quick
@given(st.lists(times, min_size=1, max_size=8), few_times, st.booleans(), few_times)
def test_every_time_is_on_the_plot_in_order_with_ticks_to_read_it(curve, others, zoom, backdrop):
    scale = TimeScale(curve, others, zoom, backdrop)
    heights = [scale(time_us) for time_us in sorted(curve + others + backdrop)]
    assert heights == sorted(heights)
    assert heights[0] >= 0 and heights[-1] <= 1
    assert len(scale.ticks()) >= 2


@quick
@given(st.sets(st.integers(-5, 2**40), min_size=1, max_size=12))
def test_every_axis_value_has_its_own_place(values):
    scale = ValueScale(sorted(values))
    places = [scale(value) for value in sorted(values)]
    assert places == sorted(set(places))
    assert places[0] > 0 and places[-1] < 1


@quick
@given(st.dictionaries(st.tuples(*[st.integers(1, 3)] * 3), times, min_size=1))
def test_a_reduction_keeps_the_fastest_over_the_other_axes(space):
    rows = [row for (a, b, c), time_us in space.items() for row in at([time_us], a=a, b=b, c=c)]
    reduced = sweep_of(rows).fastest_by("a", "b")
    assert {cell: point.time_us for cell, point in reduced.items()} == {
        key[:2]: min(time_us for other, time_us in space.items() if other[:2] == key[:2])
        for key in space
    }


@quick
@given(st.lists(st.text(max_size=4)))
def test_file_names_are_distinct_and_plain(texts):
    slugs = unique_slugs(texts)
    assert len(set(slugs)) == len(texts)
    assert all(
        slug.isascii() and slug.replace("-", "a").replace("_", "a").isalnum() for slug in slugs
    )


values = st.sampled_from([0, -1, 32, 1024, 2**62, 0.5, "", "$^$", "_long " * 9])


@settings(quick, max_examples=8)
@given(st.dictionaries(st.tuples(st.integers(1, 2), values, values), st.none() | times, max_size=6))
def test_any_sparse_sweep_can_be_drawn(space):
    rows = []
    for (n, a, b), time_us in space.items():
        axes = {"workload": {"n": n}, "tuning": {"a": a, "b": b}}
        rows += (
            synthetic.rows([time_us, 3 * time_us], **axes)
            if time_us
            else synthetic.failed_rows(**axes)
        )
    for plot in contents(rows).plots:
        assert render(plot.draw).startswith(b"\x89PNG")
