"""A weight for each sparse feature, fitted to a softmax over each document's spans and "not stated"."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse

from entityrank.features.fields.cues import (
    FAMILIES,
    HEADING_PRIOR,
    PRIOR,
    SCALES,
    Cues,
    DenseCues,
    by_cue,
    named_keys,
)
from entityrank.text.arrays import Bools, Floats, Ints

_ITERATIONS = 40
_NONE_SCALE = 3.0
# A value's surroundings soon explain the checked rows, which leaves its own words less weight than other rows bear out.
_WORDS_GAIN = 2.5
_FAMILY_NUMBERS = [FAMILIES.index(cue.partition(".")[0]) for cue in SCALES]


class Weights(NamedTuple):
    """`keys` rise. `none` is the score of giving no span."""

    keys: Ints
    values: Floats
    none: float

    @classmethod
    def prior(cls) -> "Weights":
        keys = np.append(named_keys("prior.span", *PRIOR), named_keys("heading.match", *HEADING_PRIOR))
        return cls(
            np.sort(keys),
            np.array([*PRIOR.values(), *HEADING_PRIOR.values()], np.float32)[keys.argsort()],
            0.0,
        )

    def of(self, keys: Ints) -> Floats:
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return self.values[places] * (self.keys[places] == keys)

    def scores(self, cues: Cues) -> np.ndarray:
        return self._pooled(cues, self.of)

    def by_family(self, cues: Cues) -> np.ndarray:
        """What each family of cues adds to each span's score."""
        one_hot = np.eye(len(FAMILIES), dtype=np.float32)
        return self._pooled(
            cues, lambda keys: self.of(keys)[:, None] * one_hot[by_cue(keys, _FAMILY_NUMBERS)]
        )

    @staticmethod
    def _pooled(cues: Cues, weights_of: Callable[[Ints], Floats]) -> np.ndarray:
        units = cues.features @ weights_of(cues.keys)
        for rows, keys, matrix in cues.dense:
            units[rows] += matrix @ weights_of(keys)
        return (cues.pool @ units).astype(np.float64)


class Choice(NamedTuple):
    """One document. `items` has for each span the number of the right value that it is, or -1."""

    cues: Cues
    items: Ints


