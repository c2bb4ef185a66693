"""Scores a model on held-out labels, and fits its threshold and minimum object size to them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window, intersect, intersection

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.geo.geometry import bounding_window, image_box
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.polygons import measure_regions
from mmrsod.geo.regions import Regions, trace_regions
from mmrsod.geo.stored_maps import probability_scale
from mmrsod.imaging import open_image
from mmrsod.labels import LabelledImage
from mmrsod.labels.dataset import labelled_area
from mmrsod.predict.inference import model_filter, predict_8_bit_windows
from mmrsod.predict.options import Tiling
from mmrsod.predict.tiling import plan_tiles
from mmrsod.scoring.object_metrics import ObjectCounts, match_objects

_POINT_DISTANCE = 20  # in pixels of the model's input: how near a point must be to match its label

# The settings that are tried, in steps from the recipe's own.
_THRESHOLD_STEP, _THRESHOLD_STEPS = 0.05, range(-6, 7)
_AREA_FACTOR, _AREA_STEPS = 2.0, range(-2, 2)
# A step must save this many mistakes, so that a few held-out objects move the settings little.
_MISTAKES_PER_THRESHOLD_STEP, _MISTAKES_PER_AREA_STEP = 0.4, 0.8


class HeldOutMap:
    """A model's map of the held-out area of one image, in which objects can be traced many times.

    Only the surroundings of that area are predicted and kept, so the image may be of any size.
    """

    def __init__(self, backend: Backend, labelled: LabelledImage) -> None:
        self._labelled = labelled
        with open_image(labelled.path, backend.defaults.bands) as image:
            plan = plan_tiles(backend, image, Tiling())
            self._filter = model_filter(backend, image, plan)
            self._max_value = probability_scale(image.raster)
            tile = plan.tile or image.shape
            self._zoom = math.sqrt(math.prod(tile) / math.prod(backend.input_size(*tile)))

            # The margin keeps the objects on a block's edge whole.
            area = labelled_area(labelled).buffer(max(tile) / 4, join_style="mitre")
            area &= image_box(labelled.shape)
            bands = (2,) if self._filter.classes else ()
            self._parts: list[tuple[shapely.Polygon, Window, NDArray[np.uint8]]] = []
            for part in shapely.get_parts(area):
                window = bounding_window(part)
                values = np.zeros((*bands, window.height, window.width), np.uint8)
                self._parts.append((part, window, values))
            for window, values in predict_8_bit_windows(backend, image, plan, area):
                for _, part_window, part_values in self._parts:
                    _copy_overlap(values, window, part_values, part_window)
        self._regions: dict[tuple[float, float], Regions] = {}

    def count(self, settings: PredictDefaults) -> ObjectCounts:
        """Find the objects as `predict` would with these settings, and match them to the labels."""
        object_filter = replace(
            self._filter,
            threshold=settings.threshold or ObjectFilter.threshold,
            min_pixels=(settings.min_pixels or 0) * self._zoom**2,
            min_unsure_pixels=(settings.min_unsure_pixels or 0) * self._zoom**2,
            min_distance=(settings.min_distance or 0) * self._zoom,
        )
        regions = self._cached_regions(object_filter)
        objects = measure_regions(regions, self._labelled.shape, None, object_filter)
        return match_objects(
            [found.pixels for found in objects],
            [found.mean_probability for found in objects],
            self._labelled,
            classes=[found.class_name for found in objects],
            distance=_POINT_DISTANCE * self._zoom,
            shape=object_filter.shape,
        )

    def _cached_regions(self, object_filter: ObjectFilter) -> Regions:
        """Return the regions for a filter, and trace them only if no earlier result will do."""
        key = threshold, min_distance = object_filter.threshold, object_filter.min_distance
        if object_filter.shape == "point":  # a higher threshold only removes peaks
            for (lower, distance), peaks in self._regions.items():
                if lower < threshold and distance == min_distance:
                    return peaks.select(peaks.probabilities > threshold)
        if key not in self._regions:
            self._regions[key] = self._trace(object_filter)
        return self._regions[key]

    def _trace(self, object_filter: ObjectFilter) -> Regions:
        """Return the regions of all parts of the area, in the image's pixels."""
        by_part = []
        for part, window, values in self._parts:
            whole = [(Window(0, 0, window.width, window.height), values)]
            shape = window.height, window.width
            regions = trace_regions(whole, self._max_value, shape, None, object_filter)
            corner = np.array([window.col_off, window.row_off])
            moved = shapely.transform(regions.geometries, corner.__add__)
            is_in_part = shapely.intersects(part, shapely.centroid(moved))  # windows may overlap
            by_part.append(regions._replace(geometries=moved).select(is_in_part))
        return Regions(*map(np.concatenate, zip(*by_part, strict=True)))


def _copy_overlap(source: NDArray, source_window: Window, target: NDArray, window: Window) -> None:
    """Copy the pixels that two windows of an image share, from one's array to the other's."""
    if not intersect(source_window, window):
        return
    shared = intersection(source_window, window)

    def view(values: NDArray, outer: Window) -> NDArray:
        left, top = shared.col_off - outer.col_off, shared.row_off - outer.row_off
        return values[..., top : top + shared.height, left : left + shared.width]

    view(target, window)[:] = view(source, source_window)


def count_objects(maps: Sequence[HeldOutMap], settings: PredictDefaults) -> ObjectCounts:
    """Return the true, false and missed objects of all the maps together."""
    return sum((one.count(settings) for one in maps), ObjectCounts())


def fit_settings(
    maps: Sequence[HeldOutMap], start: PredictDefaults, fixed: PredictDefaults
) -> PredictDefaults:
    """Return the settings near `start` that give the best F1 on the maps.

    Args:
        maps: The model's maps of the held-out labels.
        start: The recipe's settings.
        fixed: The settings that the user gave, which are not fitted.
    """
    sizes = fixed.min_pixels, fixed.min_unsure_pixels, fixed.min_distance
    threshold_steps = _THRESHOLD_STEPS if fixed.threshold is None else [0]
    area_steps = _AREA_STEPS if sizes == (None, None, None) else [0]
    candidates = []
    for threshold_step, area_step in product(threshold_steps, area_steps):
        settings = _moved(start, threshold_step * _THRESHOLD_STEP, _AREA_FACTOR**area_step)
        if not 0 < (settings.threshold or 0) < 1:
            continue
        counts = count_objects(maps, settings)
        penalty = _MISTAKES_PER_THRESHOLD_STEP * abs(threshold_step)
        penalty += _MISTAKES_PER_AREA_STEP * abs(area_step)
        # One mistake lowers the F1 by about 1 / (2 x the number of labelled objects).
        score = counts.metrics()["F1"] - penalty / (2 * max(counts.true + counts.missed, 1))
        candidates.append((score, settings))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _moved(settings: PredictDefaults, threshold_change: float, factor: float) -> PredictDefaults:
    """Return the settings with another threshold, and with their minimum areas multiplied."""
    threshold = (settings.threshold or ObjectFilter.threshold) + threshold_change
    return settings._replace(
        threshold=round(threshold, 6),
        min_pixels=settings.min_pixels and settings.min_pixels * factor,
        min_unsure_pixels=settings.min_unsure_pixels and settings.min_unsure_pixels * factor,
        min_distance=settings.min_distance and round(settings.min_distance * factor**0.5, 2),
    )
