"""Finds images of the same scene, even if re-encoded, resized, retouched, flipped or rotated.

Tiny thumbnails of all pairs are correlated first. Only the few similar pairs are read again, and
their edges are compared at a larger size.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import flips_and_rotations, read_image
from mmrsod.utils.threads import map_in_threads

_THUMBNAIL_SIDE = 24
_MIN_THUMBNAIL_CORRELATION = 0.99
_EDGES_SIDE = 96
_MIN_EDGE_CORRELATION = 0.75
_MAX_CANDIDATES = 3  # per image; scenes that share a layout would otherwise all be read again
_BATCH_SIZE = 512  # thumbnails that are correlated with the others at once


class Fingerprint(NamedTuple):
    """What is kept of an image to compare it with others."""

    path: Path
    bands: Sequence[int] | None
    digest: bytes  # of the decoded pixels
    thumbnail: NDArray[np.float32]  # normalized


class Duplicates(NamedTuple):
    """A group of images that show one scene."""

    members: list[int]  # indices of the fingerprints
    identical: bool  # all their pixels are equal


def fingerprint(path: Path, bands: Sequence[int] | None, pixels: NDArray[np.uint8]) -> Fingerprint:
    """Return the fingerprint of the RGB `pixels` that were read from these bands of `path`."""
    digest = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
    return Fingerprint(path, bands, digest, _normalize(_resize_grey(pixels, _THUMBNAIL_SIDE)))


def find_duplicates(images: Sequence[Fingerprint]) -> list[Duplicates]:
    """Return the groups of two or more images that show the same scene."""
    by_digest = defaultdict(list)
    for index, image in enumerate(images):
        by_digest[image.digest].append(index)
    # groups[i] lists the images that belong with distinct[i]. Merged groups share one list.
    groups = list(by_digest.values())
    distinct = [images[group[0]] for group in groups]

    def is_match(pair: tuple[int, int]) -> bool:
        return _have_same_edges(distinct[pair[0]], distinct[pair[1]])

    pairs = sorted(set(_similar_pairs(distinct)))
    matches = map_in_threads(is_match, pairs, "Comparing")
    for (first, second), matched in zip(pairs, matches, strict=True):
        if matched and groups[first] is not groups[second]:
            kept, absorbed = groups[first], groups[second]
            kept += absorbed
            groups = [kept if group is absorbed else group for group in groups]
    return [
        Duplicates(list(members), len({images[index].digest for index in members}) == 1)
        for members in sorted({tuple(sorted(group)) for group in groups if len(group) > 1})
    ]


def repeats_any(images: Sequence[Fingerprint], originals: Sequence[Fingerprint]) -> list[bool]:
    """Return, for each image, whether it shows the same scene as one of the `originals`."""
    digests = {original.digest for original in originals}
    thumbnails = np.array([original.thumbnail for original in originals])
    thumbnails = thumbnails.reshape(-1, _THUMBNAIL_SIDE**2)

    def is_repeat(image: Fingerprint) -> bool:
        if image.digest in digests:
            return True
        variants = flips_and_rotations(image.thumbnail)
        correlations = np.max([thumbnails @ variant.ravel() for variant in variants], axis=0)
        return any(_have_same_edges(image, originals[index]) for index in _candidates(correlations))

    return map_in_threads(is_repeat, images, "Comparing")


def _similar_pairs(images: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    """Yield the indices of images with similar thumbnails, the earlier image first."""
    thumbnails = np.array([image.thumbnail for image in images])
    for start in range(0, len(images), _BATCH_SIZE):
        batch = thumbnails[start : start + _BATCH_SIZE]
        earlier = thumbnails[: start + _BATCH_SIZE].reshape(-1, _THUMBNAIL_SIDE**2)
        correlations = np.zeros((len(batch), len(earlier)), np.float32)
        for variant in flips_and_rotations(batch):
            np.maximum(correlations, variant.reshape(len(batch), -1) @ earlier.T, out=correlations)
        for index, row in enumerate(correlations, start):
            for other in _candidates(row[:index]):
                yield other, index


def _candidates(correlations: NDArray) -> list[int]:
    """Return the indices of the few highest thumbnail correlations that are high enough."""
    similar = np.flatnonzero(correlations > _MIN_THUMBNAIL_CORRELATION)
    return similar[np.argsort(-correlations[similar])[:_MAX_CANDIDATES]].tolist()


def _have_same_edges(first: Fingerprint, second: Fingerprint) -> bool:
    """Compare two images' edges. Two different coasts share light and dark areas, but not these."""
    edges = _read_edges(first)
    variants = flips_and_rotations(_read_edges(second))
    return max((edges * variant).sum() for variant in variants) > _MIN_EDGE_CORRELATION


def _read_edges(image: Fingerprint) -> NDArray[np.float32]:
    """Return the normalized Laplacian of a reduced image."""
    grey = _resize_grey(read_image(image.path, image.bands), _EDGES_SIDE)
    neighbours = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    return _normalize(grey[1:-1, 1:-1] - neighbours / 4)


def _resize_grey(pixels: NDArray[np.uint8], side: int) -> NDArray[np.float32]:
    grey = Image.fromarray(pixels).convert("L").convert("F")
    return np.asarray(grey.resize((side, side), Image.Resampling.BILINEAR))


def _normalize(values: NDArray) -> NDArray[np.float32]:
    """Centre and scale values so that a dot product is a correlation. Flat ones match nothing."""
    centred = values - values.mean()
    return centred / max(float(np.linalg.norm(centred)), 1.0)
