"""What all the report's figures share: their style, their names' lettering, and their files."""

import io
import textwrap
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmrsod.scoring.tables.labels import code_point

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 7,
    "legend.fontsize": 7,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # names are users' text
}


class Plot(NamedTuple):
    description: str
    png: bytes
    pdf: bytes


def paper_style() -> AbstractContextManager[None]:
    # "default" sets aside the user's matplotlibrc, which might hand the names to TeX.
    return style.context(["default", _STYLE])


def lettered(names: Iterable[str], width: int = 32) -> list[str]:
    """In characters that the font has, and in lines of up to `width`."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    drawable = (
        "".join(
            c if c.isprintable() and font.get_char_index(ord(c)) else code_point(c) for c in name
        )
        for name in names
    )
    return [textwrap.fill(name, width) for name in drawable]


def save(axes: Axes, description: str) -> Plot:
    figure, png, pdf = axes.figure, io.BytesIO(), io.BytesIO()
    assert isinstance(figure, Figure)
    box = figure.get_tightbbox().padded(0.04)  # measured once for both formats
    figure.savefig(png, format="png", dpi=300, bbox_inches=box, pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    return Plot(description, png.getvalue(), pdf.getvalue())
