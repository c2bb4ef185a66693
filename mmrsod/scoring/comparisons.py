"""Statistics over per-image scores: paired t-tests, bootstrap intervals, scores by group."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_1samp

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.object_sizes import bin_names, size_bin
from mmrsod.scoring.score import summarise

RESAMPLES = 10_000
_BATCH = 100  # resamples held in memory at once


class PairedTest(NamedTuple):
    """The reference minus `method`, with the difference's 95% bootstrap interval."""

    reference: str
    method: str
    metric: str
    difference: float
    low: float
    high: float
    t: float
    p: float
    p_holm: float


class GroupScores(NamedTuple):
    name: str
    images: int
    metrics: dict[str, dict[str, float]]


def paired_t(differences: NDArray) -> tuple[float, float]:
    """t and the two-sided p. Identical scores give p = 1, not NaN."""
    if not np.ptp(differences):
        gap = differences[0]
        return (0.0, 1.0) if gap == 0 else (float(np.copysign(np.inf, gap)), 0.0)
    result = ttest_1samp(differences, 0)
    return float(result.statistic), float(result.pvalue)


def holm(p_values: NDArray) -> NDArray:
    """Holm's step-down correction, which holds however the tests depend on each other."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def bootstrap(columns: NDArray) -> NDArray:
    """K x images -> K x 2: each mean's 95% percentile interval, from seeded resamples."""
    images = columns.shape[1]
    random = np.random.default_rng(0)
    means = []
    for _ in range(RESAMPLES // _BATCH):
        draws = random.integers(images, size=(_BATCH, images))
        weights = np.array([np.bincount(draw, minlength=images) for draw in draws]) / images
        means.append(columns @ weights.T)
    return np.percentile(np.hstack(means), [2.5, 97.5], axis=1).T


def confidence_intervals(evaluation: Evaluation) -> dict[tuple[str, str], list[float]]:
    """(method, metric) -> [low, high]. Empty for a single image."""
    if len(evaluation.masks) < 2:
        return {}
    keys = [(method, metric) for method in evaluation.columns for metric in evaluation.metric_names]
    bounds = bootstrap(np.array([evaluation.columns[method][metric] for method, metric in keys]))
    return dict(zip(keys, bounds.tolist(), strict=True))


def paired_tests(evaluation: Evaluation) -> list[PairedTest]:
    """Test the first method against each other one on each metric, as one family of tests."""
    reference, *others = columns = evaluation.columns
    keys = [(method, metric) for method in others for metric in evaluation.metric_names]
    if not keys or len(evaluation.masks) < 2:
        return []
    gaps = np.array([columns[reference][metric] - columns[other][metric] for other, metric in keys])
    t, p = np.array([paired_t(row) for row in gaps]).T
    numbers = np.column_stack([gaps.mean(axis=1), bootstrap(gaps), t, p, holm(p)]).tolist()
    return [PairedTest(reference, *key, *row) for key, row in zip(keys, numbers, strict=True)]


def score_group(evaluation: Evaluation, name: str, stems: Collection[str]) -> GroupScores:
    """As if its images were the whole set. Without any, it has no metrics."""
    members = [index for index, stem in enumerate(evaluation.masks) if stem in stems]
    metrics = {
        method: summarise(scores[index] for index in members)
        for method, scores in evaluation.scores.items()
        if members
    }
    return GroupScores(name, len(members), metrics)


def by_object_size(evaluation: Evaluation, edges: Sequence[float]) -> list[GroupScores]:
    bins: dict[str, set[str]] = {name: set() for name in bin_names(edges)}
    for stem, share in zip(evaluation.masks, evaluation.shares, strict=True):
        bins[size_bin(share, edges)].add(stem)
    return [score_group(evaluation, name, stems) for name, stems in bins.items()]
