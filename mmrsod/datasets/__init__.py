"""Datasets and transforms. Importing this registers them with mmseg."""

from mmrsod.datasets.augment import RandomBorderCrop, RandomFlipTurn
from mmrsod.datasets.jitter import RandomColours, RandomView
from mmrsod.datasets.loading import LoadSODImage, LoadSODMask
from mmrsod.datasets.mosaic import RandomMosaicView
from mmrsod.datasets.sod import EORSSDDataset, ORSI4199Dataset, ORSSDDataset, SODDataset
from mmrsod.datasets.soft_labels import PackSoftSegInputs, SoftResize

__all__ = [
    "EORSSDDataset",
    "LoadSODImage",
    "LoadSODMask",
    "ORSI4199Dataset",
    "ORSSDDataset",
    "PackSoftSegInputs",
    "RandomBorderCrop",
    "RandomColours",
    "RandomFlipTurn",
    "RandomMosaicView",
    "RandomView",
    "SODDataset",
    "SoftResize",
]
