"""The scorecard as Markdown."""

from warpgauge import markdown
from warpgauge.scorecard.rates import Record
from warpgauge.text import counted, format_change, format_time

_ABSENT = "–"


def render_scorecard(card: Record) -> str:
    lines = markdown.table_head(["target", "resampled", "live", "measured slowdown"])
    rows = [
        *map(_rate_row, card["rates"]),
        _race_row(card["races"]),
        _gate_row(card["gate_seconds"]),
    ]
    lines += map(markdown.table_row, rows)
    if card["pool"]:
        sizes = card["pool"]
        lines += [
            "",
            f"{markdown.escape(card['gpu'])}. Resampled gates draw on one pool of processes "
            f"({sizes['unchanged_processes']} of unchanged code, from "
            f"{counted(sizes['unchanged_builds'], 'build')}; "
            f"{card['process_seconds']:.2f} s each), so they are not independent runs.",
            "",
            *_configuration_table(card["configurations"]),
        ]
    return "\n".join(lines) + "\n"


def _rate_row(rate: Record) -> list[str]:
    resampled, live, slowdown = rate["resampled"], rate["live"], rate["measured_slowdown"]
    return [
        rate["target"],
        f"{resampled['rate']:.2%} of {resampled['of']:,}" if resampled else _ABSENT,
        f"{live['count']} of {live['of']}" if live else _ABSENT,
        f"{' to '.join(map(format_change, slowdown))} in {counted(rate['kernels'], 'kernel')}"
        if slowdown
        else _ABSENT,
    ]


def _race_row(races: Record | None) -> list[str]:
    figure = races and f"{races['count']} of {races['of']}"
    title = "A race in one launch of 50 is caught by a default run"
    return _live_row(title, figure)


def _gate_row(gates: Record | None) -> list[str]:
    figure = gates and (
        f"median {gates['median']:.2f} s, longest {gates['longest']:.2f} s "
        f"of {counted(gates['gates'], 'gate')}"
    )
    title = "A gate over the reference sweep, as a whole command"
    return _live_row(title, figure)


def _live_row(title: str, figure: object) -> list[str]:
    return [title, _ABSENT, str(figure or _ABSENT), _ABSENT]


def _configuration_table(configurations: list[Record]) -> list[str]:
    titles = ["configuration", "time", "deviation between processes", "range of the builds"]
    titles += ["+2% or more: flagged (slowdown)", "+1% or more", "just +2%", "just +1%"]
    return markdown.table_head(titles) + [
        markdown.table_row(
            [
                markdown.code(each["name"].removesuffix("/manual_time")),
                format_time(each["time_us"]),
                f"{each['process_deviation']:.2%}",
                f"{each['build_range']:.2%}",
                *map(_slowed_cell, each["slowed"]),
            ]
        )
        for each in configurations
    ]


def _slowed_cell(slowed: Record | None) -> str:
    if not slowed:
        return _ABSENT
    return f"{slowed['flagged']:.1%} ({format_change(slowed['slowdown'])})"
