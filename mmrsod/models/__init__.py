"""Backbones, necks, heads and losses. Importing this registers them with mmseg."""

from mmrsod.formats import plain_checkpoint_hook  # noqa: F401
from mmrsod.models.backbones.dual_encoder import MCIM, DualEncoder
from mmrsod.models.backbones.timm_encoder import TimmEncoder
from mmrsod.models.decode_heads.base_head import BaseSaliencyHead
from mmrsod.models.decode_heads.proportion_head import ProportionHead
from mmrsod.models.decode_heads.saliency_head import DCPNetHead, RDNetHead, SaliencyHead
from mmrsod.models.losses import (
    BCELoss,
    FMeasureLoss,
    MAELoss,
    NarrowGapSampler,
    ObjectClassLoss,
    SoftIoULoss,
    StructureLoss,
)
from mmrsod.models.module_segmentor import ModuleSegmentor
from mmrsod.models.necks.dad import DADNeck
from mmrsod.models.necks.fce import FCENeck
from mmrsod.models.necks.fwbm import FWBMNeck
from mmrsod.models.necks.pyramid import PyramidNeck
from mmrsod.models.necks.rpl import RPLNeck
from mmrsod.models.necks.select import SelectNeck
from mmrsod.models.tta import SODTTAModel

__all__ = [
    "MCIM",
    "BCELoss",
    "BaseSaliencyHead",
    "DADNeck",
    "DCPNetHead",
    "DualEncoder",
    "FCENeck",
    "FMeasureLoss",
    "FWBMNeck",
    "MAELoss",
    "ModuleSegmentor",
    "NarrowGapSampler",
    "ObjectClassLoss",
    "ProportionHead",
    "PyramidNeck",
    "RDNetHead",
    "RPLNeck",
    "SODTTAModel",
    "SaliencyHead",
    "SelectNeck",
    "SoftIoULoss",
    "StructureLoss",
    "TimmEncoder",
]
