"""The Python interface to a trained model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.errors import UserError
from mmrsod.imaging import MAX_PIXELS, read_image
from mmrsod.imaging.arrays import as_rgb
from mmrsod.inference.files import Outcome, predict_files
from mmrsod.inference.runtimes.choice import open_network
from mmrsod.inference.scenes.kinds import Kind, is_taken_whole, kind_of
from mmrsod.inference.scenes.raster import open_raster
from mmrsod.inference.scenes.scene import ArrayScene
from mmrsod.inference.scenes.tiles import predict_array
from mmrsod.inference.settings import Products, Running, Tiling
from mmrsod.shipped import SHIPPED


class Predictor:
    """Finds the salient objects in pictures and scenes.

    Args:
        model: `shipped`, a file from `mmrsod export`, or a config.
        checkpoint: Weights for that config, or in place of the model file's own.
        device: Such as `cpu` or `cuda:1`; by default the best one present.
        tta: Average the four flips.
        batch_size: By default 2 on a CPU and 16 elsewhere.
        amp: Mixed precision: float16 on a GPU, bfloat16 on a CPU.
        compile: Use `torch.compile`, which takes minutes to start.
        tile: The side, in a scene's pixels, that the model sees at once. Given, it tiles
            pictures too.
        resolution: Sets the tile instead, as metres on the ground per pixel of the model's input.
        overlap: The least share of a tile that its neighbour also covers.
        bands: A file's red, green and blue bands, or one band, counted from 1.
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
        running = Running(device, tta, batch_size, amp, compile)
        self._network = open_network(model, checkpoint, running)

    def __call__(self, picture: str | Path | NDArray | Image.Image) -> NDArray[np.float32]:
        """Return H x W probabilities, with NaN where a scene has no data.

        An array is H x W or H x W x C, in RGB order: uint8, uint16, or floats from 0 to 1.
        """
        if isinstance(picture, str | Path):
            path = Path(picture).expanduser()
            if kind_of(path, self._tiling) in (Kind.RASTER, Kind.GEOREFERENCED):
                return self._predict_raster(path)
            pixels = read_image(path)
        else:
            pixels = as_rgb(picture)
        if is_taken_whole(*pixels.shape[:2], tiling=self._tiling):
            return self._network([pixels])[0]
        return predict_array(self._network, ArrayScene(pixels, "The picture"), self._tiling)

    def _predict_raster(self, path: Path) -> NDArray[np.float32]:
        with open_raster(path, self._tiling.bands) as scene:
            if scene.height * scene.width > MAX_PIXELS:
                raise UserError(
                    f"{path} is past the {MAX_PIXELS:,} pixels that are returned as an array. "
                    "Use Predictor.write."
                )
            return predict_array(self._network, scene, self._tiling)

    def write(
        self,
        inputs: str | Path | Sequence[str | Path],
        out: str | Path,
        *,
        mask: bool = False,
        overlay: bool = False,
        polygons: str | None = None,
        threshold: float = Products.threshold,
        min_area: float = Products.min_area,
        skip_existing: bool = False,
    ) -> list[Path]:
        """Do what `mmrsod predict` does, and return each input's map.

        `polygons` is `geojson` or `gpkg`. If any input fails, the rest are done before the error.
        """
        outcome: Outcome = predict_files(
            lambda: self._network,
            [inputs] if isinstance(inputs, str | Path) else list(inputs),
            Path(out).expanduser(),
            self._tiling,
            Products(mask, overlay, polygons, threshold, min_area),
            skip_existing,
        )
        if outcome.failures:
            raise UserError("\n".join(outcome.failures.values()))
        return list(outcome.maps.values())
