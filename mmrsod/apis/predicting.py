"""The Python interface to a trained model."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.apis.loading import open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.imaging.images import open_image
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sources import Source
from mmrsod.predict.files import predict_files
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.tiled import predict_in_tiles
from mmrsod.predict.views import is_taken_whole
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import SHIPPED


class Predictor:
    """Finds the salient objects in images and scenes.

    Args:
        model: `shipped`, a file from `mmrsod export`, or a config.
        checkpoint: Weights for that config, or in place of the model file's own.
        device: Such as `cpu` or `cuda:1`; by default the best one present.
        tta: Average the four flips.
        batch_size: By default 2 on a CPU and 16 elsewhere.
        amp: Mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        tile: The side, in a scene's pixels, that the model sees at once. Given, it tiles
            images too.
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
        tile: int | None = None,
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
        if isinstance(source, str | os.PathLike):
            source = Path(source).expanduser()
        with open_image(source, self._tiling.bands) as image:
            height, width = image.shape
            if height * width > MAX_PIXELS:
                raise UserError(
                    f"{image.name} is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels "
                    "that are returned as an array. Give its file to Predictor.write."
                )
            if is_taken_whole(image, self._tiling):
                rgb, valid = image.read()
                probability = self._backend([rgb])[0]
                probability[~valid] = np.nan
            else:
                probability = predict_in_tiles(self._backend, image, self._tiling)
        for note in image.notes:
            print(f"{image.name}: {note}", file=sys.stderr)
        return probability

    def write(
        self,
        inputs: str | Path | Sequence[str | Path],
        out: str | Path,
        *,
        mask: bool = False,
        overlay: bool = False,
        polygons: str | None = None,
        threshold: float = OutputOptions.threshold,
        min_area: float = OutputOptions.min_area,
        skip_existing: bool = False,
    ) -> list[Path]:
        """Do what `mmrsod predict` does, and return each input's map.

        `polygons` is `geojson` or `gpkg`. If any input fails, the rest are done before the error.
        """
        outcomes = predict_files(
            lambda: self._backend,
            [inputs] if isinstance(inputs, str | Path) else list(inputs),
            Path(out).expanduser(),
            self._tiling,
            OutputOptions(mask, overlay, polygons, threshold, min_area),
            skip_existing,
        )
        if errors := [outcome.error for outcome in outcomes.values() if outcome.error]:
            raise UserError("\n".join(errors))
        return [outcome.map for outcome in outcomes.values() if outcome.map]
