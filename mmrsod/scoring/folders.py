"""Scores folders of maps against a folder of masks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.masks import Mask, UseOf255, check_use_of_255
from mmrsod.imaging.released_maps import SaliencyMap
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.score import (
    ImageScore,
    NothingToScoreError,
    Tally,
    check_settings,
    per_image,
    score_tallies,
    tally_map,
)
from mmrsod.scoring.truths import Truth, load_with_maps
from mmrsod.utils.errors import UserError
from mmrsod.utils.processes import iterate_in_workers

_BATCH = 32  # images whose tallies are turned into scores at once


@dataclass(frozen=True)
class Evaluation:
    """Several methods' scores on the same images. Every list is in the order of `masks`."""

    protocol: str
    size: int | None
    masks: Mapping[str, Truth]
    maps: dict[str, dict[str, Path]]
    shares: list[float]
    scores: dict[str, list[ImageScore]]
    resized: dict[str, int]
    with_nodata: int = 0  # how many images have pixels that were not scored
    left_out: Sequence[str] = ()  # the stems that have no others
    dataset: str = ""
    chosen: Sequence[str] = ()  # the metrics to show, if not all

    @property
    def setting(self) -> Setting:
        return Setting(self.protocol, self.size)

    def load(self, stem: str) -> tuple[Mask, dict[str, SaliencyMap]]:
        """Read one image's mask and maps again, on the grid on which they were scored."""
        paths = {method: own[stem] for method, own in self.maps.items()}
        ids, maps = load_with_maps(self.masks[stem], paths)
        return ids.to_mask(), maps

    @cached_property
    def columns(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """Method -> metric -> one value per image."""
        return {method: per_image(scores) for method, scores in self.scores.items()}

    @cached_property
    def metrics(self) -> dict[str, dict[str, float]]:
        return {
            method: {metric: float(column.mean()) for metric, column in columns.items()}
            for method, columns in self.columns.items()
        }

    @property
    def metric_names(self) -> list[str]:
        return list(self.chosen) or list(next(iter(self.columns.values())))


class _Row(NamedTuple):
    share: float
    resized: set[str]
    has_nodata: bool
    use_of_255: UseOf255


def score_folders(
    masks: Mapping[str, Truth],
    maps: dict[str, dict[str, Path]],
    protocol: str = "matlab",
    size: int | None = None,
    extras: Collection[str] = (),
) -> Evaluation:
    """Score `maps[method][stem]` against `masks[stem]`, decoding each file once."""
    check_settings(protocol, size, extras)

    def tally_stem(stem: str) -> tuple[_Row, dict[str, Tally]] | None:
        paths = {method: own[stem] for method, own in maps.items()}
        ids, found = load_with_maps(masks[stem], paths)
        mask = ids.to_mask()
        valid = valid_in_all(mask, found.values())  # so that all are scored on the same pixels
        tallies, resized = {}, set()
        for method, saliency in found.items():
            if size is None and saliency.levels.shape != valid.shape:
                resized.add(method)
            try:
                tallies[method] = tally_map(
                    saliency.levels, mask.foreground, protocol, size, extras, valid
                )
            except NothingToScoreError:
                return None
            except UserError as error:
                raise UserError(f"{maps[method][stem]}: {error}", *error.options) from error
        area = int(np.count_nonzero(valid))
        has_nodata = area < valid.size
        foreground = mask.foreground & valid if has_nodata else mask.foreground
        share = int(np.count_nonzero(foreground)) / area
        return _Row(share, resized, has_nodata, ids.use_of_255), tallies

    rows: dict[str, _Row] = {}
    scores: dict[str, list[ImageScore]] = {method: [] for method in maps}
    with closing(iterate_in_workers(tally_stem, list(masks), "Scoring")) as results:
        tallied = ((stem, *result) for stem, result in zip(masks, results, strict=True) if result)
        while batch := list(islice(tallied, _BATCH)):
            rows |= {stem: row for stem, row, _ in batch}
            for method, own in scores.items():
                own += score_tallies([tallies[method] for _, _, tallies in batch], protocol)
    if not rows:
        raise UserError("No pixel holds data in both a mask and its maps. Check their nodata.")
    check_use_of_255({stem: row.use_of_255 for stem, row in rows.items()})
    shares = {row.share for row in rows.values()}
    if shares in ({0}, {1}) and any(row.has_nodata for row in rows.values()):
        raise UserError(
            f"Outside their nodata, the masks hold no {'background' if 1 in shares else 'object'} "
            "at all. Check which value is declared as nodata."
        )
    return Evaluation(
        protocol,
        size,
        {stem: masks[stem] for stem in rows},
        maps,
        shares=[row.share for row in rows.values()],
        scores=scores,
        resized={method: sum(method in row.resized for row in rows.values()) for method in maps},
        with_nodata=sum(row.has_nodata for row in rows.values()),
        left_out=[stem for stem in masks if stem not in rows],
    )


def valid_in_all(mask: Mask, maps: Iterable[SaliencyMap]) -> NDArray[np.bool_]:
    """At the mask's size."""
    valid, size = mask.valid, (mask.valid.shape[1], mask.valid.shape[0])
    for saliency in maps:
        if not saliency.valid.all():
            has_data = Image.fromarray(saliency.valid * np.uint8(255))
            valid = valid & (np.asarray(has_data.resize(size, Image.Resampling.BILINEAR)) == 255)
    return valid
