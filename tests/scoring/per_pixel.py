"""The matlab protocol, written straight from the equations: slow, with no histogram."""

import math

import numpy as np

EPS = np.spacing(1)


def f_measure(called, mask):
    hits = (called & mask).sum()
    if hits == 0:
        return 0.0
    precision, recall = hits / called.sum(), hits / mask.sum()
    return 1.3 * precision * recall / (0.3 * precision + recall)


def e_measure(called, mask):
    if not mask.any():
        enhanced = 1.0 - called
    elif mask.all():
        enhanced = 1.0 * called
    else:
        a, b = called - called.mean(), mask - mask.mean()
        enhanced = (2 * a * b / (a * a + b * b + EPS) + 1) ** 2 / 4
    return enhanced.sum() / (mask.size - 1)


def object_score(values):
    deviation = values.std(ddof=1) if values.size > 1 else 0
    return 2 * values.mean() / (values.mean() ** 2 + 1 + deviation + EPS)


def similarity(x, y):
    if np.ptp(x) == 0 and np.ptp(y) == 0:
        return 1.0
    (var_x, covariance), (_, var_y) = np.cov(x.ravel(), y.ravel())
    top = 4 * x.mean() * y.mean() * covariance
    return top / ((x.mean() ** 2 + y.mean() ** 2) * (var_x + var_y) + EPS)


def s_measure(scaled, mask):
    share = mask.mean()
    if share in (0, 1):
        return scaled.mean() if share else 1 - scaled.mean()
    objects = share * object_score(scaled[mask]) + (1 - share) * object_score(1 - scaled[~mask])
    y, x = (math.floor((axis + 1).mean() + 0.5) for axis in np.nonzero(mask))
    regions = sum(
        mask[part].size / mask.size * similarity(scaled[part], 1.0 * mask[part])
        for part in (np.s_[:y, :x], np.s_[:y, x:], np.s_[y:, :x], np.s_[y:, x:])
        if mask[part].size
    )
    return max(0, (objects + regions) / 2)


def score(saliency, mask):
    low, span = saliency.min(), np.ptp(saliency)
    scaled = (saliency - low) / span if span else saliency / 255
    f = [f_measure(scaled >= k / 255, mask) for k in range(256)]
    e = [e_measure(scaled > k / 255, mask) for k in range(256)]
    return {
        "S": s_measure(scaled, mask),
        "MAE": np.abs(scaled - mask).mean(),
        "F_max": max(f),
        "F_mean": np.mean(f),
        "F_adp": f_measure(scaled >= min(2 * scaled.mean(), 1), mask),
        "E_max": max(e),
        "E_mean": np.mean(e),
        "E_adp": e_measure(scaled > 2 * scaled.mean(), mask),
    }
