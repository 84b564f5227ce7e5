"""The phrase model's network: one hidden layer over cues and classes, plus a weight for each cross."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entityrank.templates.wh.symbols import CLASS_SLOTS, CLASSES, CROSS_BITS
from entityrank.text.arrays import Bools, Floats, Ints

_HIDDEN = 96
_RATE, _CROSS_RATE = 0.004, 0.04
_DECAY = 0.05
_DROPOUT = 0.3
_NEGLIGIBLE = 1e-3  # most mentions are plainly wrong, and leaving them out of the gradient halves the work


class Inputs(NamedTuple):
    """A row for each mention."""

    cues: Floats
    classes: Ints
    crosses: Ints


class Weights(NamedTuple):
    cues: Floats
    classes: Floats
    output: Floats
    crosses: Floats

    def hidden(self, inputs: Inputs) -> Floats:
        return np.maximum(inputs.cues @ self.cues + _one_hot(inputs.classes) @ self.classes, 0)

    def scores(self, inputs: Inputs) -> Floats:
        return self.hidden(inputs) @ self.output + self.crosses[inputs.crosses].sum(axis=1)


class Trainer:
    """AdamW for the layers and AdaGrad for the crosses, on the log-probability of the right mentions.

    Adam's rate falls to zero over this many `questions`.
    """

    def __init__(self, cues: int, questions: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        shapes = ((cues, _HIDDEN), (CLASS_SLOTS * len(CLASSES), _HIDDEN), (_HIDDEN,))
        layers = [0.05 * self._random.standard_normal(shape, np.float32) for shape in shapes]
        self.weights = Weights(*layers, np.zeros(1 << CROSS_BITS, np.float32))  # type: ignore[call-arg]
        self._means, self._squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        self._cross_squares = np.ones(1 << CROSS_BITS, np.float32)
        self._step, self._done, self._questions = 0, 0, questions

    def learn(self, inputs: Inputs, right: Bools, sizes: Sequence[int]) -> None:
        """One step, on some questions' mentions end to end."""
        weights = self.weights
        # A question's mentions lose the same units and crosses, so that they stay comparable.
        units, crosses = (self._kept(sizes, width) for width in (_HIDDEN, inputs.crosses.shape[1]))
        hidden = weights.hidden(inputs) * units
        scores = hidden @ weights.output + (weights.crosses[inputs.crosses] * crosses).sum(axis=1)
        errors = _softmax(scores, sizes) - _softmax(np.where(right, scores, -np.inf), sizes)
        rows = np.flatnonzero(np.abs(errors) > _NEGLIGIBLE)
        errors, hidden = errors[rows], hidden[rows]
        blame = errors[:, None] * weights.output * units[rows] * (hidden > 0)
        self._adam([inputs.cues[rows].T @ blame, _one_hot(inputs.classes[rows]).T @ blame, errors @ hidden])
        slots, uses = np.unique(inputs.crosses[rows].ravel(), return_inverse=True)
        gradient = np.bincount(uses, (errors[:, None] * crosses[rows]).ravel())
        self._cross_squares[slots] += gradient**2
        weights.crosses[slots] -= _CROSS_RATE * gradient / np.sqrt(self._cross_squares[slots])
        self._done += len(sizes)

    def _kept(self, sizes: Sequence[int], width: int) -> Floats:
        kept = self._random.random((len(sizes), width)) >= _DROPOUT
        return np.repeat((kept / (1 - _DROPOUT)).astype(np.float32), sizes, axis=0)

    def _adam(self, gradients: list[Floats]) -> None:
        self._step += 1
        rate = _RATE * (1 - self._done / self._questions)
        unbiased = (1 - 0.99**self._step) ** 0.5 / (1 - 0.9**self._step)
        for layer, gradient, mean, square in zip(
            self.weights, gradients, self._means, self._squares, strict=False
        ):
            mean += 0.1 * (gradient - mean) + 1e-20  # never subnormal, which is slow
            square += 0.01 * (gradient**2 - square) + 1e-20
            layer -= rate * (unbiased * mean / (np.sqrt(square) + 1e-3) + _DECAY * layer)


def _one_hot(classes: Ints) -> csr_array:
    starts = np.arange(0, classes.size + 1, len(CLASSES), dtype=np.int32)
    entries = np.ones(classes.size, np.float32), classes.ravel().astype(np.int32), starts
    return csr_array(entries, (len(classes), CLASS_SLOTS * len(CLASSES)))


def _softmax(scores: Floats, sizes: Sequence[int]) -> Floats:
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
