"""Bootstrap intervals that resample passages, since questions on one passage are not independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000
_FEWEST_CLUSTERS = 5  # fewer passages show no spread worth the name, so their questions are resampled
_AT_ONCE = 50  # resamples: quick on small sets, and small in memory on large ones


class Difference(NamedTuple):
    """A paired comparison: the mean difference, its 95% interval, and a two-sided p-value."""

    mean: float
    interval: tuple[float, float]
    p_value: float


def mean_interval(values: ArrayLike, clusters: Sequence[str]) -> tuple[float, float]:
    """The 95% interval of the mean."""
    return _middle_95(_resampled_means(values, clusters))


def paired_difference(values: ArrayLike, reference: ArrayLike, clusters: Sequence[str]) -> Difference:
    """How much `values` exceed `reference`, question by question."""
    differences = np.asarray(values, float) - np.asarray(reference, float)
    means = _resampled_means(differences, clusters)
    rarer_side = min(np.sum(means <= 0), np.sum(means >= 0))
    return Difference(
        float(differences.mean()), _middle_95(means), min(1.0, float(2 * (rarer_side + 1) / (RESAMPLES + 1)))
    )


def _resampled_means(values: ArrayLike, clusters: Sequence[str]) -> np.ndarray:
    _, cluster = np.unique(np.asarray(clusters), return_inverse=True)
    if cluster.max() + 1 < _FEWEST_CLUSTERS:
        cluster = np.arange(len(cluster))
    totals, sizes = np.bincount(cluster, np.asarray(values, float)), np.bincount(cluster)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=(_AT_ONCE, len(sizes))) for _ in range(RESAMPLES // _AT_ONCE))
    return np.concatenate([totals[draw].sum(axis=1) / sizes[draw].sum(axis=1) for draw in draws])


def _middle_95(means: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)
