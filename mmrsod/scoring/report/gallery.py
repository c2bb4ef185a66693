"""Chooses and draws the web page's images: the worst, overall and by method, and the disputed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.scoring.folders import Evaluation, map_paths, valid_in_all
from mmrsod.scoring.ground_truth import load_mask_and_maps
from mmrsod.scoring.protocols import PROTOCOLS
from mmrsod.scoring.score import resize_for_scoring
from mmrsod.utils.threads import map_in_threads
from mmrsod.visualization.drawing import draw_error_map
from mmrsod.visualization.html import img_tag

_GALLERY_ROWS = 12
_WORST_PER_METHOD = 6
_TILE_PIXELS = 640  # two fill a laptop's screen

ScoredMap = tuple[
    NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_] | None
]  # map, mask, valid


class Tile(NamedTuple):
    """An image, its mask, or a method's errors on it."""

    name: str
    detail: str
    image: Markup  # the `<img>` element
    is_map: bool = False


class Gallery:
    """A dataset's images for the web page. An image is known by its index in the stems.

    Attributes:
        worst: The images with the lowest S, averaged over the methods.
        disputed: The images with the widest gap in S between the methods.
        worst_by_method: Each method's images with the lowest S.
        rows: The tiles of all those images. Each row ends with one tile per method.
    """

    def __init__(self, evaluation: Evaluation, bands: Sequence[int] | None) -> None:
        scores = s_measures(evaluation, evaluation.scores)
        gaps = np.ptp(scores, axis=0)
        self.worst = _lowest(scores.mean(axis=0), _GALLERY_ROWS)
        self.disputed = [index for index in _lowest(-gaps, _GALLERY_ROWS) if gaps[index] > 0]
        self.worst_by_method = {
            method: _lowest(values, _WORST_PER_METHOD)
            for method, values in zip(evaluation.scores, scores, strict=True)
        }
        indices = sorted(set(self.worst).union(self.disputed, *self.worst_by_method.values()))
        rows = map_in_threads(
            lambda index: _draw_row(evaluation, index, bands), indices, "Drawing the gallery"
        )
        self.rows = dict(zip(indices, rows, strict=True))


def _lowest(values: NDArray, count: int) -> list[int]:
    return np.argsort(values, kind="stable")[:count].tolist()


def s_measures(evaluation: Evaluation, methods: Iterable[str]) -> NDArray:
    """Return the S-measures as an array of methods x images."""
    return np.array([evaluation.per_image[method]["S"] for method in methods])


def load_as_scored(
    evaluation: Evaluation, stem: str
) -> tuple[NDArray[np.uint8], dict[str, ScoredMap]]:
    """Load an image's mask as 0 and 255, and each method's map as it was scored.

    That is resized and min-max scaled, which can turn faint noise into a false object.
    """
    dataset, setting = evaluation.dataset, evaluation.setting
    mask_ids, maps = load_mask_and_maps(dataset.ground_truth[stem], map_paths(dataset, stem))
    mask = mask_ids.to_mask()
    shared_valid = valid_in_all(mask, maps.values())
    scored = {}
    for method, loaded in maps.items():
        saliency, foreground, valid = resize_for_scoring(
            loaded.values, mask.foreground, shared_valid, *setting
        )
        low, high = int(saliency[valid].min()), int(saliency[valid].max())
        lookup = np.rint(PROTOCOLS[setting.protocol].scale(low, high) * 255).astype(np.uint8)
        scored[method] = lookup[saliency], foreground, valid
    return mask.foreground * np.uint8(255), scored


def _draw_row(evaluation: Evaluation, index: int, bands: Sequence[int] | None) -> list[Tile]:
    """Draw an image, its mask and each method's errors."""
    stem = evaluation.stems[index]
    mask, maps = load_as_scored(evaluation, stem)
    height, width = mask.shape
    zoom = min(1, _TILE_PIXELS / max(height, width))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))

    def tag(name: str, pixels: NDArray, format: str = "png") -> Markup:
        image = Image.fromarray(pixels).resize(size, Image.Resampling.BOX)
        return img_tag(image, f"{stem}: {name}", format)

    tiles = []
    if images := evaluation.dataset.images:
        tiles.append(Tile("Image", "", tag("Image", read_image(images[stem], bands), "jpeg")))
    share = evaluation.foreground_shares[index]
    tiles.append(Tile("Mask", f"{share:.2%} foreground", tag("Mask", mask)))
    for method, scored in maps.items():
        detail = f"S {evaluation.per_image[method]['S'][index]:.3f}"
        tiles.append(Tile(method, detail, tag(method, draw_error_map(*scored)), is_map=True))
    return tiles
