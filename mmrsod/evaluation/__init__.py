"""Scores predictions inside mmengine's runner. Importing this registers `SODMetric` with mmseg."""

from mmrsod.evaluation.sod_metric import SODMetric
from mmrsod.formats import plain_checkpoint_hook  # noqa: F401

__all__ = ["SODMetric"]
