"""Small rasters on disk, and a stand-in network whose right answer is known."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

from mmrsod.backends.base import Backend
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.run import predict_files

UTM = dict(crs="EPSG:32633", transform=Affine(2, 0, 500_000, 0, -2, 5_000_000))


class Redness(Backend):
    """Each pixel's probability is its red value, whatever the tile."""

    identity, batch_size, streams = "redness", 3, 2

    def __init__(self):
        self.tiles = []

    def __call__(self, tiles):
        self.tiles += tiles
        return [tile[:, :, 0] / np.float32(255) for tile in tiles]

    def input_size(self, height, width):
        return 100, 100


def noise(*size):
    return np.random.default_rng(0).integers(1, 256, size, np.uint8)


def ship(side=128):
    """Return a C x H x W image of a sea with one ship, and the ship's mask."""
    y, x = np.mgrid[:side, :side] - side // 2
    mask = (y * 16 / side) ** 2 + (x * 6.4 / side) ** 2 < 1
    image = np.random.default_rng(0).normal((30, 60, 80), 3, (side, side, 3))
    image[mask] = 200, 195, 185
    return image.astype(np.uint8).transpose(2, 0, 1), mask


def save(values, name="scene.tif", place=UTM, edit=None, **options):
    """Write a raster and return its name. `edit` sets attributes of the file, such as `scales`."""
    values = values[None] if values.ndim == 2 else values
    count, height, width = values.shape
    size = dict(count=count, height=height, width=width, dtype=values.dtype)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(name, "w", **size, **place, **options) as file:
            if str(name).endswith(".jp2"):
                file.colorinterp = ColorInterp.red, ColorInterp.green, ColorInterp.blue
            for attribute, value in (edit or {}).items():
                setattr(file, attribute, value)
            file.write(values)
    return name


def predict_all(names, backend=None, outputs=None, skip_existing=False, tile=64, **tiling):
    settings = Tiling(tile, **tiling), OutputOptions(**outputs or {}), skip_existing
    return predict_files(lambda: backend or Redness(), names, Path("out"), *settings)


def predict(name="scene.tif", backend=None, outputs=None, **settings):
    """Return the failure's message, or else the probability with NaN for no data."""
    (outcome,) = predict_all([name], backend, outputs, **settings).values()
    if outcome.error:
        return outcome.error
    with rasterio.open(outcome.map) as file:
        scale = file.scales[0] if file.driver == "GTiff" else 1 / 255
        return (file.read(1, masked=True) * scale).filled(np.nan)


def close_to(values, tolerance=0.002):
    return pytest.approx(values / 255, abs=tolerance, nan_ok=True)
