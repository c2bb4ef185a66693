"""Picks the images worth a look, and draws each method's errors on them."""

import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.imaging.masks import Mask
from mmrsod.imaging.released_maps import SaliencyMap
from mmrsod.scoring.folders import Evaluation, valid_in_all
from mmrsod.scoring.protocols import PROTOCOLS
from mmrsod.scoring.report.dataset import Images
from mmrsod.scoring.score import align
from mmrsod.visualization.error_map import draw_error_map

ROWS = 12
_TILE_PIXELS = 400


class Tile(NamedTuple):
    caption: str
    kind: str
    content: bytes


class ScoredMap(NamedTuple):
    levels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    valid: NDArray[np.bool_] | None


def s_measures(evaluation: Evaluation) -> NDArray:
    return np.array([columns["S"] for columns in evaluation.columns.values()])


def worst(evaluation: Evaluation) -> list[int]:
    """The images with the lowest S, averaged over the methods."""
    return np.argsort(s_measures(evaluation).mean(axis=0), kind="stable")[:ROWS].tolist()


def most_disputed(evaluation: Evaluation) -> list[int]:
    """The images with the widest gap in S between the best method and the worst."""
    gaps = np.ptp(s_measures(evaluation), axis=0)
    return [int(index) for index in np.argsort(-gaps, kind="stable")[:ROWS] if gaps[index] > 0]


def as_scored(
    evaluation: Evaluation, mask: Mask, maps: dict[str, SaliencyMap]
) -> dict[str, ScoredMap]:
    """Each method's map, resized and stretched: that can turn faint noise into a false object."""
    in_all, scored = valid_in_all(mask, maps.values()), {}
    for method, found in maps.items():
        saliency, truth, valid = align(found.levels, mask.foreground, in_all, *evaluation.setting)
        seen = saliency[valid]
        values = PROTOCOLS[evaluation.protocol].scale(int(seen.min()), int(seen.max()))
        scored[method] = ScoredMap(np.rint(values * 255).astype(np.uint8)[saliency], truth, valid)
    return scored


def draw_row(evaluation: Evaluation, index: int, images: Images) -> list[Tile]:
    stem = list(evaluation.masks)[index]
    loaded, maps = evaluation.load(stem)
    mask = loaded.foreground
    zoom = min(1, _TILE_PIXELS / max(mask.shape))
    size = max(1, round(mask.shape[1] * zoom)), max(1, round(mask.shape[0] * zoom))

    def tile(caption: str, pixels: NDArray[np.uint8], kind: str = "png") -> Tile:
        content = io.BytesIO()
        Image.fromarray(pixels).resize(size, Image.Resampling.BOX).save(content, kind)
        return Tile(caption, kind, content.getvalue())

    tiles = [tile("Image", read_image(*images[stem]), "jpeg")] if images else []
    tiles.append(tile(f"Mask, {evaluation.shares[index]:.2%} foreground", mask * np.uint8(255)))
    for method, scored in as_scored(evaluation, loaded, maps).items():
        errors = draw_error_map(*scored)
        tiles.append(tile(f"{method}, S {evaluation.columns[method]['S'][index]:.3f}", errors))
    return tiles
