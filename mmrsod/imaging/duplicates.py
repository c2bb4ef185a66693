"""Finds images of the same scene, even if re-encoded, resized, retouched, flipped or rotated.

Short signatures rule out nearly all pairs, and tiny thumbnails most of the others. Only the few
similar pairs are read again, and their edges are compared at a larger size.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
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
_BATCH_SIZE = 512  # signatures that are compared with the others at once
_FREQUENCIES = 7  # of a signature, in each direction
_ROUNDING = 1e-3  # more than float32 can lose of a dot product of signatures
_CACHED_EDGES = 512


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
    copies = list(by_digest.values())
    distinct = [images[indices[0]] for indices in copies]
    read_edges = lru_cache(_CACHED_EDGES)(lambda index: _read_edges(distinct[index]))

    # Similar images are compared one after another, so that each is read only once more.
    pairs = list(_similar_pairs(distinct))
    similar_to = _first_of_groups(len(distinct), pairs)
    pairs.sort(key=lambda pair: similar_to[pair[0]])
    matches = map_in_threads(lambda pair: _are_alike(*map(read_edges, pair)), pairs, "Comparing")
    groups = defaultdict[int, list[int]](list)
    for index, first in enumerate(_first_of_groups(len(distinct), compress(pairs, matches))):
        groups[first] += copies[index]
    return [
        Duplicates(members, len({images[index].digest for index in members}) == 1)
        for members in map(sorted, groups.values())
        if len(members) > 1
    ]


def _first_of_groups(count: int, links: Iterable[tuple[int, int]]) -> list[int]:
    """Return, for each index, the lowest one to which a chain of links connects it."""
    parents = list(range(count))

    def find(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for link in links:
        first, second = sorted(map(find, link))
        parents[second] = first
    return list(map(find, range(count)))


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
        similar = [originals[index] for index in _candidates(correlations)]
        return any(_are_alike(_read_edges(image), _read_edges(other)) for other in similar)

    return map_in_threads(is_repeat, images, "Comparing")


def _similar_pairs(images: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    """Yield the indices of images with similar thumbnails, the earlier image first."""
    thumbnails = np.array([image.thumbnail for image in images], np.float32)
    thumbnails = thumbnails.reshape(-1, _THUMBNAIL_SIDE, _THUMBNAIL_SIDE)
    signatures = _signatures(thumbnails)
    for start in range(0, len(images), _BATCH_SIZE):
        end = start + _BATCH_SIZE
        bounds = signatures[start:end] @ signatures[:end].T
        for index, row in enumerate(bounds > _MIN_THUMBNAIL_CORRELATION - _ROUNDING, start):
            others = np.flatnonzero(row[:index])
            if others.size:
                variants = np.reshape(list(flips_and_rotations(thumbnails[index])), (8, -1))
                correlations = thumbnails[others].reshape(len(others), -1) @ variants.T
                for other in others[_candidates(correlations.max(axis=1))]:
                    yield int(other), index


def _signatures(thumbnails: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return short vectors whose dot product is at least the thumbnails' correlation, in any turn.

    They hold the sizes of the lowest DCT coefficients, and the norm of the rest. A flip changes
    only the coefficients' signs, and a transposition swaps pairs of them, so each pair is sorted.
    """
    positions = (np.arange(_THUMBNAIL_SIDE, dtype=np.float32) + 0.5) * np.pi / _THUMBNAIL_SIDE
    basis = np.cos(np.arange(_FREQUENCIES, dtype=np.float32)[:, None] * positions)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    sizes = np.abs(basis @ thumbnails @ basis.T)
    swapped = sizes.swapaxes(1, 2)
    is_lower = np.tri(_FREQUENCIES, dtype=bool)
    sizes = np.where(is_lower, np.maximum(sizes, swapped), np.minimum(sizes, swapped))
    rest = np.square(thumbnails).sum(axis=(1, 2)) - np.square(sizes).sum(axis=(1, 2))
    return np.column_stack([sizes.reshape(-1, _FREQUENCIES**2), np.sqrt(rest.clip(0))])


def _candidates(correlations: NDArray) -> list[int]:
    """Return the indices of the few highest thumbnail correlations that are high enough."""
    similar = np.flatnonzero(correlations > _MIN_THUMBNAIL_CORRELATION)
    return similar[np.argsort(-correlations[similar])[:_MAX_CANDIDATES]].tolist()


def _are_alike(edges: NDArray[np.float32], other_edges: NDArray[np.float32]) -> bool:
    """Compare two images' edges. Two different coasts share light and dark areas, but not these."""
    variants = flips_and_rotations(other_edges)
    return any((edges * variant).sum() > _MIN_EDGE_CORRELATION for variant in variants)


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
