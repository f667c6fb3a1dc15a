"""The plots that answer the usual questions: which version, which size, how near the limits."""

import math

import pytest
from drawing import contents, groups, legend, texts
from hypothesis import given, settings
from hypothesis import strategies as st

import synthetic
from ported_kernels import layernorm, sgemm
from warpgauge.show.report.card import describe_card
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.contents import gather
from warpgauge.show.report.png import render
from warpgauge.show.report.rates import Quantity, Rate


def kinds(plots):
    return [plot.description.rpartition(": ")[2] for plot in plots]


def plots_of(found, kind):
    return [plot for plot in found.plots if plot.name.endswith(kind)]


def throughput(found):
    return next(plot for plot in found.plots if plot.description.endswith(": throughput"))


def line_labelled(figure, label):
    """The drawn line whose look the legend shows beside `label`."""
    key = figure.legends[0]
    index = [text.get_text() for text in key.get_texts()].index(label)
    sample = key.get_lines()[index]
    return next(
        line
        for line in figure.axes[0].lines
        if (line.get_color(), line.get_linestyle()) == (sample.get_color(), sample.get_linestyle())
    )


def timed(time_us, benchmark="scale", workload=None, tuning=None, amounts=None, **fields):
    rates = {f"{name}_per_second": 1e6 * n / time_us for name, n in (amounts or {}).items()}
    return synthetic.rows([time_us], benchmark, workload, tuning, **rates, **fields)


@pytest.mark.parametrize(
    ("style", "winner", "loser"),
    [
        ("text", "version=welford", "version=naive"),
        ("number", "kernel=4", "kernel=1"),
        ("workload", "version=welford", "version=naive"),
        ("benchmarks", "layernorm_welford", "layernorm_naive"),
    ],
)
def test_versions_share_a_plot_however_they_were_registered(style, winner, loser):
    stated = ("layernorm_*",) * (style == "benchmarks")
    (plot,) = plots_of(contents(layernorm(style, [32768]), versions=stated), "versions")
    labels = legend(plot)
    assert labels[0].startswith(f"{winner}: 73.") and labels[0].endswith("µs at 256")
    assert labels[3].startswith(f"{loser}: 1.03") and labels[3].endswith("at 32, 14×")
    assert "shipped: +19%" in labels
    assert sum(len(line.get_xdata()) == 6 for line in plot.draw().axes[0].lines) == 4


def test_benchmarks_are_versions_only_when_the_user_says_so():
    def pair(first, second, bytes_of_second):
        return timed(10, first, amounts={"bytes": 4e6}) + timed(
            20, second, amounts={"bytes": bytes_of_second}
        )

    assert not contents(pair("rms_norm", "rms_norm_mul", 4e6)).families
    (family,) = contents(pair("naive_sum", "fast_sum", 8e6), versions=("*_sum",)).families
    assert [label for label, _ in family.ranked] == ["naive_sum", "fast_sum"]


def test_any_axis_can_be_named_as_the_versions():
    rows = [r for i in (1, 2) for b in (32, 64) for r in timed(i * b, tuning={"i": i, "block": b})]
    assert kinds(contents(rows).plots) == ["curve", "heat map"]
    assert kinds(contents(rows, versions=("i",)).plots) == ["versions", "curve"]


def test_the_size_of_a_convolution_is_no_version():
    rows = [row for size in (3, 5) for row in timed(size, "conv", {"kernel": size})]
    assert sizes(contents(rows)) == [(["kernel"], {})]
    assert not contents(rows).families


def test_versions_that_share_no_workload_are_said_not_to():
    rows = timed(10, "sum_a", {"n": 1}) + timed(10, "sum_b", {"size": 1})
    (note,) = contents(rows, versions=("sum_*",)).axis_notes
    assert note.startswith("--versions sum_* has no effect")


def grid(names, combinations):
    return [
        row
        for index, values in enumerate(combinations, 1)
        for row in timed(index, tuning=dict(zip(names, values, strict=True)))
    ]


SIDES = (4, 8, 16, 32, 64)
LISTED_TILES = [(64, 8), (128, 16), (256, 32)]


