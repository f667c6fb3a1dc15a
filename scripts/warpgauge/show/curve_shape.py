"""The curve through the worst regression, as a Markdown table whose bars are text."""

from warpgauge import markdown
from warpgauge.judge.findings import Comparison, ConfigurationVerdict, Verdict
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.show.tables import deciding_change
from warpgauge.text import format_time

_FEWEST_POINTS, _MOST_POINTS = 3, 12
_LONGEST_BAR = 16  # characters
_EIGHTHS = " ▏▎▍▌▋▊▉"
_MOST_NAME_CHARACTERS = 100


def worst_curve(comparison: Comparison) -> list[list[str]]:
    """Paragraphs of lines. None where the regression lies on no curve."""
    slower = (e for e in comparison.findings if e.gated and e.verdict is Verdict.REGRESSION)
    if not (finding := next(slower, None)) or not (worst := finding.sides[1]):
        return []
    alike = [
        (each.candidate, each)
        for each in comparison.verdicts
        if each.gpu == finding.gpu and each.candidate and each.candidate.measured
        if (each.candidate.benchmark, each.candidate.workload) == (worst.benchmark, worst.workload)
    ]
    # Each runs along one tuning axis, with the others as in the worst.
    curves = {
        axis: [(c, row) for c, row in alike if c.tuning | {axis: value} == worst.tuning]
        for axis, value in worst.tuning.items()
    }
    axis = max(curves, key=lambda each: len(curves[each]), default="")
    if len(curve := curves.get(axis, [])) < _FEWEST_POINTS:
        return []
    curve.sort(key=lambda point: _order(point[0].tuning.get(axis, "")))
    at = next((index for index, (each, _) in enumerate(curve) if each.name == worst.name), 0)
    start = max(0, min(at - _MOST_POINTS // 2, len(curve) - _MOST_POINTS))
    curve = curve[start : start + _MOST_POINTS]
    least_us = min(side.time_us for _, row in curve for side in row.sides if side and side.measured)
    name = Workload(worst.benchmark, worst.workload).name
    head = markdown.table_head([_code(axis), "baseline", "candidate", "change"])
    rows = [_row(each.tuning.get(axis, ""), row, least_us) for each, row in curve]
    return [[f"The curve of {_code(name)}, where a longer bar is faster:"], [*head, *rows]]


def _order(value: object) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (0, str(value))


def _code(value: object) -> str:
    return markdown.code(str(value)[:_MOST_NAME_CHARACTERS])


def _row(value: object, row: ConfigurationVerdict, least_us: float) -> str:
    change = deciding_change(row)
    if row.verdict is Verdict.REGRESSION:
        change = f"**{change}**"
    return markdown.table_row([_code(value), *(_bar(each, least_us) for each in row.sides), change])


def _bar(side: Configuration | None, least_us: float) -> str:
    """Its length is speed, so that one very slow row cannot shrink all the others."""
    if not (side and side.measured):
        return ""
    whole, part = divmod(max(1, round(8 * _LONGEST_BAR * least_us / side.time_us)), 8)
    bar = ("█" * whole + _EIGHTHS[part]).rstrip()
    return f"`{bar}` {format_time(side.time_us)}" + ", shipped" * side.shipped
