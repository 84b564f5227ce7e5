"""The phrase model's network. A mention's score is the sum of three parts.

Two hidden layers read its features and classes. Each cross has a weight. And from the question's word vectors, one
hidden layer predicts those of the answer and its neighbours, which the mention's own should be like.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entityrank._runtime.jit import kernel
from entityrank.features.wh.symbols import ASKED_BAGS, BAG_WORDS, CLASS_SLOTS, MENTION_BAGS
from entityrank.first_stage.training import Adam, adam_step
from entityrank.text.arrays import Bools, Floats, Ints

CROSS_BITS = 20
_HIDDEN, _MIDDLE, _ASKING = 192, 64, 64
_ASKED_SCALE, _MENTION_SCALE = 4.0, 0.4
_RATE, _CROSS_RATE = 0.003, 0.04
BATCH = 32  # questions to each step
_DROPOUT, _CROSS_DROPOUT = 0.15, 0.4
_WORD_DROPOUT = 0.25  # this share of the questions must be answered by the features and classes alone
_NEGLIGIBLE = 1e-3  # most mentions are plainly wrong, and leaving them out of the gradient halves the work


class PhraseInputs(NamedTuple):
    """A row for each mention. `words` and `asked` are bags of terms, end to end."""

    features: Floats
    classes: Ints
    crosses: Ints
    words: Ints
    asked: Ints

    @classmethod
    def without_words(cls, features: Floats, classes: Ints, crosses: Ints) -> "PhraseInputs":
        """For a language that has no word vectors."""
        bags = (
            np.zeros((len(features), BAG_WORDS * count), np.int32) for count in (MENTION_BAGS, ASKED_BAGS)
        )
        return cls(features, classes, crosses, *bags)


class Encoding(NamedTuple):
    """`standard` holds each feature's mean, and 1 over its spread. `vectors` has a row for each term."""

    standard: Floats
    vectors: Floats

    def standardised(self, features: Floats) -> Floats:
        centred = features.astype(np.float32, "C")
        centred -= self.standard[0]
        centred *= self.standard[1]
        return centred

    def bags(self, terms: Ints, scale: float) -> Floats:
        """The sum of each bag's vectors, end to end."""
        bags = _counts(terms.reshape(-1, BAG_WORDS), len(self.vectors), scale)
        return (bags @ self.vectors).reshape(len(terms), -1)


class Sample(NamedTuple):
    """Some of a training question's mentions. `lifts` is minus the log of the chance that each had to be kept."""

    inputs: PhraseInputs
    owners: Ints  # their candidates
    lifts: Floats


class PhraseWeights(NamedTuple):
    """`output` reads both layers. A model of format version 1 has no units in `middle` or `asking`."""

    features: Floats
    classes: Floats
    middle: Floats
    output: Floats
    asking: Floats
    expecting: Floats
    crosses: Floats

    @classmethod
    def drawn(cls, encoding: Encoding, classes: int, seed: int) -> "PhraseWeights":
        random, width = np.random.default_rng(seed), encoding.vectors.shape[1]
        shapes = (
            (encoding.standard.shape[1], _HIDDEN),
            (CLASS_SLOTS * classes, _HIDDEN),
            (_HIDDEN, _MIDDLE),
            (_HIDDEN + _MIDDLE,),
            (ASKED_BAGS * width, _ASKING),
        )
        drawn = [0.04 * random.standard_normal(shape, np.float32) for shape in shapes]
        zeros = [np.zeros(shape, np.float32) for shape in ((_ASKING, MENTION_BAGS * width), 1 << CROSS_BITS)]
        return cls(*drawn, *zeros)

    def hidden(self, features: Floats, classes: Ints, kept: Floats | float = 1.0) -> tuple[Floats, Floats]:
        first = features @ self.features
        first += _counts(classes, len(self.classes)) @ self.classes
        np.maximum(first, 0, out=first)
        first *= kept
        return first, np.maximum(first @ self.middle, 0)

    def read_out(self, first: Floats, second: Floats) -> Floats:
        return first @ self.output[: first.shape[1]] + second @ self.output[first.shape[1] :]

    def scores(self, inputs: PhraseInputs, encoding: Encoding) -> Floats:
        """For the mentions of one question."""
        scores = self.read_out(*self.hidden(encoding.standardised(inputs.features), inputs.classes))
        if self.asking.size:
            asking = np.maximum(encoding.bags(inputs.asked[:1], _ASKED_SCALE)[0] @ self.asking, 0)
            scores += encoding.bags(inputs.words, _MENTION_SCALE) @ (asking @ self.expecting)
        return scores + self.crosses[inputs.crosses].sum(axis=1)


