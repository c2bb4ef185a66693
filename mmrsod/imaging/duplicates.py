"""Finds images of the same scene, even when re-encoded, resized, retouched, flipped or turned."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.imaging.symmetries import eight_views
from mmrsod.utils.threads import map_in_threads

# Tiny sketches of all pairs propose; larger ones of those few decide.
_SKETCH_SIDE, _SKETCH_CORRELATION = 24, 0.99
_DETAIL_SIDE, _DETAIL_CORRELATION = 96, 0.75
_CANDIDATES = 3  # per image: scenes that share a layout would otherwise propose every pair
_BLOCK = 512


class Fingerprint(NamedTuple):
    path: Path
    bands: Sequence[int] | None
    digest: bytes
    sketch: NDArray[np.float32]


class Duplicates(NamedTuple):
    """Indices of fingerprints that show one scene, and whether all their pixels are equal."""

    members: list[int]
    identical: bool


def fingerprint(path: Path, bands: Sequence[int] | None, pixels: NDArray[np.uint8]) -> Fingerprint:
    digest = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
    return Fingerprint(path, bands, digest, _unit(_shrink(pixels, _SKETCH_SIDE)))


def find_duplicates(prints: Sequence[Fingerprint]) -> list[Duplicates]:
    by_digest = defaultdict(list)
    for index, item in enumerate(prints):
        by_digest[item.digest].append(index)
    groups = list(by_digest.values())
    distinct = [prints[group[0]] for group in groups]

    def confirm(pair: tuple[int, int]) -> bool:
        return _share_details(distinct[pair[0]], distinct[pair[1]])

    pairs = sorted(set(_similar_pairs(distinct)))
    for (a, b), same in zip(pairs, map_in_threads(confirm, pairs, "Comparing"), strict=True):
        if same and groups[a] is not groups[b]:
            kept, absorbed = groups[a], groups[b]
            kept += absorbed
            groups = [kept if group is absorbed else group for group in groups]
    return [
        Duplicates(list(members), len({prints[index].digest for index in members}) == 1)
        for members in sorted({tuple(sorted(group)) for group in groups if len(group) > 1})
    ]


def repeats_any(prints: Sequence[Fingerprint], originals: Sequence[Fingerprint]) -> list[bool]:
    """For each of `prints`, whether it shows the scene of one of the `originals`."""
    digests = {item.digest for item in originals}
    sketches = np.array([item.sketch for item in originals]).reshape(-1, _SKETCH_SIDE**2)

    def repeats(item: Fingerprint) -> bool:
        row = np.max([sketches @ view.ravel() for view in eight_views(item.sketch)], axis=0)
        close = [i for i in np.argsort(-row)[:_CANDIDATES] if row[i] > _SKETCH_CORRELATION]
        return item.digest in digests or any(_share_details(item, originals[i]) for i in close)

    return map_in_threads(repeats, prints, "Comparing")


def _share_details(first: Fingerprint, second: Fingerprint) -> bool:
    edges, views = _detail(first), eight_views(_detail(second))
    return max((edges * view).sum() for view in views) > _DETAIL_CORRELATION


def _similar_pairs(prints: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    sketches = np.array([item.sketch for item in prints])
    for start in range(0, len(prints), _BLOCK):
        block, upto = sketches[start : start + _BLOCK], sketches[: start + _BLOCK]
        best = np.zeros((len(block), len(upto)), np.float32)
        for view in eight_views(block):
            np.maximum(best, view.reshape(len(block), -1) @ upto.reshape(len(upto), -1).T, out=best)
        for index, row in enumerate(best, start):
            close = np.flatnonzero(row[:index] > _SKETCH_CORRELATION)
            for other in close[np.argsort(-row[close])[:_CANDIDATES]]:
                yield int(other), index


def _shrink(pixels: NDArray[np.uint8], side: int) -> NDArray[np.float32]:
    grey = Image.fromarray(pixels).convert("L").convert("F")
    return np.asarray(grey.resize((side, side), Image.Resampling.BILINEAR))


def _unit(values: NDArray) -> NDArray[np.float32]:
    """Centred and of length 1, so that a dot product is a correlation. Flat ones match nothing."""
    centred = values - values.mean()
    return centred / max(float(np.linalg.norm(centred)), 1.0)


def _detail(item: Fingerprint) -> NDArray[np.float32]:
    """Edges alone: two different coasts share their light and dark, but not these."""
    grey = _shrink(read_image(item.path, item.bands), _DETAIL_SIDE)
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    return _unit(grey[1:-1, 1:-1] - around / 4)
