"""Stronger augmentation than the papers', at a millisecond or two an image."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray
from PIL import Image

from mmrsod.datasets.transforms.loading import Results
from mmrsod.datasets.transforms.soft_labels import resample_labels
from mmrsod.utils.errors import check_choice


def _log_uniform(low: float, high: float, size: int | None = None) -> NDArray:
    return np.exp(np.random.uniform(np.log(low), np.log(high), size))


def _resize_then_warp(array: NDArray, zoomed: NDArray, matrix: NDArray, size: NDArray) -> NDArray:
    # Pillow shrinks with antialiasing; a warp would not.
    resized = Image.fromarray(array).resize(tuple(zoomed), Image.Resampling.BILINEAR)
    return cv2.warpAffine(np.asarray(resized), matrix, size.tolist(), borderMode=cv2.BORDER_REFLECT)


def _warp_once(array: NDArray, zoomed: NDArray, matrix: NDArray, size: NDArray) -> NDArray:
    """Only a whole factor is averaged away first, which leaves the warp under 1.5 to shrink."""
    shrink = array.shape[1::-1] / zoomed
    times = np.maximum(shrink.round(), 1)
    if times.max() > 1:
        across, down = 1 / times
        array = cv2.resize(array, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    linear = matrix[:, :2] * times / shrink
    # OpenCV counts from pixels' centres, and a resizing keeps their corners.
    offset = matrix[:, 2] + (linear - matrix[:, :2]).sum(axis=1) / 2
    whole = np.column_stack([linear, offset])
    return cv2.warpAffine(array, whole, size.tolist(), borderMode=cv2.BORDER_REFLECT)


_WARPS = dict(pillow=_resize_then_warp, cv2=_warp_once)


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """`SoftResize` to `scale`, but zoomed, shifted and turned, with the image mirrored beyond it.

    Zooming in cuts objects at the frame and sometimes leaves none, as a scene's tiles do.

    Args:
        scale: The result's width and height.
        prob: How often the view is other than the whole image.
        zoom: The range of magnification.
        stretch: The most by which the two axes' magnifications differ.
        turn_prob: How often such a view is also turned, by any angle.
        backend: `pillow` shrinks exactly as the test pipeline does. `cv2` is three times as fast,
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
        self.backend = backend
        self.scale, self.prob, self.zoom = scale, prob, zoom
        self.stretch, self.turn_prob = stretch, turn_prob

    def transform(self, results: Results) -> Results:
        size = zoomed = np.array(self.scale)
        angle = 0.0
        if np.random.rand() < self.prob:
            stretch = _log_uniform(1 / self.stretch, self.stretch) ** np.array([0.5, -0.5])
            zoomed = (size * _log_uniform(*self.zoom) * stretch).round().astype(int)
            angle = np.random.uniform(-45, 45) * (np.random.rand() < self.turn_prob)
        matrix: NDArray = cv2.getRotationMatrix2D(((zoomed - 1) / 2).tolist(), angle, 1)
        matrix[:, 2] += (np.random.rand(2) * (size - zoomed)).round()  # whole pixels do not blur

        def view(array: NDArray) -> NDArray:
            return _WARPS[self.backend](array, zoomed, matrix, size)

        image = results["img"]  # Pillow resizes colour only in 8 bits
        levels = image if image.dtype == np.uint8 else image.round().clip(0, 255).astype(np.uint8)
        results["img"] = view(levels).astype(image.dtype, copy=False)
        results["img_shape"] = results["img"].shape[:2]
        for key in results.get("seg_fields", ()):
            results[key] = resample_labels(
                results[key], lambda labels: view(labels * np.uint8(255)) / np.float32(255)
            )
        return results


@TRANSFORMS.register_module()
class RandomColours(BaseTransform):
    """Changes brightness, contrast, saturation and colour cast, each by a factor up to `most`.

    With `grey_prob` the image loses its colour, as in a scene of one band.
    """

    def __init__(self, prob: float = 0.6, most: float = 1.3, grey_prob: float = 0.04) -> None:
        self.prob, self.most, self.grey_prob = prob, most, grey_prob

    def transform(self, results: Results) -> Results:
        if (draw := np.random.rand()) >= self.prob:
            return results
        brightness, contrast, saturation = _log_uniform(1 / self.most, self.most, 3)
        cast = _log_uniform(1 / self.most, self.most, 3) ** 0.25
        if draw < self.grey_prob:
            saturation, cast = 0, np.ones(3)
        mix = saturation * np.eye(3) + (1 - saturation) / 3
        offset = np.full((3, 1), (1 - contrast) * results["img"][::8, ::8].mean())
        matrix = np.hstack([contrast * mix, offset]) * brightness * cast[:, None]
        results["img"] = cv2.transform(results["img"], matrix)
        return results


@TRANSFORMS.register_module()
class RandomBlurGamma(BaseTransform):
    """Blurs an 8-bit image, and bends its brightness, each with `prob`: as other sensors would."""

    def __init__(
        self, prob: float = 0.25, most_sigma: float = 1.2, most_gamma: float = 1.6
    ) -> None:
        self.prob, self.most_sigma, self.most_gamma = prob, most_sigma, most_gamma

    def transform(self, results: Results) -> Results:
        if np.random.rand() < self.prob:
            sigma = np.random.uniform(self.most_sigma / 4, self.most_sigma)
            results["img"] = cv2.GaussianBlur(results["img"], (0, 0), sigma)
        if np.random.rand() < self.prob:
            gamma = _log_uniform(1 / self.most_gamma, self.most_gamma)
            levels = (255 * np.linspace(0, 1, 256) ** gamma).round().astype(np.uint8)
            results["img"] = cv2.LUT(results["img"], levels)
        return results


@TRANSFORMS.register_module()
class RandomFadeObjects(BaseTransform):
    """Darkens the objects and blends them with their ground's colour, keeping at least `least`.

    A few labelled images seldom hold a faint object, and a model trained on them misses those.
    """

    def __init__(self, prob: float = 0.3, least: float = 0.25) -> None:
        self.prob, self.least = prob, least

    def transform(self, results: Results) -> Results:
        image, labels = results["img"], results["gt_seg_map"]
        if np.random.rand() >= self.prob or not ((labels == 1).any() and (labels == 0).any()):
            return results
        ground = np.median(image[labels == 0][::7], axis=0) * np.random.uniform(0.7, 1.1)
        kept = np.random.uniform(self.least, 1)
        faded = kept * np.random.uniform(0.7, 1) * image + (1 - kept) * ground
        share = cv2.GaussianBlur((labels == 1).astype(np.float32), (3, 3), 0.7)[:, :, None]
        results["img"] = (image + share * (faded - image)).round().clip(0, 255).astype(image.dtype)
        return results