@pytest.mark.parametrize(
    ("names", "combinations", "expected"),
    [
        (["tile", "depth"], LISTED_TILES, ["ranking"]),
        (["tile", "depth"], [(64, 8), (128, 8), (128, 16)], ["ranking"]),
        (["block", "items"], [(128, 8), (256, 4), (512, 2)], ["ranking"]),
        (["layout"], [["rows"], ["columns"]], ["ranking"]),
        (["version"], [[1], [2], [3]], ["ranking"]),
        (
            ["tile", "depth", "block"],
            [(*tile, block) for tile in LISTED_TILES for block in (64, 128)],
            ["versions", "ranking", "curve"],
        ),
        (
            ["block_x", "block_y"],
            [(x, y) for x in SIDES for y in SIDES if 32 <= x * y <= 1024],
            ["curve", "heat map"],
        ),
    ],
)
def test_a_list_gets_bars_and_a_grid_gets_curves(names, combinations, expected):
    assert kinds(contents(grid(names, combinations)).plots) == expected


def test_x_draws_a_curve_through_a_list_all_the_same():
    rows = grid(["tile", "depth"], LISTED_TILES)
    assert kinds(contents(rows, x="depth").plots) == ["ranking", "curve"]


def test_bars_are_ranked_with_the_library_among_them():
    (plot,) = plots_of(contents(sgemm([(4096,) * 3])), "ranking")
    figure = plot.draw()
    assert texts(figure)[2:10:2] == [
        "BM BN BK TM TN",
        "cublas_sgemm",
        "128 128 16 8 8",
        "256 128 16 16 8",
    ]
    lengths = [bar.get_width() for bar in figure.axes[0].patches]
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[:2] == pytest.approx([51, 46], rel=0.01)  # TFLOP/s


def test_a_slow_shipped_configuration_keeps_its_bar_in_a_long_list():
    rows = grid(["a", "b"], [(index, index) for index in range(30)])
    rows += timed(99, tuning={"a": 77, "b": 77}, shipped=True)
    written = texts(contents(rows).plots[0].draw())
    assert "77 77" in written
    assert written[1].endswith("21 of 31")


def test_throughput_has_the_best_the_shipped_the_library_and_the_peak():
    rows = []
    for n, best_us in ((1e9, 500), (4e9, 1600)):
        moved = {"bytes": n}
        rows += timed(best_us, "scale", {"n": n}, {"block": 128}, moved)
        rows += timed(2 * best_us, "scale", {"n": n}, {"block": 256}, moved, shipped=True)
        rows += timed(n / 1e6, "cub", {"n": n}, {}, reference_for=["scale"])  # declares no bytes
    figure = throughput(contents(rows)).draw()
    for label, gigabytes_per_second in {
        "DRAM peak": [3350, 3350],
        "best configuration at each size": [2000, 2500],
        "shipped, and how much longer it takes": [1000, 1250],
        "cub": [1000, 1000],
    }.items():
        assert list(line_labelled(figure, label).get_ydata()) == pytest.approx(gigabytes_per_second)


def test_the_shipped_cost_is_written_clear_of_the_axis_labels():
    figure = throughput(contents(sgemm())).draw()
    (axes,) = figure.axes
    (at_smallest_size,) = [text for text in axes.texts if text.get_text().endswith("×")]
    assert at_smallest_size.get_window_extent().y0 >= axes.get_window_extent().y0


def test_a_map_of_workloads_does_not_pass_off_another_version_s_time_as_the_shipped_one():
    (plot,) = plots_of(contents(layernorm()), "workloads")
    assert legend(plot) == ["best block", "shipped block"]
    assert any(text.endswith("best over version") for text in texts(plot.draw()))


def test_only_sizes_that_l2_can_hold_are_marked_as_no_dram_traffic():
    label = "may stay in L2: no measure of DRAM"
    mixed = throughput(contents(layernorm(sizes=[512, 4096, 32768])))
    assert label in legend(mixed)
    assert len(mixed.draw().axes[0].patches) == 2
    assert label not in legend(throughput(contents(layernorm(sizes=[32768, 65536]))))


def sizes(found):
    return [(each.axes, each.held) for chapter in found.chapters for each in chapter.sizes]


def test_x_chooses_among_the_size_axes():
    rows = [row for m in (1, 2, 4) for n in (8, 16) for row in timed(m * n, "k", {"m": m, "n": n})]
    assert sizes(contents(rows)) == [(["m"], {"n": 8}), (["m"], {"n": 16})]
    assert sizes(contents(rows, x="n")) == [(["n"], {"m": m}) for m in (1, 2, 4)]


def test_listed_shapes_are_drawn_together_in_the_order_of_their_work():
    shapes = [(4096, 768, 3072), (8192, 64, 64), (512, 768, 768)]
    found = contents(sgemm(shapes))
    assert [sweep.fixed["m"] for sweep in found.chapters[0].sizes[0].sweeps] == [8192, 512, 4096]
    assert "8192 64 64" in texts(throughput(found).draw())
    assert "m = n = k" in texts(throughput(contents(sgemm())).draw())


