"""A run's objects as one web page, with its images inside it and no script."""

import io
import math
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window

from mmrsod.geo.objects import SalientObject
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.predict.outcomes import Finding, Outcome
from mmrsod.predict.results import preview_of
from mmrsod.utils.errors import count_of, some_of
from mmrsod.utils.progress import with_progress
from mmrsod.utils.version import __version__
from mmrsod.visualization.outlines import draw_outlines

_MOST_ROWS, _MOST_OVERLAYS, _MOST_THUMBNAILS = 1000, 40, 48
_OVERLAY_SIDE, _THUMBNAIL_SIDE = 1000, 112
_LARGEST_CROP = 2048  # a larger object's thumbnail is cut from the preview


def render_report(outcomes: Mapping[Path, Outcome]) -> str:
    found = [(outcome.finding, outcome.view) for outcome in outcomes.values() if outcome.finding]
    # Where some must be left out, inputs without objects go first.
    by_need = sorted(range(len(found))[:_MOST_ROWS], key=lambda i: not found[i][0].objects)
    shown = sorted(by_need[:_MOST_OVERLAYS])

    omissions = []
    if failed := [path.name for path, outcome in outcomes.items() if outcome.error]:
        omissions.append(f"Left out, since they failed: {some_of(failed)}.")
    if len(found) > len(shown):
        omissions.append(
            f"Only {len(shown)} of the {len(found)} inputs are drawn: the first that have objects."
        )
    if len(found) > _MOST_ROWS:
        omissions.append(f"The table lists only the first {_MOST_ROWS}.")

    rows = []
    for index, (finding, view) in enumerate(found[:_MOST_ROWS]):
        name = escape(finding.source)
        link = f'<a href="#input{index}">{name}</a>' if index in shown else name
        cells = link, len(finding.objects), escape(view or "as in its stored map")
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    count = count_of(sum(len(finding.objects) for finding, _ in found), "object")
    drawing = with_progress(shown, len(shown), "Drawing the report")
    template = files("mmrsod.predict").joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        headline=f"{count} in {count_of(len(found), 'input')}",
        omissions="".join(f"<p>{escape(text)}</p>" for text in omissions),
        rows="\n".join(rows),
        sections="\n".join(_section(index, found[index][0]) for index in drawing),
        version=__version__,
    )


def _section(index: int, finding: Finding) -> str:
    objects = finding.objects
    doubtful = sorted(enumerate(objects, 1), key=lambda pair: pair[1].mean_probability)
    with open_image(finding.image, finding.bands) as image:
        height, width = image.shape
        step = math.ceil(max(image.shape) / (2 * _OVERLAY_SIDE))
        preview, side = preview_of(image, step), min(_OVERLAY_SIDE, max(image.shape))
        polygons = (found.pixels for found in objects)
        overlay = draw_outlines(preview, (0, 0, width, height), polygons, side)
        figures = [
            _figure(number, found, _thumbnail(found, image, preview, step))
            for number, found in doubtful[:_MOST_THUMBNAILS]
        ]
    text = f"{count_of(len(objects), 'object')} above a probability of {finding.rules.threshold:g}"
    if len(objects) > len(figures):
        text += f". Only the {len(figures)} least certain are shown below"
    elif len(objects) > 1:
        text += ", the least certain first"
    return (
        f'<h2 id="input{index}">{escape(finding.source)}</h2>{_img(overlay, finding.source)}'
        f'<p>{text}.</p><div class="objects">{"".join(figures)}</div>'
    )


def _thumbnail(
    found: SalientObject, image: ImageReader, preview: NDArray[np.uint8], step: int
) -> Image.Image:
    left, top, right, bottom = found.pixels.bounds
    side = max(round(1.5 * max(right - left, bottom - top)), 32)
    height, width = (min(side, whole) for whole in image.shape)
    row = int(np.clip((top + bottom - height) / 2, 0, image.shape[0] - height))
    column = int(np.clip((left + right - width) / 2, 0, image.shape[1] - width))
    if side <= _LARGEST_CROP:
        rgb = image.read(Window(column, row, width, height)).rgb
    else:
        rgb = preview[row // step :, column // step :][: -(-height // step), : -(-width // step)]
    bounds = column, row, column + width, row + height
    return draw_outlines(rgb, bounds, [found.pixels], _THUMBNAIL_SIDE, tint=0)


def _figure(number: int, found: SalientObject, thumbnail: Image.Image) -> str:
    size = f"{found.length_px:.0f} &times; {found.width_px:.0f} px"
    if found.length_m is not None:
        size = f"{found.length_m:.1f} &times; {found.width_m:.1f} m"
    caption = f"<b>{number}</b> &middot; p {found.mean_probability:.2f}<br>{size}"
    return (
        f"<figure>{_img(thumbnail, f'Object {number}')}<figcaption>{caption}</figcaption></figure>"
    )


def _img(image: Image.Image, description: str) -> str:
    image.save(content := io.BytesIO(), "JPEG", quality=80, subsampling=0)  # keeps lines' colour
    source = f"data:image/jpeg;base64,{b64encode(content.getvalue()).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'
