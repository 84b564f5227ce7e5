"""The phrase model's network: two hidden layers over features and classes, plus a weight for each cross."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entityrank.first_stage.training import Adam, adagrad_step, adam_step
from entityrank.templates.wh.symbols import CLASS_SLOTS, CLASSES
from entityrank.text.arrays import Bools, Floats, Ints

CROSS_BITS = 20
_HIDDEN, _MIDDLE = 192, 64
_RATE, _CROSS_RATE = 0.003, 0.04
BATCH = 32  # questions to each step
_DROPOUT, _CROSS_DROPOUT = 0.15, 0.4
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


class Sample(NamedTuple):
    """Some of a training question's mentions. `lifts` is minus the log of the chance that each had to be kept."""

    inputs: Inputs
    owners: Ints  # their candidates
    lifts: Floats


class Weights(NamedTuple):
    """`output` reads both layers. In a model of the first release, the second has no units."""

    features: Floats
    classes: Floats
    middle: Floats
    output: Floats
    crosses: Floats

    @classmethod
    def drawn(cls, features: int, seed: int) -> "Weights":
        random = np.random.default_rng(seed)
        shapes = (
            (features, _HIDDEN),
            (CLASS_SLOTS * len(CLASSES), _HIDDEN),
            (_HIDDEN, _MIDDLE),
            (_HIDDEN + _MIDDLE,),
        )
        first, classes, middle, output = (
            0.04 * random.standard_normal(shape, np.float32) for shape in shapes
        )
        return cls(first, classes, middle, output, np.zeros(1 << CROSS_BITS, np.float32))

    def hidden(self, inputs: Inputs, kept: Floats | float = 1.0) -> Floats:
        first = (
            np.maximum(inputs.features @ self.features + _one_hot(inputs.classes) @ self.classes, 0) * kept
        )
        return np.hstack([first, np.maximum(first @ self.middle, 0)])

    def scores(self, inputs: Inputs) -> Floats:
        return self.hidden(inputs) @ self.output + self.crosses[inputs.crosses].sum(axis=1)


class Trainer:
    """AdamW for the layers and AdaGrad for the crosses, on the log-probability of the right mentions.

    Adam's rate, times `pace`, falls to zero over this many `questions`. `standard` is that of `Inputs.standardised`.
    """

    def __init__(
        self, questions: int, start: Weights, standard: Floats, seed: int, pace: float = 1.0
    ) -> None:
        self._random, self._standard, self._pace = np.random.default_rng(seed), standard, pace
        self.weights = Weights(*(layer.astype(np.float32) for layer in start))
        self._adams = [Adam.of(layer, memory=0.99, epsilon=1e-3, decay=0.05) for layer in self.weights[:-1]]
        self._cross_squares = np.ones_like(self.weights.crosses)
        self._step, self._done, self._questions = 0, 0, questions

    def learn(self, examples: list[tuple[Sample, Bools]]) -> None:
        for start in range(0, len(examples), BATCH):
            batch = [
                (*inputs, right[owners], lifts)
                for (inputs, owners, lifts), right in examples[start : start + BATCH]
            ]
            *joined, right, lifts = map(np.concatenate, zip(*batch, strict=True))
            sizes = [len(features) for features, *_ in batch]
            self._descend(Inputs(*joined).standardised(self._standard), right, lifts, sizes)

    def _descend(self, inputs: Inputs, right: Bools, lifts: Floats, sizes: Sequence[int]) -> None:
        """One step, on some questions' mentions end to end."""
        weights, width = self.weights, len(self.weights.middle)
        # A question's mentions lose the same units and crosses, so that they stay comparable.
        units, crosses = (
            self._kept(sizes, width, _DROPOUT),
            self._kept(sizes, inputs.crosses.shape[1], _CROSS_DROPOUT),
        )
        hidden = weights.hidden(inputs, units)
        scores = hidden @ weights.output + (weights.crosses[inputs.crosses] * crosses).sum(axis=1) + lifts
        errors = _softmax(scores, sizes) - _softmax(np.where(right, scores, -np.inf), sizes)
        rows = np.flatnonzero(np.abs(errors) > _NEGLIGIBLE)
        errors, hidden = errors[rows], hidden[rows]
        (first, second), (direct, onward) = np.hsplit(hidden, [width]), np.split(weights.output, [width])
        by_second = errors[:, None] * onward * (second > 0)
        by_first = (errors[:, None] * direct + by_second @ weights.middle.T) * units[rows] * (first > 0)
        gradients = (
            inputs.features[rows].T @ by_first,
            _one_hot(inputs.classes[rows]).T @ by_first,
            first.T @ by_second,
            errors @ hidden,
        )
        self._step += 1
        for layer, adam, gradient in zip(weights, self._adams, gradients, strict=False):
            adam.gradient[:] = gradient
            adam_step(layer, adam, self._pace * _RATE * (1 - self._done / self._questions), self._step)
        slots, uses = np.unique(inputs.crosses[rows].ravel(), return_inverse=True)
        by_slot = np.bincount(uses, (errors[:, None] * crosses[rows]).ravel()).astype(np.float32)
        table = weights.crosses.reshape(-1, 1)
        adagrad_step(table, self._cross_squares, slots.reshape(-1, 1), by_slot.reshape(-1, 1), _CROSS_RATE)
        self._done += len(sizes)

    def _kept(self, sizes: Sequence[int], width: int, dropout: float) -> Floats:
        kept = self._random.random((len(sizes), width)) >= dropout
        return np.repeat((kept / (1 - dropout)).astype(np.float32), sizes, axis=0)


def _one_hot(classes: Ints) -> csr_array:
    count, width = classes.shape
    starts = np.arange(0, classes.size + 1, width, dtype=np.int32)
    entries = np.ones(classes.size, np.float32), classes.ravel().astype(np.int32), starts
    return csr_array(entries, (count, CLASS_SLOTS * width))


def _softmax(scores: Floats, sizes: Sequence[int]) -> Floats:
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
