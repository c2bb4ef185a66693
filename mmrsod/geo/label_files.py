"""Objects as COCO or LabelMe JSON. Neither has polygons with holes, so those become masks."""

import io
import json
import math
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from PIL import Image

from mmrsod.geo.areas import pixels_inside, window_around
from mmrsod.geo.objects import Objects, SalientObject
from mmrsod.imaging.windows import grid_windows

_MIN_TOLERANCE = 1.0  # pixels; any less keeps the steps of a traced edge
_RELATIVE_TOLERANCE = 0.02  # of the side of a square with the object's area
_MIN_SIMPLIFIED_IOU = 0.9
_STRIP_COLUMNS = 512


def as_coco(
    by_source: Mapping[str, Objects], mark: str, class_names: Mapping[str, str] | None = None
) -> bytes:
    """Return a COCO file of all sources' objects. `class_names` gives each source's class."""
    class_names = class_names or dict.fromkeys(by_source, "object")
    category_ids = {name: n for n, name in enumerate(dict.fromkeys(class_names.values()), 1)}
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
                category_id=category_ids[class_names[source]],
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
        categories=[dict(id=number, name=name) for name, number in category_ids.items()],
        images=images,
        annotations=annotations,
    )
    return json.dumps(document).encode()


def as_labelme(
    objects: Objects, image_path: str, png: bytes | None, mark: str, class_name: str
) -> bytes:
    """LabelMe shows `png` if there is one, or else opens `image_path` from its own folder."""
    document: dict[str, Any] = dict(
        version="5.4.0",  # the first with masks
        generator=mark,
        flags={},
        shapes=[_labelme_shape(found, class_name) for found in objects],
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


def _editable(polygon: shapely.Polygon) -> shapely.Polygon:
    """Simplify a traced outline to few enough vertices to drag. A tiny one stays as it is."""
    tolerance = max(_MIN_TOLERANCE, _RELATIVE_TOLERANCE * math.sqrt(polygon.area))
    while tolerance >= _MIN_TOLERANCE / 2:
        simple = polygon.simplify(tolerance)
        if (simple & polygon).area >= _MIN_SIMPLIFIED_IOU * (simple | polygon).area:
            return simple
        tolerance *= 0.75
    return polygon


def _labelme_shape(found: SalientObject, class_name: str) -> dict[str, Any]:
    shape: dict[str, Any] = dict(
        label=class_name,
        points=_corners(_editable(found.pixels)),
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
