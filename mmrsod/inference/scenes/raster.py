"""A file that GDAL reads, as 8-bit RGB with a record of which pixels hold data."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from mmrsod.errors import UserError
from mmrsod.inference.scenes.bands import choose_bands
from mmrsod.inference.scenes.gdal import open_dataset, reason_of
from mmrsod.inference.scenes.ground import Ground
from mmrsod.inference.scenes.scene import Piece, pieces

_PIECE_PIXELS, _PIECE_ROWS = 2**20, 256
_SAMPLE_PIXELS = 2**20
# Narrower, such as the usual 2 and 98, could turn the noise of open sea into objects.
_STRETCH_PERCENTILES = (0.1, 99.9)


@contextmanager
def open_raster(path: Path, bands: Sequence[int] | None) -> Iterator["RasterScene"]:
    try:
        with open_dataset(path) as dataset:
            yield RasterScene(dataset, choose_bands(dataset, bands, path), str(path))
    except (RasterioError, CPLE_BaseError) as error:
        raise UserError(f"{path} cannot be predicted ({reason_of(error)}).") from error


def window_of(piece: Piece) -> Window:
    return Window(piece.left, piece.top, piece.width, piece.height)


class RasterScene:
    def __init__(self, dataset: DatasetReader, bands: list[int], name: str) -> None:
        self.dataset, self.bands, self.name = dataset, bands, name
        self.height, self.width = dataset.shape
        # Whole blocks, so that each is decoded once, however wide the file's strips are.
        rows, columns = dataset.block_shapes[bands[0] - 1]
        width = max(_PIECE_PIXELS // max(rows, _PIECE_ROWS) // columns, 1) * columns
        self.piece_shape = max(min(_PIECE_PIXELS // width, _PIECE_ROWS) // rows, 1) * rows, width

        meanings = dict(zip(dataset.indexes, dataset.colorinterp, strict=True))
        self._alphas = [i for i in meanings if meanings[i] is ColorInterp.alpha and i not in bands]
        flags = dataset.mask_flag_enums[bands[0] - 1]
        self._has_mask = not {MaskFlags.all_valid, MaskFlags.alpha} & set(flags) and (
            flags != [MaskFlags.nodata]
        )
        self._palette = None
        if len(bands) == 1 and meanings[bands[0]] is ColorInterp.palette:
            self._palette = np.zeros((65536, 4), np.uint8)
            for index, colour in dataset.colormap(bands[0]).items():
                self._palette[index] = colour
        is_8_bit = {dataset.dtypes[band - 1] for band in bands} == {"uint8"}
        bits = dataset.tags(bands[0], "IMAGE_STRUCTURE").get("NBITS", "8")
        self._is_deep = self._palette is None and not (is_8_bit and bits == "8")

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.dataset, self.name)

    def pixel_metres(self) -> tuple[float, float]:
        return self.ground.pixel_metres()

    def read(self, piece: Piece) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        values, valid = self._read_values(piece)
        if self._is_deep:
            low, high = self._stretch
            scaled = values.astype(np.result_type(values, np.float32), copy=False)
            scaled[:, ~valid] = low
            scaled.clip(low, high, out=scaled)
            scaled -= low
            scaled *= 255 / (high - low)
            values = scaled.round(out=scaled).astype(np.uint8)
        pixels: NDArray = cv2.merge(list(values) * (3 // len(values)))  # faster than numpy
        return pixels, valid

    def _read_values(self, piece: Piece) -> tuple[NDArray, NDArray[np.bool_]]:
        window = window_of(piece)
        layers = [self.dataset.read(band, window=window) for band in self.bands]
        missing = [
            layer == nodata if nodata is not None else np.zeros(layer.shape, bool)
            for layer, band in zip(layers, self.bands, strict=True)
            for nodata in [self.dataset.nodatavals[band - 1]]
        ]
        # In 8 bits, real pixels often have one band at 0 or 255. In deeper data that is a gap.
        valid = ~(np.logical_or if self._is_deep else np.logical_and).reduce(missing)
        values = np.stack(layers)
        if values.dtype.kind == "f":
            valid &= np.isfinite(values).all(0)
        for band in self._alphas:
            valid &= self.dataset.read(band, window=window) > 0
        if self._has_mask:
            valid &= self.dataset.read_masks(self.bands[0], window=window) > 0
        if self._palette is not None:
            colours = self._palette[values[0]].transpose(2, 0, 1)
            return colours[:3], valid & (colours[3] > 0)
        return values, valid

    def _pieces(self) -> Iterator[Piece]:
        return pieces(Piece(0, 0, self.height, self.width), *self.piece_shape)

    @cached_property
    def _stretch(self) -> tuple[float, float]:
        """One range for the whole scene and all its bands, which keeps their balance."""
        step = math.ceil(math.sqrt(self.height * self.width / _SAMPLE_PIXELS))
        samples = []
        for piece in self._pieces():
            values, valid = self._read_values(piece)
            grid = np.s_[..., -piece.top % step :: step, -piece.left % step :: step]
            sample = values[grid][:, valid[grid]]
            if not sample.size and valid[grid].size:  # a sliver of data can miss the grid
                sample = values[:, valid][:, :1].copy()
            samples.append(sample)
        pooled = np.concatenate(samples, axis=1).astype(np.float64)
        if not pooled.size:
            return 0.0, 1.0
        low, high = np.percentile(pooled, _STRETCH_PERCENTILES)
        if low == high:  # a flat scene, perhaps with a few small objects
            low, high = pooled.min(), pooled.max()
        return float(low), float(high if high > low else low + max(abs(low), 1))

    def preview(self, step: int) -> NDArray[np.uint8]:
        """Every `step`th pixel, black where there is no data."""
        picture = np.zeros((-(-self.height // step), -(-self.width // step), 3), np.uint8)
        for piece in self._pieces():
            pixels, valid = self.read(piece)
            paste_sample(picture, pixels * valid[:, :, None], piece, step)
        return picture


def paste_sample(preview: NDArray, values: NDArray, piece: Piece, step: int) -> None:
    """Put those of a piece's pixels that lie on a grid of `step` in their place."""
    sample = values[-piece.top % step :: step, -piece.left % step :: step]
    place = Piece(-(-piece.top // step), -(-piece.left // step), *sample.shape[:2])
    preview[place.slices] = sample
