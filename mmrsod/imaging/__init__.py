"""Read images, masks and saliency maps, and find and pair their files. Never imports torch.

`read_image` and `read_mask` return a plain array. `load_image` and `load_mask` also return which
pixels hold data. `open_image` reads a large scene window by window.
"""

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
