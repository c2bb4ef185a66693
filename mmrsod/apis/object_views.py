"""Chooses, from the size of labelled objects, how a model should view their images."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from mmrsod.formats.predict_defaults import MAX_TILE, PredictDefaults
from mmrsod.geo.transform import transformer_for
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.dataset import objects_in_area
from mmrsod.utils.errors import UserError

_OBJECT_SIDE = 32  # of a square with the median object's area, in pixels of the model's input
_LEAST_ZOOM = 0.25  # magnifying further shows nothing more
_CROP_LENGTHS = 2  # a crop's side, in lengths of a long object
_STRIDE = 32


class ObjectView(NamedTuple):
    defaults: PredictDefaults
    zoom: float | dict[str, float]  # an image's pixels per pixel of the input; by stem if it varies
    least_crop: int


def choose_object_view(
    images: Sequence[LabelledImage],
    input_side: int,
    bands: Sequence[int] | None,
    tile: int | None = None,
) -> ObjectView:
    """Sizes are compared in metres if every image has a size on the ground, and else in pixels."""
    sides = np.array([_pixel_metres(image.path) for image in images])
    metres = np.sqrt(sides.prod(axis=1)).tolist()
    is_on_ground = all(metres)
    units = metres if is_on_ground else [1.0] * len(images)
    sizes = [
        (one.area * unit**2, 2 * shapely.minimum_bounding_radius(one) * unit)
        for image, unit in zip(images, units, strict=True)
        for one in objects_in_area(image)
    ]
    if not sizes:
        raise UserError("No object lies within the labelled area.", "labels", "area")
    areas, lengths = np.transpose(sizes)

    pixel = float(np.median(units))
    largest = 0.99 * MAX_TILE * (sides.min() / pixel if is_on_ground else 1)  # on the finest pixels
    whole = min(float(np.median([max(image.shape) for image in images])), largest)
    wanted = math.sqrt(np.median(areas)) / _OBJECT_SIDE / pixel * input_side
    tile = tile or round(max(min(wanted, whole), _LEAST_ZOOM * input_side, _STRIDE))
    resolution = tile / input_side * pixel

    zooms = {image.stem: resolution / unit for image, unit in zip(images, units, strict=True)}
    is_uniform = max(zooms.values()) < 1.02 * min(zooms.values())
    small = float(np.percentile(areas, 10)) / resolution**2  # not the odd labelled sliver
    defaults = PredictDefaults(
        tile=tile,
        resolution=float(f"{resolution:.4g}") if is_on_ground else None,
        bands=tuple(bands) if bands else None,
        threshold=0.5,
        # Other images may hold much smaller objects. False specks are seldom sure.
        min_pixels=round(small / 10, 1),
        min_unsure_pixels=round(small, 1),
    )
    crop = _CROP_LENGTHS * np.percentile(lengths, 90) / resolution
    least_crop = min(math.ceil(crop / _STRIDE) * _STRIDE, input_side)
    return ObjectView(defaults, tile / input_side if is_uniform else zooms, least_crop)


def zoom_on(image: Path, defaults: PredictDefaults, input_side: int) -> float:
    """Another image's pixels per pixel of the input, in the view that `defaults` hold."""
    metres = math.sqrt(math.prod(_pixel_metres(image)))
    if defaults.resolution and metres:
        return defaults.resolution / metres
    return (defaults.tile or input_side) / input_side


def _pixel_metres(image: Path) -> tuple[float, float]:
    """Height and width; 0 where it has no size on the ground."""
    with open_raster(image) as raster:
        locator = transformer_for(raster)
    return locator.pixel_metres() if locator else (0.0, 0.0)
