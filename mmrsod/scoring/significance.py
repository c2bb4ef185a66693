"""Paired t-tests and bootstrap confidence intervals over per-image scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_1samp

from mmrsod.scoring.folders import Evaluation

RESAMPLES = 10_000
_BATCH_SIZE = 100  # resamples held in memory at once


class PairedTest(NamedTuple):
    """One row of `t_tests.csv`. The field names are its column names."""

    reference: str
    method: str
    metric: str
    difference: float  # the reference's mean minus the method's
    low: float  # `low` to `high` is the 95% bootstrap interval of the difference
    high: float
    t: float
    p: float
    p_holm: float


def paired_t(differences: NDArray) -> tuple[float, float]:
    """Return t and the two-sided p-value. Identical scores give p = 1 instead of NaN."""
    if not np.ptp(differences):
        difference = differences[0]
        return (0.0, 1.0) if difference == 0 else (float(np.copysign(np.inf, difference)), 0.0)
    result = ttest_1samp(differences, 0)
    return float(result.statistic), float(result.pvalue)


def holm(p_values: NDArray) -> NDArray:
    """Apply Holm's step-down correction, which is valid however the tests depend on each other."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def bootstrap(samples: NDArray) -> NDArray:
    """Return the K x 2 seeded 95% percentile intervals of the means of K x N per-image values.

    A batch of resamples is one matrix product here. `scipy.stats.bootstrap` would copy all K rows
    for every resample.
    """
    count = samples.shape[1]
    rng = np.random.default_rng(0)
    means = []
    for _ in range(RESAMPLES // _BATCH_SIZE):
        draws = rng.integers(count, size=(_BATCH_SIZE, count))
        weights = np.array([np.bincount(draw, minlength=count) for draw in draws]) / count
        means.append(samples @ weights.T)
    return np.percentile(np.hstack(means), [2.5, 97.5], axis=1).T


def confidence_intervals(evaluation: Evaluation) -> dict[tuple[str, str], list[float]]:
    """Return `[low, high]` by method and metric, or nothing for a single image."""
    if len(evaluation.stems) < 2:
        return {}
    per_image = evaluation.per_image
    keys = [(method, metric) for method in per_image for metric in evaluation.metric_names]
    intervals = bootstrap(np.array([per_image[method][metric] for method, metric in keys]))
    return dict(zip(keys, intervals.tolist(), strict=True))


def paired_tests(evaluation: Evaluation) -> list[PairedTest]:
    """Test the first method against each other one on each metric, as one family of tests."""
    per_image = evaluation.per_image
    reference, *others = per_image
    keys = [(method, metric) for method in others for metric in evaluation.metric_names]
    if not keys or len(evaluation.stems) < 2:
        return []
    differences = np.array(
        [per_image[reference][metric] - per_image[method][metric] for method, metric in keys]
    )
    t, p = np.array([paired_t(row) for row in differences]).T
    rows = np.column_stack([differences.mean(axis=1), bootstrap(differences), t, p, holm(p)])
    return [PairedTest(reference, *key, *row) for key, row in zip(keys, rows.tolist(), strict=True)]
