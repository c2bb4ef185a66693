"""Objects as COCO or LabelMe JSON. Neither has polygons with holes, so those become masks."""

import io
import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from PIL import Image

from mmrsod.geo.areas import pixels_inside, window_around
from mmrsod.geo.objects import Objects, SalientObject
from mmrsod.imaging.windows import grid_windows

CLASS_NAME = "object"
_STRIP_COLUMNS = 512


def as_coco(by_source: Mapping[str, Objects], mark: str) -> bytes:
    images, annotations = [], list[dict[str, Any]]()
    for image_id, (source, objects) in enumerate(by_source.items(), 1):
        height, width = objects.shape
        images.append(dict(id=image_id, file_name=source, width=width, height=height))
        for found in objects:
            has_holes = len(found.pixels.interiors) > 0
            outline = _run_lengths(found.pixels, objects.shape) if has_holes else None
            annotation = dict(
                id=len(annotations) + 1,
                image_id=image_id,
                category_id=1,
                segmentation=outline or [np.ravel(_corners(found.pixels)).tolist()],
                bbox=window_around(found.pixels).flatten(),
                area=found.pixels.area,
                iscrowd=0,
                score=found.mean_probability,
            )
            annotations.append(annotation)
    document = dict(
        info=dict(description=mark),
        licenses=[],
        categories=[dict(id=1, name=CLASS_NAME)],
        images=images,
        annotations=annotations,
    )
    return json.dumps(document).encode()


def as_labelme(objects: Objects, image_path: str, png: bytes | None, mark: str) -> bytes:
    """LabelMe shows `png` if there is one, or else opens `image_path` from its own folder."""
    document: dict[str, Any] = dict(
        version="5.4.0",  # the first with masks
        generator=mark,
        flags={},
        shapes=[_labelme_shape(found) for found in objects],
        imagePath=image_path,
        imageData=png and b64encode(png).decode(),
        imageHeight=objects.shape[0],
        imageWidth=objects.shape[1],
    )
    return json.dumps(document).encode()


def _corners(polygon: shapely.Polygon) -> list[list[float]]:
    return shapely.get_coordinates(polygon.exterior)[:-1].tolist()


def _run_lengths(polygon: shapely.Polygon, shape: tuple[int, int]) -> dict[str, Any]:
    """COCO's runs go down the columns of the whole image, which may be too large to hold."""
    from pycocotools.mask import frPyObjects

    (height, width), box, parts = shape, window_around(polygon), []
    for strip in grid_windows(box, box.height, _STRIP_COLUMNS):
        inside = np.pad(pixels_inside(polygon, strip).T, ((0, 0), (1, 1)))
        columns, rows = np.nonzero(np.diff(inside))
        parts.append((columns + strip.col_off) * height + rows + strip.row_off)
    # A run that ends at a column's foot and one that starts at the next one's head are one.
    changes, times = np.unique(np.concatenate(parts), return_counts=True)
    counts = np.diff([0, *changes[times == 1], height * width]).tolist()
    runs = frPyObjects(dict(size=list(shape), counts=counts), height, width)
    return dict(size=list(shape), counts=runs["counts"].decode())


def _labelme_shape(found: SalientObject) -> dict[str, Any]:
    shape: dict[str, Any] = dict(
        label=CLASS_NAME,
        points=_corners(found.pixels),
        group_id=None,
        description=f"mean probability {found.mean_probability}",
        shape_type="polygon",
        flags={},
        mask=None,
    )
    if not found.pixels.interiors:
        return shape
    box = window_around(found.pixels)
    Image.fromarray(pixels_inside(found.pixels, box)).save(png := io.BytesIO(), "PNG")
    (top, bottom), (left, right) = box.toranges()
    ends = [[left, top], [right - 1, bottom - 1]]  # its first and last pixel
    return shape | dict(points=ends, shape_type="mask", mask=b64encode(png.getvalue()).decode())
