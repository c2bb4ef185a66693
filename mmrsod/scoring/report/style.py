"""What the report's figures share: the matplotlib style, page sizes, names, legends and saving.

Sizes, fonts and colours come from `rcParams`, so that a user's style file changes them all.
"""

import codecs
import io
import sys
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib import font_manager, rc_params_from_file, rcParams
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.textpath import text_to_path

from mmrsod.scoring.tables import code_point
from mmrsod.utils.errors import UserError, first_line

POINTS_PER_INCH = 72
_COLUMN_GAP = 0.16  # inches, as in IEEE's template
_PAGE_ASPECT = 1.17  # the height of a page's text, less a caption, over its width
_FIXED_PARAMS = {  # which no style changes
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "pdf.use14corefonts": False,  # these are not embedded
    "text.usetex": False,  # TeX would run the methods' names as code
    "text.parse_math": True,  # for the metrics' symbols; `drawable` escapes the names
    "savefig.bbox": None,  # cropping would change the width
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 2.5)))
_MARKERS = "osD^v<>PX*"
_LEGEND_SPACES = ("handlelength", "handletextpad", "columnspacing")

LineStyles = dict[str, dict[str, Any]]  # by method, the arguments of `Axes.plot`


class Plot(NamedTuple):
    """A figure in both file formats."""

    caption: str
    width: float  # in inches
    png: bytes
    pdf: bytes


def read_style(style: str | Path | None) -> dict[Any, Any]:
    """Read and check a matplotlib style file, or look up one of matplotlib's own styles."""
    if not style:
        return {}
    path = Path(style).expanduser()
    if path.is_file():
        params = _read_style_file(path)
    elif style in matplotlib.style.library:
        params = dict(matplotlib.style.library[str(style)])
        for key in "figure.figsize", "savefig.dpi":  # some set these for a screen
            params.pop(key, None)
    else:
        message = f"{style} is neither a file nor one of matplotlib's styles, such as grayscale."
        raise UserError(message, "style")
    if params.get("text.usetex"):
        print(f"{style}: text.usetex is ignored. Set font.family instead.", file=sys.stderr)
    with use_style(params):
        for family in rcParams["font.family"]:
            try:
                font_manager.findfont(FontProperties(family=[family]), fallback_to_default=False)
            except ValueError as error:
                fonts = ", ".join(_param(f"font.{family}") or [family])
                message = f"{style} asks for a font that is not installed: {fonts}. Name another."
                raise UserError(message, "style") from error
    return params


def _read_style_file(path: Path) -> dict[Any, Any]:
    content = path.read_bytes()
    try:
        with TemporaryDirectory() as folder:
            copy = Path(folder, path.name)  # matplotlib reads only UTF-8 without a byte order mark
            is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
            copy.write_bytes(text.encode())
            params = dict(rc_params_from_file(copy, fail_on_error=True, use_default_template=False))
    except ValueError as error:
        raise UserError(
            f"{path}: {first_line(error).rstrip('.')}. Correct that line. Note that # starts a "
            "comment, so write a colour without it.",
            "style",
        ) from error
    if not params:
        raise UserError(f"{path} sets no style. Write lines such as font.size: 9.", "style")
    return params


def use_style(params: Mapping[str, Any]) -> AbstractContextManager[None]:
    """Return a context in which matplotlib draws in the report's style, overridden by `params`."""
    # "default" undoes the user's matplotlibrc, so that a command draws the same everywhere.
    paper = Path(__file__).with_name("paper.mplstyle")
    styles: list[Any] = ["default", paper, params, _FIXED_PARAMS]
    return matplotlib.style.context(styles)


def _param(key: Any) -> Any:
    """Look up a computed key, which the type of `rcParams` does not allow."""
    return rcParams.get(key)


def column_size() -> tuple[float, float]:
    """Return the width and height of a plot in one column, in inches."""
    width, height = rcParams["figure.figsize"]
    return width, height


def page_size() -> tuple[float, float]:
    """Return the width and the maximum height of a figure across both columns, in inches."""
    width = 2 * column_size()[0] + _COLUMN_GAP
    return width, width * _PAGE_ASPECT


