"""Intervals and tests over passages, since questions on one passage are not independent, and over seeds.

Outcomes have a value for each question, or a row of them for each training seed.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

RESAMPLES = 2000
_FEWEST_CLUSTERS = 5  # fewer passages show no spread worth the name, so their questions are resampled
_AT_ONCE = 50  # resamples: quick on small sets, and small in memory on large ones
_TAIL_POINTS = 10_000
_FEWEST_OF_A_KIND = 10  # right answers, or wrong ones, for a bootstrap to be trusted alone
_Z = 1.959964

Peers = Sequence[np.ndarray]  # for every difference that a study tests, its mean under each seed


class Difference(NamedTuple):
    """A paired comparison: the mean difference, its 95% interval, and a two-sided p-value."""

    mean: float
    interval: tuple[float, float]
    p_value: float


def mean_interval(outcomes: ArrayLike, clusters: Sequence[str]) -> tuple[float, float]:
    """The 95% interval of a mean between 0 and 1."""
    rows = np.array(outcomes, float, ndmin=2)
    low, high = _interval(rows, clusters, peers=(), lowest=0)
    share, size = float(rows.mean()), rows.shape[1]
    if min(share, 1 - share) * size >= _FEWEST_OF_A_KIND:
        return low, high
    # A bootstrap cannot draw an outcome that it has not seen, so Wilson's interval widens it.
    centre = (share * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * (share * (1 - share) * size + _Z**2 / 4) ** 0.5 / (size + _Z**2)
    return max(min(low, centre - reach), 0.0), min(max(high, centre + reach), 1.0)


def paired_difference(
    outcomes: ArrayLike, reference: ArrayLike, clusters: Sequence[str], peers: Peers = ()
) -> Difference:
    """How much `outcomes` exceed `reference`, question by question and seed by seed."""
    differences = np.atleast_2d(np.asarray(outcomes, float) - np.asarray(reference, float))
    low, high = _interval(differences, clusters, peers, lowest=-1)
    size, apart = differences.shape[1], float(np.abs(differences).sum(axis=1).mean())
    if min(apart, size - apart) < _FEWEST_OF_A_KIND:  # Agresti and Min's interval, for the same reason
        centre = float(differences.mean()) * size / (size + 2)
        reach = _Z * (apart + 1 - centre**2 * (size + 2)) ** 0.5 / (size + 2)
        low, high = max(min(low, centre - reach), -1.0), min(max(high, centre + reach), 1.0)
    return Difference(float(differences.mean()), (low, high), p_value(differences, clusters, peers))


def p_value(differences: np.ndarray, clusters: Sequence[str], peers: Peers = ()) -> float:
    """McNemar's test for clustered pairs, with the seeds' error added to the passages'.

    The bootstrap's own tails would be too thin where few passages differ.
    """
    totals, sizes = _by_cluster(differences, clusters)
    passage_error = np.sqrt(totals @ totals) / sizes.sum()
    if not passage_error:
        return 1.0
    gaps = _seed_errors(differences, peers, _TAIL_POINTS) - abs(differences.mean())
    return min(1.0, float(2 * ndtr(gaps / passage_error).mean()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false finding among all these tests stays within the level.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return corrected.clip(max=1).tolist()


def _interval(
    outcomes: np.ndarray, clusters: Sequence[str], peers: Peers, lowest: float
) -> tuple[float, float]:
    """Each resample draws the passages anew, and an error for the mean over the seeds."""
    totals, sizes = _by_cluster(outcomes, clusters)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=(_AT_ONCE, len(sizes))) for _ in range(RESAMPLES // _AT_ONCE))
    means = np.concatenate([totals[draw].sum(axis=1) / sizes[draw].sum(axis=1) for draw in draws])
    low, high = np.quantile(means + _seed_errors(outcomes, peers, RESAMPLES), [0.025, 0.975]).clip(lowest, 1)
    return float(low), float(high)


def _by_cluster(outcomes: np.ndarray, clusters: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's total, averaged over the seeds, and its size."""
    _, cluster = np.unique(np.asarray(clusters), return_inverse=True)
    if cluster.max() + 1 < _FEWEST_CLUSTERS:
        cluster = np.arange(len(cluster))
    return np.bincount(cluster, outcomes.mean(axis=0)), np.bincount(cluster)


def _seed_errors(outcomes: np.ndarray, peers: Peers, count: int) -> np.ndarray:
    """Equally likely errors of the mean over the seeds, from Student's t.

    Drawing among the seeds themselves could never leave their range, which for three seeds misses the
    truth one time in four. Seeds can also agree by luck, so the peers' median spread is a floor.
    """
    seeds = len(outcomes)
    if seeds == 1:
        return np.zeros(1)
    typical = np.median(np.var(peers, axis=1, ddof=1)) if peers else 0.0
    variance = max(outcomes.mean(axis=1).var(ddof=1), typical)
    return np.sqrt(variance / seeds) * _t_quantiles(seeds - 1, count)


@cache
def _t_quantiles(freedom: int, count: int) -> np.ndarray:
    return stdtrit(freedom, (np.arange(count) + 0.5) / count)
