"""Chooses the scale at which a model should see labelled objects, and their minimum size."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from mmrsod.datasets.object_targets import POINT_RADIUS, ObjectTarget
from mmrsod.formats.predict_defaults import MAX_TILE, PredictDefaults
from mmrsod.geo.transform import transformer_for
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.dataset import indices_in_area, objects_in_area
from mmrsod.utils.errors import UserError

# In pixels of the model's input.
_TARGET_OBJECT_SIDE = 24  # of a square with the median object's area
_TARGET_OUTLINE_SIDE = 32  # the same for whole outlines, whose thin parts need more pixels
_TARGET_POINT_SPACING = 9  # between near neighbours: the 10th percentile

# In image pixels per input pixel.
_MIN_ZOOM = 0.25  # magnifying further shows no more detail
_MAX_POINT_ZOOM = 1.5  # points that are far apart may still mark small objects

# A crop is at least this many sides of a median object wide, and lengths of a long one.
_OBJECT_SIDES_PER_CROP, _OBJECT_LENGTHS_PER_CROP = 4, 1.25
_MODEL_STRIDE = 32


class ObjectTiling(NamedTuple):
    """The scale at which a model should see a set of labelled images."""

    defaults: PredictDefaults  # to store in the model file
    zoom: float | dict[str, float]  # image pixels per input pixel; by stem if the images differ
    min_crop_side: int  # in input pixels


def choose_tiling(
    images: Sequence[LabelledImage],
    input_side: int,
    bands: Sequence[int] | None,
    tile: int | None = None,
    target: ObjectTarget = ObjectTarget(),  # noqa: B008
) -> ObjectTiling:
    """Choose the tile size at which the objects have a good size in the model's input.

    Sizes are compared in metres if every image has a known pixel size, and otherwise in pixels.

    Args:
        images: The labelled images.
        input_side: The side of the model's input.
        bands: The bands to store with the settings.
        tile: A tile size to use instead of the chosen one.
        target: What the model will predict.
    """
    if not any(map(objects_in_area, images)):
        raise UserError("No object lies within the labelled area.", "labels", "area")
    pixel_sides = np.array([pixel_size_in_metres(image.path) for image in images])
    pixel_metres = np.sqrt(pixel_sides.prod(axis=1)).tolist()
    in_metres = all(pixel_metres)
    pixel_sizes = pixel_metres if in_metres else [1.0] * len(images)
    median_pixel_size = float(np.median(pixel_sizes))

    if target.shape == "point":
        spacing = _spacing_of_near_neighbours(images, pixel_sizes) / median_pixel_size
        zoom = min(spacing / _TARGET_POINT_SPACING, _MAX_POINT_ZOOM)
    else:
        areas_by_class, lengths = _object_sizes(images, pixel_sizes, bool(target.classes))
        median_area = np.median(np.concatenate(areas_by_class))
        side = _TARGET_OUTLINE_SIDE if target.core == 1 else _TARGET_OBJECT_SIDE
        zoom = math.sqrt(median_area) / median_pixel_size / side
    if not tile:
        image_side = float(np.median([max(image.shape) for image in images]))
        # The tile must stay within the limit on the image with the smallest pixels, too.
        max_tile = 0.99 * MAX_TILE * (pixel_sides.min() / median_pixel_size if in_metres else 1)
        min_tile = max(_MIN_ZOOM * input_side, _MODEL_STRIDE)
        tile = round(max(min(zoom * input_side, image_side, max_tile), min_tile))
    resolution = tile / input_side * median_pixel_size  # the size of one input pixel

    defaults = PredictDefaults(
        tile=tile,
        resolution=float(f"{resolution:.4g}") if in_metres else None,
        bands=tuple(bands) if bands else None,
        shape=None if target.shape == "outline" else target.shape,
        core=None if target.core == 1 else target.core,
    )
    if target.shape == "point":
        defaults = defaults._replace(threshold=0.4, min_distance=POINT_RADIUS)
        crop_side = 0.0
    else:
        # Of the smallest class, and not its very smallest object, which may be a sliver.
        small_area = min(float(np.percentile(areas, 10)) for areas in areas_by_class)
        small_area /= resolution**2
        if target.core < 1:  # a core's edge is less certain than an outline
            small_area *= target.core**2 / 2
        defaults = defaults._replace(
            threshold=0.5,
            # Other images may hold much smaller objects, and false specks are rarely confident.
            min_pixels=round(small_area / 10, 1),
            min_unsure_pixels=round(small_area, 1),
        )
        crop_side = _OBJECT_LENGTHS_PER_CROP * float(np.percentile(lengths, 90)) / resolution
        crop_side = max(crop_side, _OBJECT_SIDES_PER_CROP * side)

    zooms = {image.stem: resolution / size for image, size in zip(images, pixel_sizes, strict=True)}
    zoom_is_uniform = max(zooms.values()) < 1.02 * min(zooms.values())
    min_crop_side = min(math.ceil(crop_side / _MODEL_STRIDE) * _MODEL_STRIDE, input_side)
    return ObjectTiling(defaults, tile / input_side if zoom_is_uniform else zooms, min_crop_side)


def _object_sizes(
    images: Sequence[LabelledImage], pixel_sizes: Sequence[float], by_class: bool
) -> tuple[list[list[float]], list[float]]:
    """Return the areas of each class's objects, or of all as one class, and all their lengths."""
    areas, lengths = defaultdict(list), []
    for image, pixel_size in zip(images, pixel_sizes, strict=True):
        for index in indices_in_area(image):
            if (geometry := image.objects[index]).area:
                name = image.classes[index] if by_class else ""
                areas[name].append(geometry.area * pixel_size**2)
                lengths.append(2 * shapely.minimum_bounding_radius(geometry) * pixel_size)
    if not lengths:
        raise UserError("The labels are points, so a model can learn only points.", "labels")
    return list(areas.values()), lengths


def _spacing_of_near_neighbours(
    images: Sequence[LabelledImage], pixel_sizes: Sequence[float]
) -> float:
    """Return the 10th percentile of the distances from each object to its nearest neighbour."""
    spacings: list[float] = []
    for image, pixel_size in zip(images, pixel_sizes, strict=True):
        points = shapely.centroid(np.array(objects_in_area(image), object))
        tree = shapely.STRtree(points)
        _, distances = tree.query_nearest(
            points, return_distance=True, exclusive=True, all_matches=False
        )
        spacings += (distances * pixel_size).tolist()
    return float(np.percentile(spacings, 10)) if spacings else math.inf


def pixel_size_in_metres(image: Path) -> tuple[float, float]:
    """Return a pixel's height and width on the ground, or zeros if they are unknown."""
    with open_raster(image) as raster:
        transformer = transformer_for(raster)
    return transformer.pixel_metres() if transformer else (0.0, 0.0)
