"""Turns a figure into PNG bytes. Text takes most of a plot's time, and most of it recurs."""

import io
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image

from warpgauge.report.plots.style import RC

_POINTS_PER_INCH = 72


def render(draw: Callable[[], Figure]) -> bytes:
    # "default" sets aside the user's matplotlibrc.
    with matplotlib.style.context(["default", RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The page has the name in full.
        figure = draw()
        size = round(figure.bbox.width), round(figure.bbox.height)
        renderer = _renderer(*size, figure.dpi)
        renderer.clear()
        figure.draw(renderer)
    # A palette makes the file a third of the size, and quicker to compress.
    image = Image.frombuffer("RGBA", size, renderer.buffer_rgba(), "raw", "RGBA", 0, 1)
    image = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # Its entries are averages, which would leave the background just short of the page's white.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
    stream = io.BytesIO()
    image.save(stream, "png")
    return stream.getvalue()


class _OutlineRenderer(RendererAgg):
    """Fills remembered outlines of texts, where Agg would lay out and rasterise each again."""

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: object = False,
        mtext: object = None,
    ) -> None:
        scale = prop.get_size_in_points() * self.dpi / _POINTS_PER_INCH / text_to_path.FONT_SCALE
        place = Affine2D().scale(scale).rotate_deg(angle).translate(x, self.height - y)
        gc.set_linewidth(0)
        gc.set_snap(False)
        self.draw_path(gc, _outline(s, prop), place, gc.get_rgb())  # type: ignore[no-untyped-call]


@lru_cache(maxsize=4096)
def _outline(text: str, font: FontProperties) -> Path:
    vertices, codes = text_to_path.get_text_path(font, text)
    return Path(vertices, codes) if len(codes) else Path([(0, 0)])


@lru_cache(maxsize=8)
def _renderer(width: int, height: int, dpi: float) -> Any:
    """Reused, because matplotlib remembers the sizes of texts per renderer."""
    return _OutlineRenderer(width, height, dpi)  # type: ignore[no-untyped-call]
