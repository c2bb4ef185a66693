"""Scores folders of maps against a folder of masks."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError
from mmrsod.imaging.parallel import map_in_threads
from mmrsod.imaging.read import read_mask
from mmrsod.imaging.released_maps import read_map
from mmrsod.scoring.score import ImageScore, check_settings, per_image, score_map


@dataclass(frozen=True)
class Evaluation:
    """Several methods' scores on the same images. Every list is in the order of `masks`."""

    protocol: str
    size: int | None
    masks: dict[str, Path]
    maps: dict[str, dict[str, Path]]
    shares: list[float]
    scores: dict[str, list[ImageScore]]
    resized: dict[str, int]

    @property
    def setting(self) -> str:
        """The words by which every output says how it was scored."""
        at = f" at {self.size} x {self.size}" if self.size else ""
        return f"{self.protocol} protocol{at}"

    @cached_property
    def columns(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """Method -> metric -> one value per image."""
        return {method: per_image(scores) for method, scores in self.scores.items()}

    @cached_property
    def figures(self) -> dict[str, dict[str, float]]:
        return {
            method: {metric: float(column.mean()) for metric, column in columns.items()}
            for method, columns in self.columns.items()
        }

    @property
    def metrics(self) -> list[str]:
        return list(next(iter(self.columns.values())))


def evaluate(
    masks: dict[str, Path],
    maps: dict[str, dict[str, Path]],
    protocol: str = "matlab",
    size: int | None = None,
    extras: Collection[str] = (),
) -> Evaluation:
    """Score `maps[method][stem]` against `masks[stem]`, decoding each file once."""
    check_settings(protocol, size, extras)

    def score_stem(stem: str) -> tuple[float, dict[str, ImageScore], set[str]]:
        mask = read_mask(masks[stem])
        scores, resized = {}, set()
        for method, paths in maps.items():
            saliency = read_map(paths[stem])
            if size is None and saliency.shape != mask.shape:
                resized.add(method)
            try:
                scores[method] = score_map(saliency, mask, protocol, size, extras)
            except UserError as error:
                raise UserError(f"{paths[stem]}: {error}") from error
        return int(np.count_nonzero(mask)) / mask.size, scores, resized

    rows = map_in_threads(score_stem, list(masks), "Scoring")
    return Evaluation(
        protocol,
        size,
        masks,
        maps,
        shares=[share for share, _, _ in rows],
        scores={method: [scores[method] for _, scores, _ in rows] for method in maps},
        resized={method: sum(method in resized for _, _, resized in rows) for method in maps},
    )
