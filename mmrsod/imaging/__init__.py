"""Reads images and masks, and finds and pairs their folders. Never imports torch."""

from mmrsod.imaging.folders import (
    BENCHMARKS,
    Pair,
    Split,
    find_split,
    images_by_stem,
    list_images,
    offline_copies,
    pair_folders,
)
from mmrsod.imaging.images import load_image, open_image, read_image
from mmrsod.imaging.masks import load_mask, read_mask
from mmrsod.imaging.rasters import MAX_PIXELS

__all__ = [
    "BENCHMARKS",
    "MAX_PIXELS",
    "Pair",
    "Split",
    "find_split",
    "images_by_stem",
    "list_images",
    "load_image",
    "load_mask",
    "offline_copies",
    "open_image",
    "pair_folders",
    "read_image",
    "read_mask",
]
