"""What a Word document shows as a picture: the hundred dots, and the logo."""

import base64
import io
import re
from typing import Any

from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from matplotlib.figure import Figure

from reportgen.charts.plotting import POINTS_PER_INCH, png_of
from reportgen.errors import InputError
from reportgen.story.pictures import Picture
from reportgen.writers.colours import Palette

DOTS_PER_INCH = 220
# In points.
DOTS_WIDTH, LOGO_WIDTH, LOGO_HEIGHT = 220, 110, 30
# By cell: its sign in the key, and its colour. A miss is a square and a false alarm a ring, as on the page.
MARKS = {"tp": ("●", "accent"), "fp": ("○", "accent"), "fn": ("■", "miss"), "tn": ("●", "neutral")}
_VIEW = re.compile(rb"""viewBox=["'](?:\s*[-\d.]+[\s,]+){2}(\d+\.?\d*)[\s,]+(\d+\.?\d*)""")
_SIZE = re.compile(rb"""<svg\b(?=[^>]*\swidth=["'](\d+\.?\d*))(?=[^>]*\sheight=["'](\d+\.?\d*))""")


def add_picture(run: Any, png: bytes, width: float, description: str) -> Any:
    shape = run.add_picture(io.BytesIO(png), width=Pt(width))
    shape._inline.docPr.set("descr", description)
    # LibreOffice would otherwise leave a gap, and two charts would not fit on a line.
    shape._inline.attrib.update(dict.fromkeys(["distT", "distB", "distL", "distR"], "0"))
    return shape


def dots_png(picture: Picture, colours: Palette) -> bytes:
    figure = Figure((DOTS_WIDTH / POINTS_PER_INCH, DOTS_WIDTH / 4 / POINTS_PER_INCH), facecolor=colours.paper)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, 19.5), ylim=(4.5, -0.5))
    ax.set_axis_off()
    for group in (group for group in picture.groups if group.positions):
        sign, colour = MARKS[group.cell][0], getattr(colours, MARKS[group.cell][1])
        look = {"ms": 6.2 if sign == "■" else 7, "mew": 1.2, "mec": colour, "mfc": "none" if sign == "○" else colour}
        ax.plot(*zip(*group.positions, strict=True), "s" if sign == "■" else "o", **look)
    return png_of(figure, DOTS_PER_INCH)


def add_logo(run: Any, url: str, description: str) -> None:
    kind, _, encoded = url.partition(",")
    content = base64.b64decode(encoded)
    if "svg" in kind:
        _add_svg(run, content, description)
        return
    try:
        shape = add_picture(run, content, LOGO_WIDTH, description)
    except (InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError, ZeroDivisionError):
        raise InputError("The logo cannot be read as a picture. Save it again as PNG, and pass --logo.") from None
    _fit(shape, shape.width / shape.height)


def _add_svg(run: Any, svg: bytes, description: str) -> None:
    """Word draws the SVG itself. It wants a PNG beside it for older programs, and that one is blank."""
    shape = add_picture(run, png_of(Figure((0.1, 0.1), facecolor="none"), DOTS_PER_INCH), LOGO_WIDTH, description)
    stated = _VIEW.search(svg) or _SIZE.search(svg)
    width, height = map(float, stated.groups()) if stated else (1, 1)
    _fit(shape, (width or 1) / (height or 1))
    package = run.part.package
    part = Part(package.next_partname("/word/media/logo%d.svg"), "image/svg+xml", svg, package)
    (blip,) = shape._inline.xpath(".//a:blip")
    blip.append(
        parse_xml(
            f'<a:extLst {nsdecls("a", "r")}><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}">'
            '<svg:svgBlip xmlns:svg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" '
            f'r:embed="{run.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)}"/></a:ext></a:extLst>'
        )
    )


def _fit(shape: Any, proportion: float) -> None:
    width = min(LOGO_WIDTH, LOGO_HEIGHT * proportion)
    shape.width, shape.height = Pt(width), Pt(width / proportion)