class PhraseTrainer:
    """AdamW for the layers and AdaGrad for the crosses, on the log-probability of the right mentions.

    Adam's rate, times `pace`, falls to zero over this many `questions`.
    """

    def __init__(
        self, questions: int, start: PhraseWeights, encoding: Encoding, seed: int, pace: float = 1.0
    ) -> None:
        self._random, self._encoding, self._pace = np.random.default_rng(seed), encoding, pace
        self.weights = PhraseWeights(*(layer.astype(np.float32) for layer in start))
        self._adams = [Adam.of(layer, memory=0.99, epsilon=1e-3, decay=0.05) for layer in self.weights[:-1]]
        self._cross_sums = np.tile(np.array([0, 1], np.float32), (len(start.crosses), 1))
        self._step, self._done, self._questions = 0, 0, questions

    def learn(self, examples: list[tuple[Sample, Bools]]) -> None:
        for start in range(0, len(examples), BATCH):
            batch = [
                (*inputs, right[owners], lifts)
                for (inputs, owners, lifts), right in examples[start : start + BATCH]
            ]
            *joined, right, lifts = map(np.concatenate, zip(*batch, strict=True))
            self._descend(
                PhraseInputs(*joined), right, lifts, np.array([len(features) for features, *_ in batch])
            )

    def _descend(self, inputs: PhraseInputs, right: Bools, lifts: Floats, sizes: Ints) -> None:
        """One step, on some questions' mentions end to end."""
        weights, encoding, question = self.weights, self._encoding, np.repeat(np.arange(len(sizes)), sizes)
        # A question's mentions lose the same units and crosses, so that they stay comparable.
        has_words = self._random.random((len(sizes), 1)) >= _WORD_DROPOUT
        units = self._kept(len(sizes), len(weights.middle), _DROPOUT)[question]
        crosses = (self._kept(len(sizes), inputs.crosses.shape[1], _CROSS_DROPOUT) * has_words)[question]
        asking_units = self._kept(len(sizes), len(weights.expecting), _CROSS_DROPOUT) * has_words
        features, words = encoding.standardised(inputs.features), encoding.bags(inputs.words, _MENTION_SCALE)
        asked = encoding.bags(inputs.asked[np.cumsum(sizes) - sizes], _ASKED_SCALE)
        asking = np.maximum(asked @ weights.asking, 0) * asking_units
        first, second = weights.hidden(features, inputs.classes, units)
        scores = weights.read_out(first, second) + (weights.crosses[inputs.crosses] * crosses).sum(axis=1)
        scores += (words @ (asking @ weights.expecting).T)[np.arange(len(words)), question] + lifts
        errors = _softmax(scores, sizes) - _softmax(np.where(right, scores, -np.inf), sizes)
        rows = np.flatnonzero(np.abs(errors) > _NEGLIGIBLE)
        errors, first, second = errors[rows], first[rows], second[rows]
        direct, onward = np.split(weights.output, [first.shape[1]])
        by_second = errors[:, None] * onward * (second > 0)
        by_first = (errors[:, None] * direct + by_second @ weights.middle.T) * units[rows] * (first > 0)
        by_expected = csr_array((errors, (question[rows], rows)), (len(sizes), len(words))) @ words
        gradients = (
            features[rows].T @ by_first,
            _counts(inputs.classes[rows], len(weights.classes)).T @ by_first,
            first.T @ by_second,
            np.concatenate([errors @ first, errors @ second]),
            asked.T @ (by_expected @ weights.expecting.T * asking_units * (asking > 0)),
            asking.T @ by_expected,
        )
        self._step += 1
        for layer, adam, gradient in zip(weights, self._adams, gradients, strict=False):
            adam.gradient[:] = gradient
            adam_step(layer, adam, self._pace * _RATE * (1 - self._done / self._questions), self._step)
        by_use = (errors[:, None] * crosses[rows]).ravel()
        _cross_step(weights.crosses, self._cross_sums, inputs.crosses[rows].ravel(), by_use)
        self._done += len(sizes)

    def _kept(self, questions: int, width: int, dropout: float) -> Floats:
        return ((self._random.random((questions, width)) >= dropout) / (1 - dropout)).astype(np.float32)


@kernel
def _cross_step(crosses: Floats, sums: Floats, slots: Ints, gradients: Floats) -> None:
    """AdaGrad. For each slot, `sums` has room for this step's gradient, and the sum of all steps' squares."""
    for use, slot in enumerate(slots):
        sums[slot, 0] += gradients[use]
    for slot in slots:
        gradient, sums[slot, 0] = sums[slot, 0], 0
        sums[slot, 1] += gradient * gradient
        crosses[slot] -= _CROSS_RATE * gradient / np.sqrt(sums[slot, 1])


def _counts(numbers: Ints, columns: int, scale: float = 1.0) -> csr_array:
    """For each row of `numbers`, how often it holds each."""
    starts = np.arange(0, numbers.size + 1, numbers.shape[1], dtype=np.int32)
    entries = np.full(numbers.size, scale, np.float32), numbers.ravel().astype(np.int32), starts
    return csr_array(entries, (len(numbers), columns))


def _softmax(scores: Floats, sizes: Ints) -> Floats:
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