def new_figure(
    width: float, height: float, layout: Literal["constrained"] | None = "constrained"
) -> Figure:
    """Create a figure of this size in inches, at the resolution at which it will be saved."""
    dpi = rcParams["savefig.dpi"]
    figure = Figure((width, height), None if dpi == "figure" else dpi, layout=layout)
    FigureCanvasAgg(figure)  # keeps one renderer for measuring text
    return figure


def fix_layout(figure: Figure) -> None:
    """Lay the figure out once, instead of again for each file format."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def save_plot(figure: Figure, caption: str) -> Plot:
    """Render a figure as PNG and PDF, with the caption as their title."""
    fix_layout(figure)
    png, pdf = io.BytesIO(), io.BytesIO()
    metadata = {"Title": caption.encode(errors="backslashreplace").decode()}
    figure.savefig(png, format="png", metadata=metadata, pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={**metadata, "CreationDate": None})
    return Plot(caption, figure.get_figwidth(), png.getvalue(), pdf.getvalue())


def drawable(name: str, line_length: int = 28) -> str:
    """Prepare a user's name for matplotlib: wrap it, escape `$`, and spell missing glyphs."""
    fonts = [
        font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
        for family in rcParams["font.family"]
    ]

    def spell(character: str) -> str:
        has_glyph = any(font.get_char_index(ord(character)) for font in fonts)
        return character if has_glyph and character.isprintable() else code_point(character)

    return textwrap.fill("".join(map(spell, name)), line_length).replace("$", r"\$")


def text_size(
    text: str, size: float | str | None = None, is_first: bool = False
) -> tuple[float, float]:
    """Return the width and height of a `drawable` name, in inches."""
    font = FontProperties(size=size, weight=font_weight(is_first))
    lines = text.replace(r"\$", "$").split("\n")
    width = max(text_to_path.get_text_width_height_descent(one, font, False)[0] for one in lines)
    height = 1.2 * font.get_size_in_points() * len(lines)
    return width / POINTS_PER_INCH, height / POINTS_PER_INCH


def label_font_size() -> float:
    """Return the size of names beside points and under tiles: 7 points if the text has 8."""
    return 0.875 * rcParams["font.size"]


def font_weight(is_first: bool) -> str:
    """Return the weight of a method's name. The first method is the user's own, and is bold."""
    return "bold" if is_first else rcParams["font.weight"]


def line_style(index: int) -> dict[str, Any]:
    """Return the arguments of `Axes.plot` for a method.

    The first is thick, and has the first entry of the style's cycle to itself. Whenever the other
    entries run out, the dashes change, unless the cycle sets them.
    """
    first, *others = rcParams["axes.prop_cycle"]
    if index == 0:
        width, size = 2.25 * rcParams["lines.linewidth"], 1.3 * rcParams["lines.markersize"]
        style = dict(linewidth=width, marker=_MARKERS[0], markersize=size, zorder=4) | first
    else:
        others = others or [first]
        rounds, entry = divmod(index - 1, len(others))
        style = dict(marker=_MARKERS[index % len(_MARKERS)])
        if rounds:
            style["linestyle"] = _DASHES[rounds % len(_DASHES)]
        if rounds % 2:
            style["markerfacecolor"] = rcParams["axes.facecolor"]
        style |= others[entry]
    return {"color": rcParams["lines.color"]} | style


def add_legend_below(figure: Figure, handles: Sequence[Artist], names: Sequence[str]) -> Legend:
    """Add a legend in as few rows as fit the figure's width, and make the figure taller for it."""
    labels = [drawable(name) for name in names]
    for rows in range(1, len(labels) + 1):
        columns = -(-len(labels) // rows)
        if _legend_width(labels, columns) <= figure.get_figwidth():
            break
    # The labels are set afterwards, because matplotlib drops one that starts with an underscore.
    legend = figure.legend(
        handles, ["name"] * len(labels), loc="outside lower center", ncols=columns
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
    return legend


def _legend_width(labels: Sequence[str], columns: int) -> float:
    """Return the most inches that a legend with this many columns takes."""
    size = FontProperties(size=rcParams["legend.fontsize"]).get_size_in_points()
    spacing = sum(_param(f"legend.{key}") for key in _LEGEND_SPACES) * size / POINTS_PER_INCH
    parts = np.array_split(np.array(labels, object), columns)  # as matplotlib fills the columns
    return sum(spacing + max(text_size(one, size, True)[0] for one in part) for part in parts)
