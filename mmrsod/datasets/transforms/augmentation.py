"""Augmentations that mmseg lacks.

`RandomFlipTurn` and `RandomBorderCrop` are those of the RDNet and DCPNet papers. The others are
stronger, and are used to train the shipped model and to fine-tune.
"""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray
from PIL import Image

from mmrsod.datasets.transforms.loading import Results
from mmrsod.datasets.transforms.soft_labels import resample_labels
from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.utils.errors import UserError, check_choice


def _apply_to_image_and_masks(results: Results, function: Callable[[NDArray], NDArray]) -> Results:
    for key in ("img", *results.get("seg_fields", ())):
        results[key] = np.ascontiguousarray(function(results[key]))
    results["img_shape"] = results["img"].shape[:2]
    return results


def _log_uniform(low: float, high: float, size: int | None = None) -> NDArray:
    return np.exp(np.random.uniform(np.log(low), np.log(high), size))


@TRANSFORMS.register_module()
class RandomFlipTurn(BaseTransform):
    """Apply one of the eight flips and quarter turns, each with the same probability."""

    def transform(self, results: Results) -> Results:
        turns, flip = divmod(np.random.randint(8), 2)

        def flip_and_turn(array: NDArray) -> NDArray:
            return np.rot90(array[:, ::-1] if flip else array, turns)

        return _apply_to_image_and_masks(results, flip_and_turn)


