"""How the page and the plots write axis values, costs and rates."""

from warpgauge.model.axes import Axes, AxisValue

_MOST_LISTED = 8


def format_value(value: AxisValue) -> str:
    """Blocks stay plain (1024); sizes become readable (2²⁸, 10,000,000)."""
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, str) or value < 100_000:
        return str(value)
    if value.bit_count() == 1:
        return "2" + str(value.bit_length() - 1).translate(
            str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
        )
    return f"{value:,}"


def describe(axes: Axes) -> str:
    return ", ".join(f"{axis}={format_value(value)}" for axis, value in axes.items())


def title_of(benchmark: str, workload: Axes) -> str:
    return "  ".join(filter(None, [benchmark, describe(workload)]))


def listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def format_cost(cost: float) -> str:
    """Time over the best: `+1.2%`, `+36%`, `4.7×`."""
    if cost >= 1:
        return f"{1 + cost:.3g}×" if cost < 99 else f"{1 + cost:,.0f}×"
    return f"{cost:+.1%}".replace("-0.0", "+0.0") if abs(cost) < 0.0995 else f"{cost:+.0%}"


def format_rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
