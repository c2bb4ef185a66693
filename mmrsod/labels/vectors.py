"""Reads vector files as labels or as an area, and reprojects their features to pixels."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from warnings import warn

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray

from mmrsod.geo.geometry import as_polygons, clip, image_box
from mmrsod.geo.transform import PixelTransformer, is_georeferenced
from mmrsod.imaging.rasters import Georeference
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import (
    NO_GEOMETRY,
    NOT_ON_IMAGES,
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    find_only_image,
)
from mmrsod.labels.formats import LabelFile, find_annotation_files, is_label_folder, open_label_file
from mmrsod.labels.vector_layers import Layer, read_layers
from mmrsod.utils.errors import UserError, first_line

_SEGMENTS_PER_SIDE = 64  # of an image; a straight edge in one CRS is a curve in another
_DECIMALS = 4  # of a pixel, so that traced outlines return exactly to the pixel edges
_MIN_AREA_IN_PIXELS = 64  # a box of longitudes and latitudes also covers a few pixels
_SIMPLIFY_TOLERANCE = 1e-3  # pixels; an edge that bends less needs no extra vertices


def read_vectors(file: LabelFile, images: Mapping[str, Path]) -> DatasetAnnotations:
    """Read a vector file that covers all georeferenced images, or else one image in pixels."""
    layers, without_geometry = read_layers(file)
    if not layers:
        raise UserError(
            f"{file.path} holds no features. Save the layer's edits, or check the path."
        )
    return place_layers(layers, without_geometry, images)


def place_layers(
    layers: list[Layer], without_geometry: int, images: Mapping[str, Path]
) -> DatasetAnnotations:
    """Put the features on the images. Raise UserError if none lies on any."""
    covered = {} if layers[0].is_in_pixels else georeferenced_images(images)
    if not covered:
        stem = find_only_image(layers[0].path, images)
        covered = {stem: images[stem]}
    by_stem = {stem: reproject_to_image(layers, image) for stem, image in covered.items()}
    empty = [stem for stem, image in by_stem.items() if not image.annotations]
    if len(empty) == len(by_stem):
        raise _no_overlap_error(layers[0], covered[empty[0]])
    skipped = _count_skipped(layers, without_geometry, by_stem.values())
    return DatasetAnnotations(by_stem, skipped=skipped, assumed_empty=empty)


def read_vectors_for_image(file: LabelFile, image: Path) -> ImageAnnotations:
    """Read a vector file that labels one image. It may have no features."""
    layers, without_geometry = read_layers(file)
    result = reproject_to_image(layers, image)
    if layers and not result.annotations:
        raise _no_overlap_error(layers[0], image)
    return result._replace(skipped=_count_skipped(layers, without_geometry, [result]))


def read_area(
    area: str | Path,
    stem: str,
    shape: tuple[int, int],
    georeference: Georeference | None,
    name: str,
) -> shapely.Geometry:
    """Read polygons that say where to predict, or where the labelling is complete.

    Args:
        area: A vector file, or a folder with one for each image.
        stem: The image's stem, which picks its file from such a folder.
        shape: The image's height and width.
        georeference: The image's georeferencing, if it has any.
        name: The image's name in error messages.

    Returns:
        The part of the image that lies in the area, in pixels. It may be empty.
    """
    path = Path(area).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.", "area")
    if is_label_folder(path):
        files = find_annotation_files(path)
        if not files:
            raise UserError(f"{path} holds no vector files. Check the path.", "area")
        if stem not in files:
            return shapely.Polygon()
        path = files[stem]
    status = path.stat()
    layers = _read_area_layers(path.absolute(), status.st_size, status.st_mtime_ns)
    if layers[0].prefers_pixels:
        return _place_shapely_area(layers[0], shape, georeference, name)
    return _union_on_image(
        reproject_to_pixels(layers, shape, georeference, name).annotations, shape
    )


def _union_on_image(annotations: list[Annotation], shape: tuple[int, int]) -> shapely.Geometry:
    polygons = [annotation.geometry for annotation in annotations if annotation.geometry.area]
    return clip(as_polygons(shapely.union_all(polygons)), image_box(shape))


def _place_shapely_area(
    layer: Layer, shape: tuple[int, int], georeference: Georeference | None, name: str
) -> shapely.Geometry:
    """Read an area as pixels or, if it then misses the image or is a speck, as map coordinates."""
    as_pixels = _union_on_image(layer.annotations, shape)
    on_map = shapely.Polygon()
    if is_georeferenced(georeference):
        with suppress(UserError):  # pixels work even if the image cannot be located on Earth
            placed = reproject_to_pixels([layer], shape, georeference, name)
            on_map = _union_on_image(placed.annotations, shape)
    if as_pixels.area < _MIN_AREA_IN_PIXELS and on_map.area > as_pixels.area:
        return on_map
    if as_pixels.area < 0.5:  # less than a pixel, as longitudes and latitudes often are
        return shapely.Polygon()
    if not (on_map.is_empty or on_map.equals(as_pixels)):
        warn(
            "The area overlaps the image both in pixels and in map coordinates, and is read as "
            "pixels. For map coordinates, give geopandas.GeoSeries([area], crs=...).",
            stacklevel=2,
        )
    return as_pixels


@lru_cache(maxsize=4)
def _read_area_layers(path: Path, size: int, modified: int) -> list[Layer]:
    """Read an area once for all images. `size` and `modified` notice a changed file."""
    layers, _ = read_layers(open_label_file(path))
    if not any(shapely.area(layer.index.geometries).any() for layer in layers):
        raise UserError(f"{path} holds no polygons. Draw the area as one or more.", "area")
    return layers


def georeferenced_images(images: Mapping[str, Path]) -> dict[str, Path]:
    """Return those of the images that are georeferenced."""
    georeferenced = {}
    for stem, path in images.items():
        with open_raster(path) as raster:
            if is_georeferenced(raster.georeference):
                georeferenced[stem] = path
    return georeferenced


def reproject_to_image(layers: list[Layer], image: Path) -> ImageAnnotations:
    """Return the features that overlap an image file, in its pixels."""
    with open_raster(image) as raster:
        return reproject_to_pixels(layers, raster.shape, raster.georeference, str(image))


def _count_skipped(
    layers: list[Layer], without_geometry: int, images: Iterable[ImageAnnotations]
) -> dict[str, int]:
    """Count the features that lie on none of the images, by reason."""
    on_images = {annotation.key for image in images for annotation in image.annotations}
    all_features = {annotation.key for layer in layers for annotation in layer.annotations}
    return {NO_GEOMETRY: without_geometry, NOT_ON_IMAGES: len(all_features - on_images)}


def _no_overlap_error(layer: Layer, image: Path) -> UserError:
    """Return an error that says where the labels are, and where the image is."""
    with open_raster(image) as raster:
        georeference, (height, width) = raster.georeference, raster.shape
    location = f"has {width} x {height} pixels and no georeferencing"
    advice = "Check that they belong together, and the CRS of each."
    if georeference and is_georeferenced(georeference):
        crs, transform = georeference.crs, georeference.transform
        location = "has control points"
        if transform:
            location = f"begins at {transform.c:.8g}, {transform.f:.8g}"
        location += f" ({crs.to_string() if crs else 'no CRS':.60})"
        if not layer.is_in_pixels and layer.path.suffix.lower() != ".csv":
            advice += ' Labels in pixels must be a GeoJSON with "coordinates_in": "pixels".'
    left, bottom, right, top = layer.bounds
    return UserError(
        f"No label overlaps any image. {layer.path} spans x {left:.8g} to {right:.8g} and y "
        f"{bottom:.8g} to {top:.8g} ({layer.crs.name if layer.crs else 'no CRS'}), but {image} "
        f"{location}. {advice}"
    )


def reproject_to_pixels(
    layers: list[Layer], shape: tuple[int, int], georeference: Georeference | None, name: str
) -> ImageAnnotations:
    """Return the features that overlap an image, in its pixels. Errors call the image `name`."""
    annotations: list[Annotation] = []
    warnings: list[str] = []
    box = image_box(shape)
    for layer in layers:
        for candidates, warning in _try_candidate_crs(layer, shape, georeference, name):
            overlapping = [each for each in candidates if _overlaps(each.geometry, box)]
            if overlapping:
                annotations += overlapping
                if warning:
                    warnings.append(warning)
                break
    return ImageAnnotations(shape, annotations, warnings)


def _overlaps(geometry: shapely.Geometry, box: shapely.Geometry) -> bool:
    """Return whether a feature lies on an image. A point between two images lies on only one."""
    if isinstance(geometry, shapely.Point):
        _, _, width, height = box.bounds
        return 0 <= geometry.x < width and 0 <= geometry.y < height
    return box.intersects(geometry) and not box.touches(geometry)


def _try_candidate_crs(
    layer: Layer, shape: tuple[int, int], georeference: Georeference | None, name: str
) -> Iterator[tuple[list[Annotation], str]]:
    """Yield the layer in pixels under each CRS that it may be in, the most likely first.

    Each result comes with a warning about what it assumes, or with an empty string.
    """
    if layer.is_in_pixels or georeference is None or not is_georeferenced(georeference):
        yield _read_as_pixels(layer, name)
        return
    transformer = PixelTransformer(georeference, shape, name, require_crs=False)
    if not georeference.crs:
        warning = "The images have no CRS, and are assumed to be in that of the features."
        yield _reproject_layer(layer, None, transformer), warning
        yield _read_as_pixels(layer, name)
    elif layer.crs:
        yield _reproject_layer(layer, layer.crs, transformer), ""
    else:
        warning = "The features have no CRS, and are assumed to be in that of the images."
        yield _reproject_layer(layer, None, transformer), warning
        if layer.could_be_in_degrees:
            warning = "The features have no CRS, and are assumed to be in longitude and latitude."
            yield _reproject_layer(layer, pyproj.CRS(4326), transformer), warning


def _read_as_pixels(layer: Layer, name: str) -> tuple[list[Annotation], str]:
    """Return the features with their coordinates taken as pixels, and any warning."""
    min_x, min_y, max_x, max_y = layer.bounds
    largest = shapely.area(layer.index.geometries).max()
    # Points have no size, but several of them never lie within one pixel.
    are_all_tiny = 0 < (largest or max(max_x - min_x, max_y - min_y)) < 0.5
    if not layer.is_in_pixels and layer.could_be_in_degrees and are_all_tiny:
        raise UserError(
            f"{layer.path} is in longitude and latitude, but {name} is not georeferenced. "
            "Georeference it, or give coordinates in its pixels."
        )
    if min_y + max_y >= 0:
        return layer.annotations, ""
    flipped = shapely.transform(layer.index.geometries, lambda points: points * (1, -1))
    annotations = [
        annotation._replace(geometry=geometry)
        for annotation, geometry in zip(layer.annotations, flipped, strict=True)
    ]
    return annotations, "The features are read as pixels with y negated, as QGIS shows such images."


def _reproject_layer(
    layer: Layer, crs: pyproj.CRS | None, image: PixelTransformer
) -> list[Annotation]:
    """Return the features near an image in its pixels. Without `crs`, they are in the image's."""
    try:
        to_image_crs = _crs_transformer(crs.to_wkt(), image.crs.to_wkt()) if crs else None
        bounds = image.bounds
        if to_image_crs:
            bounds = to_image_crs.transform_bounds(*bounds, direction="INVERSE")
    except pyproj.exceptions.ProjError as error:
        raise UserError(
            f"The CRS of {layer.path} cannot be converted to that of {image.name} "
            f"({first_line(error)}). Check both."
        ) from error
    if not np.isfinite(bounds).all():  # the layer's CRS does not reach the image
        return []
    is_in_degrees = (crs or image.crs).is_geographic

    def to_pixels(points: NDArray) -> NDArray:
        if not len(points):
            return points
        if to_image_crs:
            xs, ys = points.T
            if is_in_degrees:
                ys = ys.clip(-90, 90)  # PROJ rejects a point just past a pole
            points = np.column_stack(to_image_crs.transform(xs, ys))
        return image.to_pixels(points).round(_DECIMALS)

    region, segment_length = _search_region(bounds, is_in_degrees)
    positions = np.sort(layer.index.query(region, "intersects"))
    geometries = layer.index.geometries[positions]
    are_areas = shapely.get_dimensions(geometries) == 2
    # Clip first, since a large polygon may extend past where the image's CRS is valid.
    for index in np.flatnonzero(are_areas):
        geometries[index] = clip(geometries[index], region).segmentize(segment_length)
    annotations = []
    in_pixels = shapely.transform(geometries, to_pixels)
    for position, geometry, is_area in zip(positions, in_pixels, are_areas, strict=True):
        if is_area:
            geometry = as_polygons(geometry).simplify(_SIMPLIFY_TOLERANCE)
        annotations.append(layer.annotations[position]._replace(geometry=geometry))
    return annotations


def _search_region(
    bounds: tuple[float, ...], is_in_degrees: bool
) -> tuple[shapely.Geometry, float]:
    """Return an image's bounds with a margin, and the length over which an edge stays straight."""
    left, bottom, right, top = bounds
    if left > right:  # across the antimeridian
        right += 360
    length = max(right - left, top - bottom) / _SEGMENTS_PER_SIDE
    boxes = [
        shapely.box(left + turn - length, bottom - length, right + turn + length, top + length)
        for turn in ((-360, 0, 360) if is_in_degrees else (0,))
    ]
    return shapely.union_all(boxes), length


@lru_cache(maxsize=16)
def _crs_transformer(source_wkt: str, target_wkt: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source_wkt, target_wkt, always_xy=True)
