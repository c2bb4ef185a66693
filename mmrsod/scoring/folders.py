"""Computes the pixel metrics of several methods' maps on one dataset, in parallel."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.masks import Mask, UseOf255, check_use_of_255
from mmrsod.imaging.released_maps import SaliencyMap
from mmrsod.scoring.ground_truth import EvalDataset, load_mask_and_maps
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.score import (
    EXTRAS,
    METRICS,
    ImageScore,
    NothingToScoreError,
    PixelCounts,
    check_settings,
    count_pixels,
    per_image_metrics,
    score_counts,
)
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.processes import iterate_in_processes
from mmrsod.utils.threads import iterate_in_threads

_BATCH_SIZE = 32  # images whose histograms are turned into scores at once


@dataclass(frozen=True)
class Evaluation:
    """Several methods' scores on the same images. Per-image lists are in the order of `stems`."""

    dataset: EvalDataset
    setting: Setting
    metric_names: Sequence[str]  # those that tables and plots show
    stems: list[str]  # of the scored images; one that is all nodata is left out
    foreground_shares: list[float]  # the fraction of each mask that is foreground
    scores: dict[str, list[ImageScore]]  # by method
    remarks: list[str]  # about resized maps and nodata, to show beside the results

    @cached_property
    def per_image(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """Return one value per image, by method and metric."""
        return {method: per_image_metrics(scores) for method, scores in self.scores.items()}

    @cached_property
    def metrics(self) -> dict[str, dict[str, float]]:
        """Return the whole dataset's results, by method and metric."""
        return {
            method: {metric: float(values.mean()) for metric, values in metrics.items()}
            for method, metrics in self.per_image.items()
        }


class _ImageInfo(NamedTuple):
    """What scoring found out about an image, apart from its scores."""

    foreground_share: float
    resized_methods: set[str]
    has_nodata: bool
    use_of_255: UseOf255


def score_folders(
    dataset: EvalDataset,
    setting: Setting,
    metric_names: Sequence[str] = METRICS,
    use_processes: bool = False,
) -> Evaluation:
    """Score every method's maps of a dataset, decoding each file once.

    The eight `METRICS` are always computed, and any `EXTRAS` among `metric_names`.
    """
    check_settings(*setting)
    extras = [name for name in metric_names if name in EXTRAS]
    stems = list(dataset.ground_truth)
    work = partial(_count_image, dataset, setting, extras)
    if use_processes:  # long chunks save messages, and many chunks even out the workers' load
        results = iterate_in_processes(work, stems, "Scoring", min(len(stems) // 32 + 1, 16))
    else:
        results = iterate_in_threads(work, stems, "Scoring")

    infos: dict[str, _ImageInfo] = {}
    scores: dict[str, list[ImageScore]] = {method: [] for method in dataset.maps}
    with closing(results):
        counted = ((stem, *result) for stem, result in zip(stems, results, strict=True) if result)
        while batch := list(islice(counted, _BATCH_SIZE)):
            infos |= {stem: info for stem, info, _ in batch}
            for method in scores:
                counts = [by_method[method] for _, _, by_method in batch]
                scores[method] += score_counts(counts, setting.protocol)
    _check_masks(infos)
    shares = [info.foreground_share for info in infos.values()]
    remarks = _make_remarks(dataset, infos)
    return Evaluation(dataset, setting, metric_names, list(infos), shares, scores, remarks)


def _count_image(
    dataset: EvalDataset, setting: Setting, extras: Sequence[str], stem: str
) -> tuple[_ImageInfo, dict[str, PixelCounts]] | None:
    """Reduce each method's map of one image to histograms. Return None if it is all nodata."""
    paths = map_paths(dataset, stem)
    mask_ids, maps = load_mask_and_maps(dataset.ground_truth[stem], paths)
    mask = mask_ids.to_mask()
    valid = valid_in_all(mask, maps.values())
    counts, resized_methods = {}, set()
    for method, saliency in maps.items():
        if setting.size is None and saliency.values.shape != valid.shape:
            resized_methods.add(method)
        try:
            counts[method] = count_pixels(saliency.values, mask.foreground, *setting, extras, valid)
        except NothingToScoreError:
            return None
        except UserError as error:
            raise UserError(f"{paths[method]}: {error}", *error.options) from error
    valid_area = int(np.count_nonzero(valid))
    has_nodata = valid_area < valid.size
    foreground = mask.foreground & valid if has_nodata else mask.foreground
    share = int(np.count_nonzero(foreground)) / valid_area
    return _ImageInfo(share, resized_methods, has_nodata, mask_ids.use_of_255), counts


def map_paths(dataset: EvalDataset, stem: str) -> dict[str, Path]:
    """Return each method's map file of one image."""
    return {method: paths[stem] for method, paths in dataset.maps.items()}


def valid_in_all(mask: Mask, maps: Iterable[SaliencyMap]) -> NDArray[np.bool_]:
    """Return where the mask and all the maps hold data, at the mask's size.

    Every method is scored on these same pixels.
    """
    valid = mask.valid
    height, width = valid.shape
    for saliency in maps:
        if not saliency.valid.all():
            has_data = Image.fromarray(saliency.valid * np.uint8(255))
            has_data = has_data.resize((width, height), Image.Resampling.BILINEAR)
            valid = valid & (np.asarray(has_data) == 255)
    return valid


def _check_masks(infos: Mapping[str, _ImageInfo]) -> None:
    """Refuse a dataset whose masks, taken together, cannot have been read as intended."""
    if not infos:
        raise UserError("No pixel holds data in both a mask and its maps. Check their nodata.")
    check_use_of_255({stem: info.use_of_255 for stem, info in infos.items()})
    shares = {info.foreground_share for info in infos.values()}
    if shares in ({0}, {1}) and any(info.has_nodata for info in infos.values()):
        raise UserError(
            f"Outside their nodata, the masks hold no {'background' if 1 in shares else 'object'} "
            "at all. Check which value is declared as nodata."
        )


def _make_remarks(dataset: EvalDataset, infos: Mapping[str, _ImageInfo]) -> list[str]:
    remarks = []
    for method in dataset.maps:
        if count := sum(method in info.resized_methods for info in infos.values()):
            remarks.append(f"{method}: {count} maps were resized to their masks.")
    if count := sum(info.has_nodata for info in infos.values()):
        remarks.append(f"Nodata in {count_of(count, 'image')} is not scored.")
    if left_out := [stem for stem in dataset.ground_truth if stem not in infos]:
        remarks.append(f"Only nodata, so left out: {some_of(left_out)}.")
    return remarks
