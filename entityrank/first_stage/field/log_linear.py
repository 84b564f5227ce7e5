"""A weight for each sparse feature, fitted to a softmax over each document's spans and "not stated"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse

from entityrank.features.fields.cues import FAMILIES, SCALES, Part, by_cue, prior_weights
from entityrank.text.arrays import Bools, Floats, Ints

_ITERATIONS = 40
_NONE_SCALE = 3.0


class Weights(NamedTuple):
    """`keys` rise. `none` is the score of giving no span."""

    keys: Ints
    values: Floats
    none: float

    def of(self, keys: Ints) -> Floats:
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return self.values[places] * (self.keys[places] == keys)

    def scores(self, parts: Sequence[Part]) -> Floats:
        scores = np.zeros(parts[0].pool.shape[0])
        for part in parts:
            (rows, keys, values), (columns, matrix) = part.entries(), part.dense()
            scores += part.pool @ (
                np.bincount(rows, self.of(keys) * values, len(matrix)) + matrix @ self.of(columns)
            )
        return scores

    def by_family(self, parts: Sequence[Part], spans: Ints) -> np.ndarray:
        """For some spans, what each family of cues adds to the score."""
        numbers = [FAMILIES.index(cue.partition(".")[0]) for cue in SCALES]
        sums, one_hot = np.zeros((len(spans), len(FAMILIES))), np.eye(len(FAMILIES))
        for part in parts:
            (rows, keys, values), (columns, matrix) = part.entries(), part.dense()
            pool = part.pool[spans].toarray()
            is_used = pool.any(axis=0)
            rows, keys, values = (each[is_used[rows]] for each in (rows, keys, values))
            sums += pool[:, rows] * (self.of(keys) * values) @ one_hot[by_cue(keys, numbers)]
            sums += pool[:, is_used] @ matrix[is_used] * self.of(columns) @ one_hot[by_cue(columns, numbers)]
        return sums


class Choice(NamedTuple):
    """One document. `items` has for each span the number of the right value that it is, or -1."""

    parts: Sequence[Part]
    items: Ints


class Problem:
    """The documents' features in a few matrices, so that any subset of the documents can be fitted."""

    def __init__(self, choices: Sequence[Choice], list_share: float, without: Sequence[str] = ()) -> None:
        roles = list(zip(*(choice.parts for choice in choices), strict=True))
        parts = [part for role in roles for part in role]
        firsts = np.cumsum([0] + [part.pool.shape[1] for part in parts])
        rows = np.concatenate([part.entries()[0] + first for part, first in zip(parts, firsts, strict=False)])
        keys, values = (np.concatenate([part.entries()[n] for part in parts]) for n in (1, 2))
        dense_keys = [role[0].dense()[0] for role in roles]
        prior = Weights(*prior_weights(), 0)
        self.keys, columns = np.unique(np.concatenate([keys, *dense_keys, prior.keys]), return_inverse=True)
        self._features = sparse.csr_array(
            (values, (rows, columns[: len(keys)])), (firsts[-1], len(self.keys))
        )
        self._dense = [
            (
                slice(firsts[n * len(choices)], firsts[(n + 1) * len(choices)]),
                self.keys.searchsorted(own),
                np.vstack([part.dense()[1] for part in role]),
            )
            for n, (role, own) in enumerate(zip(roles, dense_keys, strict=True))
            if len(own)
        ]
        self._pool = sparse.hstack([_diagonal([part.pool for part in role]) for role in roles], "csr")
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
        return Weights(self.keys[kept], weights.values[kept], weights.none)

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
