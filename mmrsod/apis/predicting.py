"""`Predictor` and `objects`, which the `predict` and `objects` commands also call."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sources import Source, georeference_array
from mmrsod.imaging.urls import parse_source
from mmrsod.labels.in_memory import Geometries, accepts_geometries
from mmrsod.predict.inference import predict_array, predict_objects
from mmrsod.predict.inputs import area_in_pixels, area_misses_error
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.results import Listener, raise_failures
from mmrsod.predict.run import predict_files
from mmrsod.predict.vectorize import vectorize_maps
from mmrsod.utils.errors import UserError, refuse_empty_strings
from mmrsod.zoo import SHIPPED

if TYPE_CHECKING:
    from rasterio.transform import Affine

    from mmrsod.geo.objects import Objects


class Predictor:
    """Finds the salient objects in images and georeferenced scenes.

    The tile size, the bands, the threshold and the minimum area are the model's own unless given.

    Args:
        model: `shipped`, a file from `mmrsod export`, or a config.
        checkpoint: Weights for that config, or in place of the model file's own. The settings
            that they were trained with come with them.
        device: Such as `cpu` or `cuda:1`; by default the best one present.
        tta: Average the predictions of the four flips.
        batch_size: By default 2 on a CPU and 16 elsewhere.
        amp: Use mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        tile: The tile size in the image's pixels, or `whole` to use no tiles.
        resolution: Sets the tile size instead, as metres per pixel of the model's input.
        overlap: The minimum fraction of a tile that its neighbour also covers.
        bands: The red, green and blue bands, or one band, counted from 1.
        lazy: Load the model when it is first needed, instead of now.
    """

    def __init__(
        self,
        model: str | Path = SHIPPED,
        checkpoint: str | Path | None = None,
        *,
        device: str | None = None,
        tta: bool = False,
        batch_size: int | None = None,
        amp: bool = False,
        compile: bool = False,
        tile: int | Literal["whole"] | None = None,
        resolution: float | None = None,
        overlap: float = Tiling.overlap,
        bands: Sequence[int] | None = None,
        lazy: bool = False,
    ) -> None:
        self._model, self._checkpoint = model, checkpoint
        self._tiling = Tiling(tile, resolution, overlap, bands)
        self._runtime_options = RuntimeOptions(device, tta, batch_size, amp, compile)
        if not lazy:
            self._backend = self.load_backend()

    @cached_property
    def _backend(self) -> Backend:
        return self.load_backend()

    def load_backend(self) -> Backend:
        """Load the model on the fastest runtime. It is called once; a subclass may override it."""
        from mmrsod.apis.loading import open_backend  # `objects` does not need it

        return open_backend(self._model, self._checkpoint, self._runtime_options)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes that the model tells apart: none, or two or more."""
        return self._backend.classes

    def __call__(
        self,
        source: Source,
        /,
        *,
        transform: "Affine | None" = None,
        crs: Any = None,
        by_class: bool = False,
    ) -> NDArray[np.float32]:
        """Predict one image's saliency map in memory.

        Args:
            source: A path, a URL, an open rasterio dataset, a Pillow image, or an array of any
                numeric type: H x W, H x W x C in RGB order, or C x H x W, masked or not.
            transform, crs: Where an array lies, as in rasterio. It is then treated as a scene.
            by_class: Return H x W x K probabilities, for each of `classes`, instead of their sum.

        Returns:
            H x W probabilities, with NaN where the image has no data.
        """
        if by_class and not self.classes:
            raise UserError(f"{self._model} does not tell classes apart.", "by_class")
        with self._open(source, transform, crs) as image:
            height, width = image.shape
            if height * width > MAX_PIXELS:
                raise UserError(
                    f"{image.name} is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels "
                    "that are returned as an array. Give its file to Predictor.write."
                )
            return predict_array(self._backend, image, self._tiling, by_class)

    @accepts_geometries("area")
    def objects(
        self,
        source: Source,
        /,
        *,
        threshold: float | None = None,
        min_area: float | None = None,
        min_hole: float = 0.0,
        min_width: float = 0.0,
        simplify: float = 0.0,
        area: str | Path | Geometries | None = None,
        transform: "Affine | None" = None,
        crs: Any = None,
    ) -> "Objects":
        """Find the objects that `write` would store, for an image of any size.

        Sizes are in metres where the image is georeferenced, and otherwise in pixels.

        Args:
            source, transform, crs: As for calling the predictor.
            threshold: Pixels above this probability belong to objects.
            min_area: Leave out objects with a smaller area.
            min_hole: Fill holes with a smaller area.
            min_width: Leave out objects that are nowhere this wide.
            simplify: How far an outline may move in order to have fewer vertices.
            area: Look only there: a file of polygons, a GeoDataFrame, or a shapely geometry. That
                is in pixels or, if it then misses the image, in map coordinates.

        Returns:
            The objects, which `GeoDataFrame.from_features(objects, crs=objects.crs)` takes.
        """
        refuse_empty_strings(area=area)
        options = OutputOptions(
            threshold=threshold,
            min_area=min_area,
            min_hole=min_hole,
            min_width=min_width,
            simplify=simplify,
        )
        with self._open(source, transform, crs) as image:
            pixel_area = area_in_pixels(area, image)
            if area is not None and pixel_area is not None and pixel_area.is_empty:
                raise area_misses_error(area, image.name)
            return predict_objects(self._backend, image, self._tiling, options, pixel_area)

    @accepts_geometries("area", "zones")
    def write(
        self,
        inputs: str | Path | Sequence[str | Path],
        out: str | Path,
        *,
        mask: bool = False,
        overlay: bool = False,
        polygons: str | None = None,
        threshold: float | None = None,
        min_area: float | None = None,
        min_hole: float = 0.0,
        min_width: float = 0.0,
        simplify: float = 0.0,
        area: str | Path | Geometries | None = None,
        report: bool = False,
        zones: str | Path | Geometries | None = None,
        join: str | None = None,
        skip_existing: bool = False,
        distributed: bool = False,
        listener: Listener | None = None,
    ) -> list[Path]:
        """Predict files and folders, and write the results, as `mmrsod predict` does.

        Args:
            inputs: Files, folders, URLs, or rasterio datasets that are open for reading.
            out: The output folder. Each input gets `STEM.png`, or `STEM.tif` if georeferenced.
                A model with `classes` also writes each pixel's class, in `classes/`.
                The table and other files that it already has are kept up to date.
            mask: Also write binary masks, in `masks/`.
            overlay: Also draw the results on the images, in `overlays/`.
            polygons: Also write `objects.csv` and polygons: `geojson`, `gpkg`, `coco` or `labelme`.
            threshold, min_area, min_hole, min_width, simplify: As in `objects`.
            area: Predict only within these polygons, as in `objects`. It may miss some inputs.
            report: Also write `report.html`.
            zones: Also write `zones.csv`, with the count and area of objects in these polygons.
            join: Whether georeferenced files that touch or overlap count as one: `always`, `never`
                or `auto`, which keeps files apart if their pixels differ where they overlap.
                By default as before in that folder, or `auto`.
            skip_existing: Leave out inputs whose results are up to date.
            distributed: Share the work between torchrun's ranks, which must all make this call.
            listener: Receives warnings, failures and each input's result.

        Returns:
            The path of each input's map. With `distributed`, only rank 0 gets them.

        Raises:
            UserError: An input failed. The others are done first.
        """
        refuse_empty_strings(out=out, area=area, zones=zones)
        filters = threshold, min_area, min_hole, min_width, simplify
        options = OutputOptions(mask, overlay, polygons, *filters, report, zones, join)
        results = predict_files(
            lambda: self._backend,
            _as_paths(inputs),
            Path(out).expanduser(),
            self._tiling,
            options,
            skip_existing,
            area=area,
            distributed=distributed,
            listener=listener,
        )
        raise_failures(results)
        return [result.map for result in results.values() if result.map]

    @accepts_geometries("area")
    def try_tiles(
        self,
        inputs: str | Path | Sequence[str | Path],
        out: str | Path,
        *,
        threshold: float | None = None,
        min_area: float | None = None,
        min_hole: float = 0.0,
        min_width: float = 0.0,
        simplify: float = 0.0,
        area: str | Path | Geometries | None = None,
        distributed: bool = False,
        listener: Listener | None = None,
    ) -> list[Path]:
        """Draw each input's objects at several tile sizes, with the count under each.

        Args:
            inputs, out, area, distributed, listener: As in `write`.
            threshold, min_area, min_hole, min_width, simplify: As in `objects`.

        Returns:
            The path of each input's sheet, `out/views/STEM.png`.
        """
        from mmrsod.predict.tile_comparison import compare_tile_sizes  # shapely is slow to import

        refuse_empty_strings(out=out, area=area)
        options = OutputOptions(
            threshold=threshold,
            min_area=min_area,
            min_hole=min_hole,
            min_width=min_width,
            simplify=simplify,
        )
        results = compare_tile_sizes(
            lambda: self._backend,
            _as_paths(inputs),
            Path(out).expanduser(),
            self._tiling,
            options,
            area=area,
            distributed=distributed,
            listener=listener,
        )
        raise_failures(results)
        return [result.map for result in results.values() if result.map]

    @contextmanager
    def _open(self, source: Source, transform: "Affine | None", crs: Any) -> Iterator[ImageReader]:
        """Open an image with the model's bands, and show the reader's warnings afterwards."""
        refuse_empty_strings(source=source)
        source = parse_source(source)
        if transform is not None or crs is not None:
            source = georeference_array(source, transform, crs)
        with open_image(source, self._tiling.bands_with(self._backend.defaults)) as image:
            yield image
        for warning in image.warnings:
            Listener().warn(f"{image.name}: {warning}")


