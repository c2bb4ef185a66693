"""Identifies a run's data by its content, so that a moved copy is the same data."""

import hashlib
import os
from collections.abc import Mapping
from typing import Any

from mmrsod.utils.threads import map_in_threads

Digests = dict[str, str]  # by split (`train`, `val`), and of what else the run learns from

_TEACHING = dict(teachers="teachers", unlabelled="unlabelled images")
_FILE_KEYS = ("img_path", "seg_map_path")


def dataset_digest(dataset: Any) -> str:
    """A hash of every image with its mask. Names, order and repetition do not count."""
    if hasattr(dataset, "content_digest"):  # its samples are not pairs of files
        return dataset.content_digest()
    if not hasattr(dataset, "get_data_info"):
        return ""
    records = map(dataset.get_data_info, range(len(dataset)))
    samples = {tuple(str(record.get(key)) for key in _FILE_KEYS) for record in records}
    digests = sorted(map_in_threads(_sample_digest, list(samples), "Identifying the data"))
    bands = dataset.metainfo.get("bands")  # other bands of the same files are other pixels
    return hashlib.sha256(b"".join(digests) + (repr(bands).encode() if bands else b"")).hexdigest()


def _sample_digest(paths: tuple[str, ...]) -> bytes:
    digest = hashlib.sha256()
    for path in paths:
        if not os.path.isfile(path):  # in an object store, where only the name is at hand
            digest.update(os.fsencode(path))
            continue
        with open(path, "rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.digest()


def changed_teaching(meta: Mapping[str, Any], digests: Digests) -> list[str]:
    """In words, what of it was added, changed or left out since a checkpoint."""
    saved = meta.get("data_digests", digests)
    return [words for key, words in _TEACHING.items() if saved.get(key) != digests.get(key)]


def changed_splits(meta: Mapping[str, Any], digests: Digests) -> list[str]:
    """The splits whose data differs from a checkpoint's. One without digests fits any data."""
    saved = meta.get("data_digests", {})
    return [split for split, digest in digests.items() if saved.get(split, digest) != digest]
