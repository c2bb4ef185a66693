"""The Python interface to a trained model."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from mmrsod.apis.arguments import refuse_empty_strings
from mmrsod.apis.loading import open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sources import Source
from mmrsod.predict.areas import Area, area_in
from mmrsod.predict.files import predict_files
from mmrsod.predict.in_memory import find_in_image, predict_array
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.outcomes import Outcome, raise_failures
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import SHIPPED

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


class Predictor:
    """Finds the salient objects in images and scenes.

    The view, the bands, the threshold and the least area are the model's own unless given.

    Args:
        model: `shipped`, a file from `mmrsod export`, or a config.
        checkpoint: Weights for that config, or in place of the model file's own. The settings
            that they were trained with come with them.
        device: Such as `cpu` or `cuda:1`; by default the best one present.
        tta: Average the four flips.
        batch_size: By default 2 on a CPU and 16 elsewhere.
        amp: Mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        tile: The side, in a scene's pixels, that the model sees at once. Given, it tiles
            images too; `whole` tiles nothing.
        resolution: Sets the tile instead, as metres on the ground per pixel of the model's input.
        overlap: The least share of a tile that its neighbour also covers.
        bands: The red, green and blue bands, or one band, counted from 1.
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
    ) -> None:
        self._tiling = Tiling(tile, resolution, overlap, bands)
        runtime_options = RuntimeOptions(device, tta, batch_size, amp, compile)
        self._backend = open_backend(model, checkpoint, runtime_options)

    def __call__(self, source: Source, /) -> NDArray[np.float32]:
        """Return H x W probabilities, with NaN where the image has no data.

        The image is a path, an open rasterio dataset, a Pillow image, or an array of any numeric
        type: H x W, H x W x C in RGB order, or C x H x W, masked or not.
        """
        with self._open(source) as image:
            height, width = image.shape
            if height * width > MAX_PIXELS:
                raise UserError(
                    f"{image.name} is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels "
                    "that are returned as an array. Give its file to Predictor.write."
                )
            return predict_array(self._backend, image, self._tiling)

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
        area: "Area | None" = None,
    ) -> "Objects":
        """Return the objects that `write` would store, for an image of any size.

        `GeoDataFrame.from_features(objects, crs=objects.crs)` takes them. Sizes are in metres
        where the image has a size on the ground, and otherwise in pixels.

        Args:
            source: As for calling the predictor.
            threshold: The probability above which a pixel is an object's.
            min_area: Leave out smaller objects.
            min_hole: Fill holes of a smaller area.
            min_width: Leave out objects that are nowhere this wide.
            simplify: How far an outline may move, to have fewer vertices.
            area: Look only there: a file of outlines, or a shapely geometry in pixels.
        """
        refuse_empty_strings(area=area)
        sizes = min_area, min_hole, min_width, simplify
        options = OutputOptions(False, False, None, threshold, *sizes)
        with self._open(source) as image:
            return find_in_image(self._backend, image, self._tiling, options, area_in(image, area))

    @contextmanager
    def _open(self, source: Source) -> Iterator[ImageReader]:
        refuse_empty_strings(source=source)
        if isinstance(source, str | os.PathLike):
            source = Path(source).expanduser()
        with open_image(source, self._tiling.bands_with(self._backend.defaults)) as image:
            yield image
        for note in image.notes:
            print(f"{image.name}: {note}", file=sys.stderr)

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
        area: str | Path | None = None,
        report: bool = False,
        skip_existing: bool = False,
    ) -> list[Path]:
        """Do what `mmrsod predict` does, and return each input's map.

        `polygons` is `geojson`, `gpkg`, `coco` or `labelme`, and `report` adds `report.html`. See
        `objects` for the rest. If any input fails, the others are done before the error.
        """
        refuse_empty_strings(out=out, area=area)
        sizes = min_area, min_hole, min_width, simplify
        options = OutputOptions(mask, overlay, polygons, threshold, *sizes, report)
        work = _as_paths(inputs), Path(out).expanduser(), self._tiling, options
        return _written(predict_files(lambda: self._backend, *work, skip_existing, area=area))

    def try_tiles(
        self,
        inputs: str | Path | Sequence[str | Path],
        out: str | Path,
        *,
        threshold: float | None = None,
        min_area: float | None = None,
        area: str | Path | None = None,
    ) -> list[Path]:
        """Draw each input at several views, with the count under each, and return the sheets."""
        from mmrsod.predict.trials import draw_sheets

        refuse_empty_strings(out=out, area=area)
        options = OutputOptions(threshold=threshold, min_area=min_area)
        work = _as_paths(inputs), Path(out).expanduser(), self._tiling, options
        return _written(draw_sheets(lambda: self._backend, *work, area=area))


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
        paths.append(Path(item.name if is_dataset else item))
    return paths


def _written(outcomes: dict[Path, Outcome]) -> list[Path]:
    raise_failures(outcomes)
    return [outcome.map for outcome in outcomes.values() if outcome.map]
