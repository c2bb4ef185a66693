"""Scores saliency maps against masks, and compares methods. Never imports torch."""

from mmrsod.scoring.protocols import PROTOCOLS
from mmrsod.scoring.score import EXTRAS, METRICS, ImageScore, score_map, summarise

__all__ = ["EXTRAS", "METRICS", "PROTOCOLS", "ImageScore", "score_map", "summarise"]
