"""Reads pictures and masks, and finds and pairs their folders. Never imports torch."""

from mmrsod.imaging.layouts import BENCHMARKS, Split, find_split, offline_copies
from mmrsod.imaging.pairing import Pair, check_pair, list_pictures, pair_folders, pictures_by_stem
from mmrsod.imaging.read import MAX_PIXELS, open_picture, read_image, read_mask

__all__ = [
    "BENCHMARKS",
    "MAX_PIXELS",
    "Pair",
    "Split",
    "check_pair",
    "find_split",
    "list_pictures",
    "offline_copies",
    "open_picture",
    "pair_folders",
    "pictures_by_stem",
    "read_image",
    "read_mask",
]