@accepts_geometries("zones")
def objects(
    maps: str | Path,
    out: str | Path | None = None,
    *,
    threshold: float | None = None,
    polygons: str | None = None,
    min_area: float | None = None,
    min_hole: float = 0.0,
    min_width: float = 0.0,
    simplify: float = 0.0,
    report: bool = False,
    zones: str | Path | Geometries | None = None,
    join: str | None = None,
    listener: Listener | None = None,
) -> dict[str, "Objects"]:
    """Vectorize stored maps into polygons and `objects.csv`, without the model or torch.

    Args:
        maps: A folder that `predict` wrote, or one map.
        out: The output folder; by default the maps' own, whose masks and overlays then follow.
        polygons: The format; by default the one that the folder has, or `geojson`.
        threshold, min_area: By default those that each map was predicted with.
        min_hole, min_width, simplify, report, zones, join, listener: As in `Predictor.write`.

    Returns:
        Each input's objects, by its name in the `source` column of `objects.csv`.

    Raises:
        UserError: A map failed. The others are done first.
    """
    refuse_empty_strings(zones=zones)
    options = OutputOptions(
        polygons=polygons,
        threshold=threshold,
        min_area=min_area,
        min_hole=min_hole,
        min_width=min_width,
        simplify=simplify,
        report=report,
        zones=zones,
        join=join,
    )
    folder = Path(out).expanduser() if out else None
    results = vectorize_maps(Path(maps).expanduser(), folder, options, listener or Listener())
    raise_failures(results)
    detections = [result.detections for result in results.values() if result.detections]
    return {each.source: each.objects for each in detections}


def _as_paths(inputs: object) -> list[str | Path]:
    """Return the inputs' paths. A rasterio dataset that is open for reading stands for its file."""
    is_many = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes)
    paths: list[str | Path] = []
    for item in inputs if is_many else [inputs]:  # type: ignore[attr-defined]
        refuse_empty_strings(inputs=item)
        is_dataset = hasattr(item, "read_masks") and item.mode == "r" and os.path.isfile(item.name)
        if not (is_dataset or isinstance(item, str | os.PathLike)):
            raise UserError(
                f"Results are named after their input's file, and this {type(item).__name__} has "
                "none. Save it and give its path, or call the predictor on it.",
                "inputs",
            )
        paths.append(Path(item.name) if is_dataset else item)
    return paths