def test_x_says_why_it_cannot_draw_along_a_single_value():
    rows = timed(1, "one") + timed(1, "two", {"n": 1}) + timed(2, "two", {"n": 2})
    (note,) = contents(rows, x="n").axis_notes
    assert note.startswith("--x n has no effect on one: a plot along n needs two or more")


def test_sizes_without_declared_work_are_drawn_by_time():
    figure = throughput(contents(timed(1, workload={"n": 1}) + timed(9, workload={"n": 9}))).draw()
    assert "time (µs), log scale" in texts(figure)


def test_the_roofline_places_each_workload_and_states_its_roofs():
    rows = timed(100, amounts={"flops": 2e9, "bytes": 2e8}) + timed(9, "copy", amounts={"bytes": 1})
    (plot,) = contents(rows).rooflines
    figure = plot.draw()
    roof, point = figure.axes[0].lines
    assert [10**value for value in point.get_xydata()[0]] == pytest.approx([10, 20])
    # NVIDIA's data sheet gives the H100 SXM 67 TFLOP/s.
    assert [10**value for value in roof.get_xydata()[1]] == pytest.approx([67 / 3.35, 67], rel=0.01)
    assert legend(plot) == ["scale: 60% of its roof"]
    assert any("132 SMs × 128 lanes × 2 × 1980 MHz" in text for text in texts(figure))
    assert any("memory clock × bus width" in text for text in texts(figure))


def test_a_kernel_above_the_fp32_roof_is_told_how_to_give_its_own():
    rows = timed(100, amounts={"flops": 6e10, "bytes": 2e8})
    assert any("tensor cores can" in text for text in texts(contents(rows).rooflines[0].draw()))
    figure = contents(rows, peak_tflops=989).rooflines[0].draw()
    assert not any("tensor cores" in text for text in texts(figure))
    assert max(figure.axes[0].lines[0].get_ydata()) == pytest.approx(math.log10(989))


def test_an_unknown_gpu_gets_no_arithmetic_roof():
    limits = synthetic.document([])["context"]["gpu"] | {"compute_capability": "99.0"}
    results = groups(timed(100, amounts={"flops": 2e9, "bytes": 2e8}), gpu=limits)
    assert list(describe_card(results[0], None).peaks) == [Quantity.BYTES]
    figure = gather(results, None, Choices()).rooflines[0].draw()
    assert any("is not known" in text for text in texts(figure))


@pytest.mark.parametrize(
    ("quantity", "per_second", "text"),
    [
        (Quantity.FLOPS, 4.57e13, "45.7 TFLOP/s"),
        (Quantity.FLOPS, 3.09e11, "309 GFLOP/s"),
        (Quantity.BYTES, 3.039e12, "3,039 GB/s"),
        (Quantity.ITEMS, 5.11e11, "511 G items/s"),
    ],
)
def test_rates_use_everyday_units(quantity, per_second, text):
    assert str(Rate(quantity, per_second)) == text


def test_a_kernel_with_little_arithmetic_is_rated_by_its_bandwidth():
    found = contents(layernorm(sizes=[4096]) + sgemm([(16,) * 3, (1024,) * 3]))
    rated = [panel.sweep.fastest.quantity for panel in found.panels[:3]]
    assert rated == [Quantity.BYTES, Quantity.FLOPS, Quantity.FLOPS]


places = st.tuples(
    st.sampled_from(["sum_a", "sum_$b^$"]),
    st.sampled_from([1, 2**30]),
    st.sampled_from([1, "half"]),
    st.sampled_from(["", "_v" * 30]),
    st.sampled_from([32, 64]),
)
outcomes = st.tuples(st.none() | st.floats(0.01, 1e7), st.sampled_from([0, 1, 1e15]), st.booleans())


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.dictionaries(places, outcomes, min_size=4, max_size=10), st.sampled_from([None, "m"]))
def test_any_mix_of_versions_and_sizes_can_be_drawn(space, x):
    rows = []
    for (name, n, m, version, block), (time_us, amount, shipped) in space.items():
        axes = {"workload": {"n": n, "m": m}, "tuning": {"version": version, "block": block}}
        if time_us:
            rows += timed(
                time_us, name, **axes, amounts={"bytes": amount, "flops": n}, shipped=shipped
            )
        else:
            rows += synthetic.failed_rows(benchmark=name, **axes)
    for plot in contents(rows, x=x).plots:
        if not plot.name.endswith(("curve", "heat map")):  # They have a test of their own.
            assert render(plot.draw).startswith(b"\x89PNG")
