"""Turns a figure into PNG bytes."""

import io
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from warpgauge.outputs import PLOT_SOFTWARE
from warpgauge.show.report.plots.style import RC

# Reused, because matplotlib remembers the sizes of texts for each renderer.
_renderer: Callable[[int, int, float], Any] = lru_cache(maxsize=8)(RendererAgg)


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
    signature = PngInfo()
    signature.add_text("Software", PLOT_SOFTWARE)
    image.save(stream, "png", pnginfo=signature)
    return stream.getvalue()
