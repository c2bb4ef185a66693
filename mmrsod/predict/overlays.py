"""Draws an input's overlay, and the mask of its objects, and reads images at a reduced size."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window, subdivide

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.raster_files import NODATA, Content
from mmrsod.geo.stored_maps import objects_of_map, probability_scale
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS, Raster, iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import StagingDir
from mmrsod.predict.writers import raster_writer
from mmrsod.visualization.drawing import draw_overlay

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects

_MAX_SCENE_OVERLAY_SIDE = 2048


def encode_overlay(
    image: ImageReader,
    map_path: Path,
    object_filter: ObjectFilter,
    tag: str,
    objects: "Objects | None" = None,
) -> bytes:
    """Return a PNG of the image, with the objects that are counted tinted and outlined.

    Args:
        image: The input.
        map_path: Its stored map.
        object_filter: Decides what is counted.
        tag: The PNG's Software tag.
        objects: The objects that pass the filter, if the caller has already found them.
    """
    is_reduced = image.raster.georeference or math.prod(image.shape) > MAX_PIXELS
    step = math.ceil(max(image.shape) / _MAX_SCENE_OVERLAY_SIDE) if is_reduced else 1
    with open_raster(map_path) as raster:
        if image.raster.is_remote:  # with an area, the rest must not be downloaded
            rgb = read_preview(image.raster, lambda part: read_predicted(image, raster, part), step)
        else:
            rgb = read_preview(image.raster, lambda part: image.read(part).rgb, step)
        if objects is None and object_filter.changes_objects:
            objects = objects_of_map(map_path, object_filter)
        if objects is not None and object_filter.draws_objects:
            return encode_png(_draw_each_object(rgb, objects, object_filter, step), tag)
        saliency = read_preview(raster, lambda part: np.multiply(*raster.read([1], part))[0], step)

    if objects is None:  # the mask is the same, and much faster
        counted = saliency > object_filter.threshold * probability_scale(image.raster)
    else:
        counted = _rasterize(objects, saliency.shape, step)
    if object_filter.changes_objects:  # a region that was removed must not look like an object
        saliency = saliency * counted
    return encode_png(draw_overlay(rgb, saliency, counted), tag)


def _draw_each_object(
    rgb: NDArray[np.uint8], objects: "Objects", object_filter: ObjectFilter, step: int
) -> NDArray[np.uint8]:
    """Tint and outline each object in its class's colour, on an image that is reduced by `step`."""
    import shapely  # slow to import

    from mmrsod.geo.polygons import as_drawn
    from mmrsod.predict.object_images import DEFAULT_COLOUR, add_legend, class_colours, draw_objects

    polygons = as_drawn([item.pixels for item in objects], object_filter)
    names = [item.class_name or "" for item in objects]
    colours = class_colours([*object_filter.classes, *names])
    image = Image.fromarray(rgb)
    draw_objects(
        image,
        shapely.transform(polygons, lambda points: points / step),
        [colours.get(name, DEFAULT_COLOUR) for name in names],
        tint=0.3,
        width=max(max(image.size) // 1500, 1),
    )
    return np.asarray(add_legend(image, colours) if colours else image)


def write_object_mask(
    map_path: Path,
    objects: "Objects",
    object_filter: ObjectFilter,
    staging: StagingDir,
    name: str,
    tag: str,
) -> None:
    """Write a mask in which no two objects touch. With classes, its values are their indexes."""
    import shapely  # slow to import

    from mmrsod.geo.polygons import as_drawn
    from mmrsod.predict.object_images import DEFAULT_COLOUR, class_colours, rasterize_apart

    polygons = shapely.STRtree(as_drawn([item.pixels for item in objects], object_filter))
    with open_raster(map_path) as raster:
        values, palette = np.full(len(objects), 1 if raster.georeference else 255, np.uint8), None
        if classes := object_filter.classes:
            indexes = {name: index for index, name in enumerate(classes, 1)}
            other = min(len(classes) + 1, NODATA - 1)  # an edited layer may have other classes
            values[:] = [indexes.get(item.class_name, other) for item in objects]
            colours = (0, 0, 0), *class_colours(classes).values(), DEFAULT_COLOUR
            palette = np.array(colours, np.uint8)
        content: Content = "classes" if classes else "mask"
        with raster_writer(raster, staging, name, tag, content, palette) as write:
            for window in iter_windows(raster.shape, *window_shape(raster)):
                mask = rasterize_apart(polygons, values, window)
                if raster.georeference:
                    mask[~raster.read([1], window)[1][0]] = NODATA
                write(window, mask)


def _rasterize(objects: "Objects", shape: tuple[int, ...], step: int) -> NDArray[np.bool_]:
    """Return a mask of the objects, reduced by `step`. Even the smallest object keeps a pixel."""
    import shapely  # slow to import

    from mmrsod.geo.geometry import rasterize

    outlines = shapely.transform([each.pixels for each in objects], lambda points: points / step)
    mask = rasterize(list(outlines), Window(0, 0, shape[1], shape[0]))
    points = shapely.get_coordinates(shapely.point_on_surface(outlines))
    columns, rows = points[((points >= 0) & (points < shape[::-1])).all(axis=1)].astype(int).T
    mask[rows, columns] = True
    return mask


def read_predicted(image: ImageReader, saliency: Raster, window: Window) -> NDArray[np.uint8]:
    """Read RGB values only where the image's map has data. The rest is dimmed or black."""
    valid = saliency.read([1], window)[1][0]
    rgb = np.zeros((*valid.shape, 3), np.uint8)
    if part := valid_window(valid, window):
        top, left = part.row_off - window.row_off, part.col_off - window.col_off
        rgb[top : top + part.height, left : left + part.width] = image.read(part).rgb
        np.floor_divide(rgb, 3, out=rgb, where=~valid[:, :, None])
    return rgb


def valid_window(valid: NDArray[np.bool_], window: Window) -> Window | None:
    """Return the part of a window that bounds its valid pixels, or None if it has none."""
    rows = (np.flatnonzero(valid.any(axis=1)) + window.row_off).tolist()
    columns = (np.flatnonzero(valid.any(axis=0)) + window.col_off).tolist()
    if not rows:
        return None
    return Window.from_slices((rows[0], rows[-1] + 1), (columns[0], columns[-1] + 1))


def read_preview(
    raster: Raster,
    read: Callable[[Window], NDArray[np.uint8]],
    step: int,
    extent: Window | None = None,
) -> NDArray[np.uint8]:
    """Read a raster window by window, and average each square of `step` x `step` pixels.

    Args:
        raster: Decides which windows are efficient to read.
        read: Returns a window's grey or RGB values.
        step: The factor by which the sides shrink.
        extent: The part to read. The default is the whole raster.
    """
    extent = extent or Window(0, 0, raster.shape[1], raster.shape[0])
    shape = math.ceil(extent.height / step), math.ceil(extent.width / step)
    height, width = (math.ceil(side / step) * step for side in window_shape(raster))
    preview = None
    for window in subdivide(extent, height, width):
        values = read(window)
        if step > 1:
            values = np.asarray(Image.fromarray(values).reduce(step))
        if preview is None:
            preview = np.empty(shape + values.shape[2:], np.uint8)
        top = (window.row_off - extent.row_off) // step
        left = (window.col_off - extent.col_off) // step
        preview[top : top + values.shape[0], left : left + values.shape[1]] = values
    assert preview is not None
    return preview
