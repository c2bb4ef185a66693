"""RDNet's decoder."""

from mmseg.registry import MODELS

from mmrsod.models.decode_heads.saliency_head import SaliencyHead


@MODELS.register_module()
class RDNetHead(SaliencyHead):
    """Joins F^A, then F^W, then F^P, upsampling bilinearly. Logits have the finest map's size."""
