"""Fills a page's template. Everything that comes from a result file is escaped."""

from pathlib import Path

import jinja2

from warpgauge import __version__
from warpgauge.outputs import PAGE_FILE, Purpose
from warpgauge.show.report.wording import describe, format_cost
from warpgauge.show.tables import change_of
from warpgauge.text import counted, format_change, format_share, format_time


def write_page(template: str, purpose: Purpose, directory: Path, **values: object) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("warpgauge.show.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        time=format_time,
        change=format_change,
        movement=change_of,
        share=format_share,
        cost=format_cost,
        counted=counted,
        axes=describe,
        percent="{:.0%}".format,
    )
    path = directory / PAGE_FILE
    purpose.write(path, environment.get_template(template).render(version=__version__, **values))
    return path
