"""A chart as SVG, for browsers, and as PNG, which Slack and Discord show."""

import io
from html import escape

from bot.experiments.chart import Box, Chart, ChartText

SCALE = 2  # for dense screens
ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def as_svg(chart: Chart) -> str:
    """Draw the chart as an SVG element."""
    width, height = chart.size
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" role="img" font-family="system-ui, sans-serif">',
            f"<title>{escape(chart.title)}</title>",
            *map(_element, [Box(0, 0, width, height, "white"), *chart.shapes()]),
            "</svg>",
        ]
    )


def as_png(chart: Chart) -> bytes:
    """Draw the chart as a PNG. Pillow's font lacks most non-ASCII text, which gets a fallback."""
    from PIL import Image, ImageDraw

    width, height = chart.size
    picture = Image.new("RGB", (SCALE * width, SCALE * height), "white")
    pen = ImageDraw.Draw(picture)
    for shape in chart.shapes():
        match shape:
            case Box(left, top, right, bottom, colour):
                pen.rectangle([SCALE * each for each in (left, top, right, bottom)], colour)
            case ChartText(x, y, text, size, colour, anchor, fallback):
                point, shown = (SCALE * x, SCALE * y), text if text.isascii() else fallback
                pen.text(point, shown, colour, anchor=ANCHORS[anchor], font_size=SCALE * size)
    picture.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def _element(shape: Box | ChartText) -> str:
    if isinstance(shape, Box):
        return (
            f'<rect x="{shape.left:g}" y="{shape.top:g}" width="{shape.right - shape.left:g}" '
            f'height="{shape.bottom - shape.top:g}" fill="{shape.colour}"/>'
        )
    return (
        f'<text x="{shape.x:g}" y="{shape.y:g}" font-size="{shape.size}" fill="{shape.colour}" '
        f'text-anchor="{shape.anchor}">{escape(shape.text)}</text>'
    )