@TRANSFORMS.register_module()
class RandomBorderCrop(BaseTransform):
    """Remove a random number of rows and columns from the edges, but never more than half.

    Args:
        border: The maximum number of rows to remove, and likewise of columns.
    """

    def __init__(self, border: int = 30) -> None:
        self.border = border

    def transform(self, results: Results) -> Results:
        slices = []
        for side in results["img"].shape[:2]:
            removed = np.random.randint(min(self.border, side // 2) + 1)
            start = np.random.randint(removed + 1)
            slices.append(slice(start, start + side - removed))
        return _apply_to_image_and_masks(results, lambda array: array[tuple(slices)])


def _warp_pillow(array: NDArray, zoomed_size: NDArray, matrix: NDArray, size: NDArray) -> NDArray:
    """Resize to `zoomed_size` with Pillow's antialiasing, then warp by `matrix` to `size`."""
    resized = Image.fromarray(array).resize(tuple(zoomed_size), Image.Resampling.BILINEAR)
    return cv2.warpAffine(np.asarray(resized), matrix, size.tolist(), borderMode=cv2.BORDER_REFLECT)


def _warp_cv2(array: NDArray, zoomed_size: NDArray, matrix: NDArray, size: NDArray) -> NDArray:
    """Approximate `_warp_pillow` by folding most of the resizing into the warp.

    Only an integer factor is averaged away first, so the warp shrinks by less than 1.5.
    """
    shrink = array.shape[1::-1] / zoomed_size
    integer_shrink = np.maximum(shrink.round(), 1)
    if integer_shrink.max() > 1:
        fx, fy = 1 / integer_shrink
        array = cv2.resize(array, None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA)
    linear = matrix[:, :2] * integer_shrink / shrink
    # OpenCV counts from pixel centres, whereas resizing aligns pixel corners.
    offset = matrix[:, 2] + (linear - matrix[:, :2]).sum(axis=1) / 2
    combined = np.column_stack([linear, offset])
    return cv2.warpAffine(array, combined, size.tolist(), borderMode=cv2.BORDER_REFLECT)


_WARPS = dict(pillow=_warp_pillow, cv2=_warp_cv2)


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Resize to `scale` like `SoftResize`, with a random zoom, shift and rotation.

    The image is padded by mirroring. Zooming in cuts objects at the edge and sometimes leaves none,
    as happens in the tiles of a scene.

    Args:
        scale: The width and height of the result.
        prob: The probability of zooming and shifting. Otherwise the image is only resized.
        zoom: The range of the magnification.
        stretch: The maximum ratio between the horizontal and vertical magnifications.
        turn_prob: The probability that a zoomed image is also rotated, by up to 45 degrees.
        backend: `pillow` shrinks exactly as the test pipeline does. `cv2` is three times faster,
            and a little sharper.
    """

    def __init__(
        self,
        scale: tuple[int, int],
        prob: float = 0.7,
        zoom: tuple[float, float] = (0.8, 1.5),
        stretch: float = 1.25,
        turn_prob: float = 0.4,
        backend: str = "pillow",
    ) -> None:
        check_choice("RandomView's backend", backend, _WARPS)
        self.scale = scale
        self.prob = prob
        self.zoom = zoom
        self.stretch = stretch
        self.turn_prob = turn_prob
        self.backend = backend

    def transform(self, results: Results) -> Results:
        size = zoomed_size = np.array(self.scale)
        angle = 0.0
        if np.random.rand() < self.prob:
            stretch = _log_uniform(1 / self.stretch, self.stretch) ** np.array([0.5, -0.5])
            zoomed_size = (size * _log_uniform(*self.zoom) * stretch).round().astype(int)
            angle = np.random.uniform(-45, 45) * (np.random.rand() < self.turn_prob)
        matrix: NDArray = cv2.getRotationMatrix2D(((zoomed_size - 1) / 2).tolist(), angle, 1)
        shift = np.random.rand(2) * (size - zoomed_size)
        matrix[:, 2] += shift.round()  # a shift by whole pixels does not blur

        def warp(array: NDArray) -> NDArray:
            return _WARPS[self.backend](array, zoomed_size, matrix, size)

        def warp_labels(labels: NDArray) -> NDArray:
            return warp(labels * np.uint8(255)) / np.float32(255)

        image = results["img"]
        dtype = image.dtype
        if dtype != np.uint8:  # Pillow resizes colour images only in 8 bits
            image = image.round().clip(0, 255).astype(np.uint8)
        results["img"] = warp(image).astype(dtype, copy=False)
        results["img_shape"] = results["img"].shape[:2]
        for key in results.get("seg_fields", ()):
            results[key] = resample_labels(results[key], warp_labels)
        return results


@TRANSFORMS.register_module()
class RandomMosaicView(BaseTransform):
    """Replace the image with a random window on a mosaic of it and recent images.

    The result resembles a tile of a scene. A model that has seen only whole images takes any patch
    of different terrain for an object. Put this after the transform that fixes the size, which it
    keeps. The labels become soft, as with `RandomView`. A resumed run starts with no recent
    images, so it does not exactly repeat an uninterrupted one.

    Args:
        prob: The probability of replacing the image.
        span: The range of the window's side, as a multiple of the image's side.
        remember: The number of recent images from which the neighbours are drawn.
    """

    def __init__(
        self, prob: float = 0.4, span: tuple[float, float] = (0.9, 1.3), remember: int = 64
    ) -> None:
        self.prob = prob
        self.span = span
        self._images: deque[NDArray] = deque(maxlen=remember)
        self._labels: deque[NDArray] = deque(maxlen=remember)

    def transform(self, results: Results) -> Results:
        image, labels = results["img"], results["gt_seg_map"].astype(np.float32)
        if labels.max() > 1 and ((labels > 1) & (labels != IGNORE_INDEX)).any():
            raise UserError("RandomMosaicView blends labels, so they must lie from 0 to 1.")
        if self._images and self._images[0].shape != image.shape:  # the training size changed
            self._images.clear()
            self._labels.clear()
        self._images.append(image)
        self._labels.append(labels)
        if np.random.rand() >= self.prob:
            return results

        shape = np.array(labels.shape)
        window_shape = (shape * np.random.uniform(*self.span)).round().astype(int)
        start = np.random.randint(shape)
        end = start + window_shape
        grid_shape = np.ceil(end / shape).astype(int)
        grid = np.random.randint(len(self._images), size=tuple(grid_shape))
        centre_cell = (start + window_shape // 2) // shape
        grid[tuple(centre_cell)] = -1  # the current image, which was appended last

        def cut_window(recent: deque[NDArray]) -> NDArray:
            mosaic = np.vstack([np.hstack([recent[index] for index in row]) for row in grid])
            return mosaic[start[0] : end[0], start[1] : end[1]]

        def resize(array: NDArray) -> NDArray:
            return cv2.resize(array, shape[::-1].tolist(), interpolation=cv2.INTER_AREA)

        results["img"] = resize(cut_window(self._images))
        results["gt_seg_map"] = resample_labels(cut_window(self._labels), resize)
        return results


@TRANSFORMS.register_module()
class RandomColours(BaseTransform):
    """Randomly change the brightness, contrast, saturation and colour cast.

    Args:
        prob: The probability of changing the image.
        most: The maximum factor by which each property is multiplied or divided.
        grey_prob: The probability of removing all colour, as in a single-band scene.
    """

    def __init__(self, prob: float = 0.6, most: float = 1.3, grey_prob: float = 0.04) -> None:
        self.prob = prob
        self.most = most
        self.grey_prob = grey_prob

    def transform(self, results: Results) -> Results:
        draw = np.random.rand()
        if draw >= self.prob:
            return results
        brightness, contrast, saturation = _log_uniform(1 / self.most, self.most, 3)
        cast = _log_uniform(1 / self.most, self.most, 3) ** 0.25
        if draw < self.grey_prob:
            saturation, cast = 0, np.ones(3)

        # All four changes are affine, so one 3 x 4 matrix applies them in a single pass.
        mean = results["img"][::8, ::8].mean()
        channel_mix = saturation * np.eye(3) + (1 - saturation) / 3
        offset = np.full((3, 1), (1 - contrast) * mean)
        matrix = np.hstack([contrast * channel_mix, offset]) * brightness * cast[:, None]
        results["img"] = cv2.transform(results["img"], matrix)
        return results


@TRANSFORMS.register_module()
class RandomBlurGamma(BaseTransform):
    """Randomly blur an 8-bit image and change its gamma, to imitate other sensors.

    Args:
        prob: The probability of each of the two changes.
        most_sigma: The maximum standard deviation of the Gaussian blur, in pixels.
        most_gamma: The maximum gamma. The minimum is its reciprocal.
    """

    def __init__(
        self, prob: float = 0.25, most_sigma: float = 1.2, most_gamma: float = 1.6
    ) -> None:
        self.prob = prob
        self.most_sigma = most_sigma
        self.most_gamma = most_gamma

    def transform(self, results: Results) -> Results:
        if np.random.rand() < self.prob:
            sigma = np.random.uniform(self.most_sigma / 4, self.most_sigma)
            results["img"] = cv2.GaussianBlur(results["img"], (0, 0), sigma)
        if np.random.rand() < self.prob:
            gamma = _log_uniform(1 / self.most_gamma, self.most_gamma)
            table = (255 * np.linspace(0, 1, 256) ** gamma).round().astype(np.uint8)
            results["img"] = cv2.LUT(results["img"], table)
        return results


@TRANSFORMS.register_module()
class RandomFadeObjects(BaseTransform):
    """Randomly darken the objects and blend them with the background's colour.

    A few labelled images rarely include faint objects, and a model trained on them misses those.

    Args:
        prob: The probability of fading the objects.
        least: The minimum opacity of the objects.
    """

    def __init__(self, prob: float = 0.3, least: float = 0.25) -> None:
        self.prob = prob
        self.least = least

    def transform(self, results: Results) -> Results:
        if np.random.rand() >= self.prob:
            return results
        image, labels = results["img"], results["gt_seg_map"]
        is_object, is_background = (labels >= 1) & (labels != IGNORE_INDEX), labels == 0
        if not (is_object.any() and is_background.any()):
            return results
        background = np.median(image[is_background][::7], axis=0) * np.random.uniform(0.7, 1.1)
        opacity = np.random.uniform(self.least, 1)
        brightness = np.random.uniform(0.7, 1)
        faded = opacity * brightness * image + (1 - opacity) * background
        weight = cv2.GaussianBlur(is_object.astype(np.float32), (3, 3), 0.7)[:, :, None]
        blended = image + weight * (faded - image)
        results["img"] = blended.round().clip(0, 255).astype(image.dtype)
        return results
