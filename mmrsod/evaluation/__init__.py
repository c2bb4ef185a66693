"""Scoring inside a runner. Importing this registers the metric with mmseg."""

from mmrsod.evaluation.sod_metric import SODMetric

__all__ = ["SODMetric"]
