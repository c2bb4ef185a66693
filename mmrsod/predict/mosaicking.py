"""Predicts joined inputs as one image, so that the model sees across the seams between files.

A small mosaic is predicted again in full when a part of it changes, which gives exactly the maps
of the same pixels in one file. In a larger one, only the inputs that touch that part are.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.geo.mosaics import shift_window
from mmrsod.geo.raster_files import MAX_VALUE, NODATA, RasterDraft, open_quietly
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.rasters import iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.predict.inference import predict_windows, to_8_bit
from mmrsod.predict.jobs import DIGEST_LENGTH, Job
from mmrsod.predict.joining import Group
from mmrsod.predict.options import DEFAULT_TILE, Tiling
from mmrsod.predict.tiling import TilePlan, plan_tiles
from mmrsod.utils.files import digest_of_values

if TYPE_CHECKING:
    from shapely import Geometry

_MAX_SMALL_PIXELS = 4096 * 4096
_MARGIN = 1024  # pixels of the surrounding inputs that the model may see


def _is_small(group: Group) -> bool:
    return group.extent.width * group.extent.height <= _MAX_SMALL_PIXELS


def dependencies(group: Group, stem: str) -> list[str]:
    """Return the other inputs whose arrival or change outdates this input's map."""
    return [s for s in group.windows if s != stem] if _is_small(group) else group.neighbours(stem)


def digest_of_neighbours(group: Group, stem: str) -> str:
    """Return the digest of `dependencies` that the input's provenance holds."""
    digests = sorted(group.entries[other].digest for other in dependencies(group, stem))
    return digest_of_values(digests)[:DIGEST_LENGTH]


def split_into_batches(group: Group, stems: Collection[str]) -> list[list[str]]:
    """Split inputs into lists that are each predicted as one image."""
    batches = [sorted(stems)] if _is_small(group) else group.batches(stems)
    by_format: dict[tuple[int, str], list[str]] = {}
    for number, batch in enumerate(batches):
        for stem in batch:
            by_format.setdefault((number, _band_format(group, stem)), []).append(stem)
    return list(by_format.values())


def _band_format(group: Group, stem: str) -> str:
    """Return a text that is the same for images whose bands can share a VRT."""
    image = group.entries[stem].local_image
    if image is None:
        return ""
    with open_raster(image) as raster:
        bands = [band._replace(description="") for band in raster.bands]
        return str((bands, None if raster.palette is None else raster.palette.tolist()))


class ImageMosaic:
    """The image that a batch of joined inputs and their surroundings make together."""

    def __init__(self, group: Group, image: ImageReader, windows: dict[str, Window]) -> None:
        self._group, self._image, self._windows = group, image, windows

    def plan_tiles(self, backend: Backend, tiling: Tiling) -> TilePlan:
        """Choose the tile size that the whole group would get as one file."""
        plan = plan_tiles(backend, self._image, tiling)
        if plan.tile or _is_small(self._group):
            return plan
        return TilePlan((DEFAULT_TILE, DEFAULT_TILE), tiling.overlap)

    def predict(
        self, backend: Backend, plan: TilePlan, areas: "dict[str, Geometry | None]", scratch: Path
    ) -> Callable[[Job], Iterator[tuple[Window, NDArray[np.uint8]]]]:
        """Predict some inputs' areas. Return a function that yields the values of one's map."""
        import shapely  # slow to import

        from mmrsod.geo.geometry import image_box, pixels_inside

        parts = []
        for stem, area in areas.items():
            left, top, width, height = self._windows[stem].flatten()
            own = image_box((height, width)) if area is None else area
            parts.append(shapely.affinity.translate(own, left, top))
        windows = predict_windows(backend, self._image, plan, shapely.union_all(parts), scratch)
        paths = [scratch / "map", scratch / "classes"] if backend.classes else [scratch / "map"]
        with closing(windows), ExitStack() as stack:
            shape = self._image.shape
            drafts = [stack.enter_context(RasterDraft(path, shape, None, "")) for path in paths]
            for window, probability in windows:
                values = to_8_bit(probability, MAX_VALUE, NODATA)
                bands = values.reshape(-1, window.height, window.width)
                for draft, band in zip(drafts, bands, strict=True):
                    draft.write(window, band)
        for draft in drafts:
            draft.verify()

        def cut_out(job: Job) -> Iterator[tuple[Window, NDArray[np.uint8]]]:
            left, top = self._windows[job.input.stem].flatten()[:2]
            with ExitStack() as stack:
                files = [stack.enter_context(open_quietly(path)) for path in paths]
                for window in iter_windows(job.image.shape, *window_shape(job.image.raster)):
                    place = shift_window(window, left, top)
                    values = np.stack([file.read(1, window=place) for file in files])
                    valid = job.image.read(window).valid
                    if job.area is not None:
                        valid = valid & pixels_inside(job.area, window)
                    yield window, np.where(valid, values, np.uint8(NODATA))

        return cut_out


@contextmanager
def open_image_mosaic(
    group: Group, stems: Sequence[str], bands: Sequence[int] | None
) -> Iterator[ImageMosaic]:
    """Open the images of one batch, with those around it that still exist, as one image."""
    window = group.extent if _is_small(group) else group.around(stems, _MARGIN)
    band_format = _band_format(group, stems[0])
    files = {
        stem: path
        for stem in group.stems_in(window)
        if (path := group.entries[stem].local_image) and _band_format(group, stem) == band_format
    }
    with open_image(files[stems[0]], bands) as first:
        indexes = first.indexes
    with group.open(files, window) as mosaic, open_image(mosaic.path, indexes) as image:
        image.name = f"{group.entries[stems[0]].source} and its neighbours"
        yield ImageMosaic(group, image, {stem: mosaic.windows[files[stem]] for stem in files})
