import numpy as np
import pytest
from scipy import stats

from mmrsod.scoring.groups import size_bin
from mmrsod.scoring.significance import bootstrap, holm, paired_t


@pytest.mark.parametrize("images", [2, 9, 600])
def test_paired_t_equals_scipys(images):
    a, b = np.random.default_rng(images).random((2, images))
    assert paired_t(a - b) == pytest.approx(tuple(stats.ttest_rel(a, b)))


def test_differences_without_spread():
    assert paired_t(np.zeros(5)) == (0, 1)
    assert paired_t(np.full(5, -0.5)) == (-np.inf, 0)


def test_holm_on_worked_examples():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.9, 0.6])).tolist() == [1, 1]


def test_bootstrap_agrees_with_scipys_and_repeats():
    columns = np.random.default_rng(1).beta(8, 1, (2, 150))
    # Enough resamples that the reference adds little noise of its own.
    options = {"n_resamples": 100_000, "batch": 2000, "method": "percentile", "random_state": 5}
    theirs = stats.bootstrap((columns,), np.mean, axis=1, **options)
    ours = bootstrap(columns)
    np.testing.assert_allclose(ours.T, theirs.confidence_interval, rtol=0, atol=0.001)
    np.testing.assert_array_equal(ours, bootstrap(columns))


def test_bin_edges():
    bins = [size_bin(share, [25, 50]) for share in (0, 1e-9, 0.2499, 0.25, 0.5, 0.5001)]
    assert bins == ["empty", "under 25%", "under 25%", "25-50%", "25-50%", "over 50%"]
