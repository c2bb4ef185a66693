"""Datasets and transforms. Importing this package registers them with mmseg."""

from mmrsod.datasets.input_size_check import CheckedPackSegInputs
from mmrsod.datasets.multi_scale import multi_scale_collate
from mmrsod.datasets.object_crops import ObjectCropDataset, UnlabelledCropDataset
from mmrsod.datasets.sod import EORSSDDataset, ORSI4199Dataset, ORSSDDataset, SODDataset
from mmrsod.datasets.transforms.augmentation import (
    RandomBlurGamma,
    RandomBorderCrop,
    RandomColours,
    RandomFadeObjects,
    RandomFlipTurn,
    RandomMosaicView,
    RandomView,
)
from mmrsod.datasets.transforms.loading import LoadSODImage, LoadSODMask
from mmrsod.datasets.transforms.soft_labels import PackSoftSegInputs, SoftResize
from mmrsod.datasets.unlabelled import UnlabelledDataset
from mmrsod.formats import plain_checkpoint_hook  # noqa: F401

__all__ = [
    "CheckedPackSegInputs",
    "EORSSDDataset",
    "LoadSODImage",
    "LoadSODMask",
    "ORSI4199Dataset",
    "ORSSDDataset",
    "ObjectCropDataset",
    "PackSoftSegInputs",
    "RandomBlurGamma",
    "RandomBorderCrop",
    "RandomColours",
    "RandomFadeObjects",
    "RandomFlipTurn",
    "RandomMosaicView",
    "RandomView",
    "SODDataset",
    "SoftResize",
    "UnlabelledCropDataset",
    "UnlabelledDataset",
    "multi_scale_collate",
]
