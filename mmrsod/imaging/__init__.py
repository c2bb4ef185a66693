"""Reads images and masks, and finds and pairs their folders. Never imports torch."""

from mmrsod.imaging.images import load_image, open_image, read_image
from mmrsod.imaging.layouts import BENCHMARKS, Split, find_split, offline_copies
from mmrsod.imaging.masks import load_mask, read_mask
from mmrsod.imaging.pairing import Pair, list_pictures, pair_folders, pictures_by_stem
from mmrsod.imaging.rasters import MAX_PIXELS

__all__ = [
    "BENCHMARKS",
    "MAX_PIXELS",
    "Pair",
    "Split",
    "find_split",
    "list_pictures",
    "load_image",
    "load_mask",
    "offline_copies",
    "open_image",
    "pair_folders",
    "pictures_by_stem",
    "read_image",
    "read_mask",
]
