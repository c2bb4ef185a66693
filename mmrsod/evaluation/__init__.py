"""Scoring inside a runner. Importing this registers the metric with mmseg."""

import mmrsod._compat  # noqa: F401
from mmrsod.evaluation.sod_metric import SODMetric

__all__ = ["SODMetric"]
