"""Renders a run's objects as one web page, with embedded images and no script."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window

from mmrsod.geo.objects import SalientObject
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.predict.overlays import read_preview
from mmrsod.predict.results import Detections, PredictResult
from mmrsod.utils.errors import count_of, some_of
from mmrsod.utils.progress import with_progress
from mmrsod.utils.version import __version__
from mmrsod.visualization.drawing import draw_outlines
from mmrsod.visualization.html import img_tag, render_template

# These bound the size of the page.
MAX_ROWS, MAX_OVERLAYS, MAX_THUMBNAILS = 1000, 40, 48
_OVERLAY_SIDE, _THUMBNAIL_SIDE = 1000, 112
_MAX_CROP_SIDE = 2048  # a larger object's thumbnail is cut from the preview


def render_report(results: Mapping[Path, PredictResult]) -> str:
    """Return the HTML of `report.html`."""
    inputs = [(each.detections, each.tiling) for each in results.values() if each.detections]
    listed = inputs[:MAX_ROWS]
    # If not all inputs can be drawn, those with objects come first.
    by_priority = sorted(range(len(listed)), key=lambda index: not listed[index][0].objects)
    drawn = sorted(by_priority[:MAX_OVERLAYS])
    sections = {
        index: _draw_section(listed[index][0])
        for index in with_progress(drawn, len(drawn), "Drawing the report")
    }
    return render_template(
        "predict/report.html",
        input_count=len(inputs),
        object_count=sum(len(detections.objects) for detections, _ in inputs),
        failed=some_of([path.name for path, result in results.items() if result.error]),
        rows=listed,
        sections=sections,
        count_of=count_of,
        version=__version__,
    )


def _draw_section(detections: Detections) -> dict[str, Any]:
    """Draw one input's overlay, and the thumbnails of its least certain objects."""
    objects = detections.objects
    by_probability = sorted(enumerate(objects, 1), key=lambda pair: pair[1].mean_probability)
    with open_image(detections.image, detections.bands) as image:
        height, width = image.shape
        step = math.ceil(max(image.shape) / (2 * _OVERLAY_SIDE))
        preview = read_preview(image.raster, lambda window: image.read(window).rgb, step)
        outlines = (each.pixels for each in objects)
        side = min(_OVERLAY_SIDE, max(image.shape))
        overlay = draw_outlines(preview, (0, 0, width, height), outlines, side)
        thumbnails = []
        for number, each in by_probability[:MAX_THUMBNAILS]:
            thumbnail = _draw_thumbnail(each, image, preview, step)
            thumbnails.append((number, each, _jpeg_tag(thumbnail, f"Object {number}")))
    overlay_tag = _jpeg_tag(overlay, detections.source)
    return dict(detections=detections, overlay=overlay_tag, thumbnails=thumbnails)


def _draw_thumbnail(
    salient_object: SalientObject, image: ImageReader, preview: NDArray[np.uint8], step: int
) -> Image.Image:
    """Draw an object's outline on a square crop around it. `preview` has every `step`th pixel."""
    left, top, right, bottom = salient_object.pixels.bounds
    side = max(round(1.5 * max(right - left, bottom - top)), 32)
    height, width = min(side, image.shape[0]), min(side, image.shape[1])
    row = int(np.clip((top + bottom - height) / 2, 0, image.shape[0] - height))
    column = int(np.clip((left + right - width) / 2, 0, image.shape[1] - width))
    if side <= _MAX_CROP_SIDE:
        rgb = image.read(Window(column, row, width, height)).rgb
    else:
        from_corner = preview[row // step :, column // step :]
        rgb = from_corner[: math.ceil(height / step), : math.ceil(width / step)]
    bounds = column, row, column + width, row + height
    return draw_outlines(rgb, bounds, [salient_object.pixels], _THUMBNAIL_SIDE, tint=0)


def _jpeg_tag(image: Image.Image, alt: str) -> Markup:
    return img_tag(image, alt, "jpeg", quality=80, subsampling=0)  # so thin lines keep their colour