class Problem:
    """The documents' features in a few matrices, so that any subset of the documents can be fitted."""

    def __init__(self, choices: Sequence[Choice], list_share: float, without: Sequence[str] = ()) -> None:
        cues, prior = [choice.cues for choice in choices], Weights.prior()
        features, self._pool = (
            _diagonal([each.features for each in cues]),
            _diagonal([each.pool for each in cues]),
        )
        keys = np.concatenate([each.keys for each in cues])
        used = keys[np.bincount(features.indices, minlength=len(keys)) > 0]
        self.keys = np.unique(np.concatenate([used, prior.keys, *(each.keys for each in cues[0].dense)]))
        entries = (
            features.data,
            self.keys.searchsorted(keys).astype(np.int32)[features.indices],
            features.indptr,
        )
        self._features = sparse.csr_array(entries, (features.shape[0], len(self.keys)))
        firsts = np.cumsum([0, *(each.pool.shape[1] for each in cues)])
        self._dense = [
            DenseCues(
                np.concatenate([each.units + first for each, first in zip(alike, firsts, strict=False)]),
                self.keys.searchsorted(alike[0].keys),
                np.vstack([each.matrix for each in alike]),
            )
            for alike in zip(*(each.dense for each in cues), strict=True)
        ]
        scales = [scale * (cue.partition(".")[0] not in without) for cue, scale in SCALES.items()]
        self._scales = by_cue(self.keys, np.array(scales, np.float32))
        self._means = prior.of(self.keys) * (self._scales > 0)
        self._list_share = list_share
        self._document = np.repeat(np.arange(len(choices)), [len(choice.items) for choice in choices])
        items = np.concatenate([choice.items for choice in choices])
        self._pool_across, self._features_across = self._pool.T, self._features.T
        self._right = np.flatnonzero(items >= 0)
        owners, self._item = np.unique(
            self._document[self._right] << 20 | items[self._right], return_inverse=True
        )
        self._owner = owners >> 20
        self._starts = self._document.searchsorted(np.arange(len(choices)))
        self._is_absent = np.bincount(self._owner, minlength=len(choices)) == 0

    def fit(self, counted: Bools) -> Weights:
        weights = self._weights_at(self._best_point(counted))
        kept = np.abs(weights.values) > 1e-4
        kept[0] = True
        is_word = by_cue(self.keys, _FAMILY_NUMBERS) == FAMILIES.index("words")
        return Weights(
            self.keys[kept],
            (weights.values * np.where(is_word, _WORDS_GAIN, 1))[kept].astype(np.float32),
            weights.none,
        )

    def _best_point(self, counted: Bools) -> np.ndarray:
        start, options = np.zeros(len(self.keys) + 1), {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-3}
        return scipy.optimize.minimize(
            self._objective, start, (counted,), "L-BFGS-B", True, options=options
        ).x

    def _weights_at(self, point: np.ndarray) -> Weights:
        """A point counts in standard deviations of the prior."""
        values = self._means + self._scales * point[:-1].astype(np.float32)
        return Weights(self.keys, values, _NONE_SCALE * float(point[-1]))

    def _objective(self, point: np.ndarray, counted: Bools) -> tuple[float, np.ndarray]:
        weights = self._weights_at(point)
        loss, slopes = self._loss(self._scores(weights.values) - weights.none, counted)
        gradient = np.append(self._gradient(slopes) * self._scales, -_NONE_SCALE * slopes.sum())
        return loss + point @ point / 2, gradient + point

    def _scores(self, weights: Floats) -> np.ndarray:
        units = self._features @ weights
        for rows, columns, matrix in self._dense:
            units[rows] += matrix @ weights[columns]
        return (self._pool @ units).astype(np.float64)

    def _gradient(self, slopes: np.ndarray) -> Floats:
        units = self._pool_across @ (slopes * (np.abs(slopes) > 1e-12)).astype(
            np.float32
        )  # subnormals are slow
        gradient = self._features_across @ units
        for rows, columns, matrix in self._dense:
            gradient[columns] += units[rows] @ matrix
        return gradient

    def _loss(self, scores: np.ndarray, counted: Bools) -> tuple[float, np.ndarray]:
        """Each right value, over all its mentions, is to beat the wrong spans and "not stated", whose score is 0.

        That in turn is to beat the wrong spans where there is no value, and in a list, since it ends the list.
        """
        odds = np.exp(scores.clip(-200, 200))
        right = np.bincount(self._item, odds[self._right], len(self._owner))
        wrong_odds = odds.copy()
        wrong_odds[self._right] = 0
        wrong = np.add.reduceat(wrong_odds, self._starts) + 1
        total, counts = right + wrong[self._owner], counted[self._owner]
        ends = counted * np.where(self._is_absent, 1, self._list_share)
        loss = counts @ np.log(total / right) + ends @ np.log(wrong)
        slopes = (
            wrong_odds * (np.bincount(self._owner, counts / total, len(wrong)) + ends / wrong)[self._document]
        )
        slopes[self._right] = odds[self._right] * (counts * (1 / total - 1 / right))[self._item]
        return float(loss), slopes


def _diagonal(blocks: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """As `scipy.sparse.block_diag`, which is slow for many blocks."""
    columns, entries = (
        np.cumsum([0, *sizes]) for sizes in zip(*((b.shape[1], b.nnz) for b in blocks), strict=True)
    )
    indices = np.concatenate([b.indices + first for b, first in zip(blocks, columns, strict=False)])
    pointers = np.concatenate(
        [[0], *(b.indptr[1:] + first for b, first in zip(blocks, entries, strict=False))]
    )
    return sparse.csr_array(
        (np.concatenate([b.data for b in blocks]), indices, pointers), (len(pointers) - 1, columns[-1])
    )
