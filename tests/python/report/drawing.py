"""Gathers a report's contents from rows, and reads what its plots say."""

from pathlib import Path

import synthetic
from warpgauge.formats.pooling import pool_runs
from warpgauge.formats.reading import parse_runs
from warpgauge.judge.comparison import compare
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.contents import gather


def groups(rows, **context):
    return pool_runs(parse_runs(synthetic.document(rows, **context), Path("results.json")))


def contents(rows, baseline=None, **choices):
    results = groups(rows)
    return gather(results, baseline and compare(groups(baseline), results), Choices(**choices))


def legend(plot):
    return [text.get_text() for text in plot.draw().legends[0].get_texts()]


def texts(figure):
    """Everything written on a figure outside its legend, with runs of spaces made one."""
    found = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
    return [" ".join(text.get_text().split()) for text in found]
