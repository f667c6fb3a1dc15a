"""Turns a figure into PNG bytes."""

import io
import warnings
from collections.abc import Callable

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from warpgauge.report.plots.style import RC


def render(draw: Callable[[], Figure]) -> bytes:
    # "default" sets aside the user's matplotlibrc.
    with matplotlib.style.context(["default", RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The page has the name in full.
        pixels, size = FigureCanvasAgg(draw()).print_to_buffer()  # type: ignore[no-untyped-call]
    # A palette makes the file a third of the size, and quicker to compress.
    image = Image.frombytes("RGBA", size, pixels)
    image = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # Its entries are averages, which would leave the background just short of the page's white.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
    stream = io.BytesIO()
    image.save(stream, "png")
    return stream.getvalue()
