"""What the plots and the comment show of a comparison."""

import pytest
from drawing import contents, groups, legend, texts

import synthetic
from ported_kernels import layernorm
from warpgauge.judge.comparison import compare
from warpgauge.show.comment import render_comment
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.contents import gather


def untuned(slowdowns, seed):
    """One benchmark, at as many sizes."""
    return [
        row
        for n, factor in enumerate(slowdowns, 1)
        for row in synthetic.rows(
            synthetic.noisy(10 * n * factor, seed=seed + n),
            "norm",
            {"n": n},
            {},
            bytes_per_second=1e11 / factor,
        )
    ]


def test_one_plot_has_every_row_with_the_worst_first():
    plot = contents(untuned([1, 3.59, 0.8], 0), untuned([1] * 4, 9)).changes
    written = texts(plot.draw())
    names = [text for text in written if text.startswith("norm/")]
    assert names == ["norm/n:4", "norm/n:2", "norm/n:3", "norm/n:1"]
    assert written[written.index("norm/n:4") + 1] == "missing"
    assert legend(plot)[:4] == ["1 regression", "1 improvement", "1 same", "90% interval"]
    assert contents(untuned([1], 0)).changes is None


def test_rows_that_get_no_name_are_still_drawn():
    figure = contents(untuned([1] * 99 + [2], 0), untuned([1] * 100, 200)).changes.draw()
    dots = [line for axes in figure.axes for line in axes.lines if line.get_marker() != "None"]
    assert sum(len(line.get_xdata()) for line in dots) == 100
    assert {"norm/n:100", "84 more"} <= set(texts(figure))


@pytest.mark.parametrize(("all_plots", "sizes"), [(False, [2, 3, 4]), (True, [1, 2, 3, 4, 5, 6])])
def test_only_the_worst_get_a_plot_of_their_processes(all_plots, sizes):
    rows = untuned([1.1, 3, 4, 2, 1, 1], 0)
    found = contents(rows, untuned([1] * 6, 9), all_plots=all_plots)
    assert [panel.sweep.fixed["n"] for panel in found.panels if panel.plots] == sizes


def test_every_kind_of_plot_marks_a_regression():
    def on_two_gpus(slowdown, seed):
        rows = layernorm(sizes=[512, 4096], slowdown=slowdown, seed=seed)
        return [*groups(rows, gpu_name="One"), *groups(rows, gpu_name="Other")]

    results = on_two_gpus(1.05, 1)
    plots = gather(results, compare(on_two_gpus(1, 0), results), Choices()).plots
    kinds = {plot.name.split()[-1]: plot for plot in plots if "cudnn" not in plot.name}
    assert {"throughput", "workloads", "roofline", "versions", "curve", "changes"} < set(kinds)
    assert [kind for kind, plot in kinds.items() if "regression" not in str(legend(plot))] == []


def test_a_throughput_plot_says_by_how_much():
    found = contents(untuned([1, 3.59], 0), untuned([1, 1], 9))
    (plot,) = found.chapters[0].plots
    assert any(text.startswith(("+258.", "+259.")) for text in texts(plot.draw()))


def test_the_comment_draws_the_worst_curve():
    before = synthetic.curve({1024: 20, 64: 20, 256: 10})
    after = synthetic.curve({1024: 20, 64: 40, 256: 10})
    comment = render_comment(compare(groups(before), groups(after)))
    rows = [line.split(" | ") for line in comment.splitlines() if "█" in line]
    assert [(row[0], row[1].count("█"), row[2].count("█")) for row in rows] == [
        ("| `64`", 8, 4),
        ("| `256`", 16, 16),
        ("| `1024`", 8, 8),
    ]
    assert "█" not in render_comment(compare(groups(before), groups(before)))


def test_a_regression_of_the_best_is_drawn_at_its_time_and_labels_keep_apart():
    blocks = [64, 128, 256, 768, 800, 1024]
    sides = [synthetic.curve({block: t + block / 100 for block in blocks}) for t in (400, 100)]
    (plot,) = [each for each in contents(*sides).plots if each.name.endswith("curve")]
    figure = plot.draw()
    marks = {line.get_marker(): line for line in figure.axes[0].lines}
    assert marks["*"].get_xydata()[0].tolist() in marks["^"].get_xydata().tolist()
    assert sum(text.startswith("+2") for text in texts(figure)) == 4  # 768 crowds out two


def test_a_mark_that_a_cost_earned_gives_that_cost_and_not_the_time():
    def side(amount):
        return [
            row | {"peak_memory_bytes": amount}
            for n in (1, 2)
            for row in synthetic.curve({64: 20, 256: 10, 1024: 15}, workload={"n": n})
        ]

    plots = {plot.name.split()[-1]: plot for plot in contents(side(2**26), side(0)).plots}
    for kind in ("curve", "throughput"):
        assert "peak memory +64 MiB" in texts(plots[kind].draw())
    comment = render_comment(compare(groups(side(0)), groups(side(2**26))))
    assert comment.count("| **peak memory +64 MiB** |") == 3


def test_long_labels_keep_apart_on_a_throughput_plot():
    def side(amount):
        return [row | {"peak_memory_bytes": amount} for row in untuned([1] * 8, 0)]

    (plot,) = contents(side(2**26), side(0)).chapters[0].plots
    figure = plot.draw()
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if "MiB" in text.get_text()]
    assert len(boxes) > 1
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)
