"""The phrase model's network: one hidden layer over features and classes, plus a weight for each cross."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entityrank.first_stage.training import Adam, adagrad_step, adam_step
from entityrank.templates.wh.symbols import CLASS_SLOTS, CLASSES, CROSS_BITS
from entityrank.text.arrays import Bools, Floats, Ints

_HIDDEN = 96
_RATE, _CROSS_RATE = 0.004, 0.04
BATCH = 16  # questions to each step
_DROPOUT = 0.3
_NEGLIGIBLE = 1e-3  # most mentions are plainly wrong, and leaving them out of the gradient halves the work


class Inputs(NamedTuple):
    """A row for each mention."""

    features: Floats
    classes: Ints
    crosses: Ints

    def standardised(self, standard: Floats) -> "Inputs":
        """`standard` holds each feature's mean, and 1 over its spread."""
        mean, scale = standard
        return self._replace(features=(self.features - mean) * scale)


class Weights(NamedTuple):
    features: Floats
    classes: Floats
    output: Floats
    crosses: Floats

    def hidden(self, inputs: Inputs) -> Floats:
        return np.maximum(inputs.features @ self.features + _one_hot(inputs.classes) @ self.classes, 0)

    def scores(self, inputs: Inputs) -> Floats:
        return self.hidden(inputs) @ self.output + self.crosses[inputs.crosses].sum(axis=1)


class Trainer:
    """AdamW for the layers and AdaGrad for the crosses, on the log-probability of the right mentions.

    Adam's rate falls to zero over this many `questions`. `standard` is that of `Inputs.standardised`.
    """

    def __init__(self, questions: int, standard: Floats, seed: int) -> None:
        self._random, self._standard = np.random.default_rng(seed), standard
        shapes = ((standard.shape[1], _HIDDEN), (CLASS_SLOTS * len(CLASSES), _HIDDEN), (_HIDDEN,))
        layers = [0.05 * self._random.standard_normal(shape, np.float32) for shape in shapes]
        self.weights = Weights(*layers, np.zeros(1 << CROSS_BITS, np.float32))  # type: ignore[call-arg]
        self._adams = [Adam.of(layer, memory=0.99, epsilon=1e-3, decay=0.05) for layer in layers]
        self._cross_squares = np.ones(1 << CROSS_BITS, np.float32)
        self._step, self._done, self._questions = 0, 0, questions

    def learn(self, examples: list[tuple[tuple[Inputs, Ints], Bools]]) -> None:
        """With a question's inputs comes each mention's candidate."""
        marked = [(inputs, right[owners]) for (inputs, owners), right in examples if right[owners].any()]
        for start in range(0, len(marked), BATCH):
            inputs, rights = zip(*marked[start : start + BATCH], strict=True)
            joined = Inputs(*map(np.concatenate, zip(*inputs, strict=True)))
            self._descend(joined.standardised(self._standard), np.concatenate(rights), list(map(len, rights)))

    def _descend(self, inputs: Inputs, right: Bools, sizes: Sequence[int]) -> None:
        """One step, on some questions' mentions end to end."""
        weights = self.weights
        # A question's mentions lose the same units and crosses, so that they stay comparable.
        units, crosses = (self._kept(sizes, width) for width in (_HIDDEN, inputs.crosses.shape[1]))
        hidden = weights.hidden(inputs) * units
        scores = hidden @ weights.output + (weights.crosses[inputs.crosses] * crosses).sum(axis=1)
        errors = _softmax(scores, sizes) - _softmax(np.where(right, scores, -np.inf), sizes)
        rows = np.flatnonzero(np.abs(errors) > _NEGLIGIBLE)
        errors, hidden = errors[rows], hidden[rows]
        by_unit = errors[:, None] * weights.output * units[rows] * (hidden > 0)
        gradients = (
            inputs.features[rows].T @ by_unit,
            _one_hot(inputs.classes[rows]).T @ by_unit,
            errors @ hidden,
        )
        self._step += 1
        for layer, adam, gradient in zip(weights, self._adams, gradients, strict=False):
            adam.gradient[:] = gradient
            adam_step(layer, adam, _RATE * (1 - self._done / self._questions), self._step)
        slots, uses = np.unique(inputs.crosses[rows].ravel(), return_inverse=True)
        by_slot = np.bincount(uses, (errors[:, None] * crosses[rows]).ravel()).astype(np.float32)
        table = weights.crosses.reshape(-1, 1)
        adagrad_step(table, self._cross_squares, slots.reshape(-1, 1), by_slot.reshape(-1, 1), _CROSS_RATE)
        self._done += len(sizes)

    def _kept(self, sizes: Sequence[int], width: int) -> Floats:
        kept = self._random.random((len(sizes), width)) >= _DROPOUT
        return np.repeat((kept / (1 - _DROPOUT)).astype(np.float32), sizes, axis=0)


def _one_hot(classes: Ints) -> csr_array:
    starts = np.arange(0, classes.size + 1, len(CLASSES), dtype=np.int32)
    entries = np.ones(classes.size, np.float32), classes.ravel().astype(np.int32), starts
    return csr_array(entries, (len(classes), CLASS_SLOTS * len(CLASSES)))


def _softmax(scores: Floats, sizes: Sequence[int]) -> Floats:
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
