"""One weight a column, fitted to the softmax over each question's candidates."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from entityrank._runtime.archive import Members
from entityrank.features.rows import LabelledRows
from entityrank.ranking.scorer import Scores
from entityrank.ranking.settings import Settings
from entityrank.text.arrays import Floats

_PENALTY = 1.0


@dataclass(frozen=True, eq=False)
class Linear:
    """`spreads` are the columns' standard deviations in training. Version 1 files lack them."""

    weights: Scores
    spreads: Scores | None = None

    @classmethod
    def fit(cls, training: LabelledRows, validation: LabelledRows, settings: Settings) -> Self:
        matrix = _on_log_scale(training.matrix)
        counts = np.ones(len(training.sizes)) if training.weights is None else training.weights
        row_counts = np.repeat(counts, training.sizes)
        spreads = _spreads(matrix, row_counts / row_counts.sum())
        scale = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-9)

        def loss_and_gradient(weights: Scores) -> tuple[float, Scores]:
            scores = matrix @ (weights * scale).astype(np.float32)
            log_chances = training.log_softmax(scores.astype(np.float64))
            log_right = training.log_chance_of_right(log_chances)
            wanted = np.exp(
                np.where(training.labels, log_chances - np.repeat(log_right, training.sizes), -np.inf)
            )
            gradient = (row_counts * (np.exp(log_chances) - wanted)).astype(np.float32) @ matrix * scale
            return _PENALTY / 2 * weights @ weights - counts @ log_right, gradient + _PENALTY * weights

        best = scipy.optimize.minimize(loss_and_gradient, np.zeros(len(scale)), jac=True, method="L-BFGS-B")
        return cls(best.x * scale, spreads)

    def score(self, matrix: Floats) -> Scores:
        # Not a matrix product, whose rounding can depend on the number of rows.
        return self.contributions(matrix).sum(axis=1)

    def contributions(self, matrix: Floats) -> Scores:
        return np.column_stack([_on_log_scale(matrix) * self.weights, np.zeros(len(matrix))])

    def importances(self) -> Scores:
        if self.spreads is None:
            raise AttributeError("a linear model of format version 1 has no importances; train it again")
        return np.abs(self.weights) * self.spreads

    def members(self) -> dict[str, Any]:
        return {"weights.npy": self.weights} | ({} if self.spreads is None else {"spreads.npy": self.spreads})

    @classmethod
    def from_members(cls, members: Members) -> Self:
        return cls(members["weights.npy"], members.get("spreads.npy"))


def _on_log_scale(matrix: Floats) -> Floats:
    """There one weight fits small and large counts and positions alike."""
    finite = np.nan_to_num(matrix)
    return np.copysign(np.log1p(np.abs(finite)), finite)


def _spreads(matrix: Floats, shares: Scores) -> Scores:
    """Weighted standard deviations. `einsum` makes no copy of the matrix in double precision."""
    centred = matrix - np.einsum("r,rc->c", shares, matrix).astype(np.float32)
    return np.sqrt(np.einsum("r,rc,rc->c", shares, centred, centred))
