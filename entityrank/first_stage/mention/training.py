"""Stochastic gradient descent for the mention model: AdaGrad on the hashed rows, Adam on the rest."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.first_stage.mention.inputs import EMPTY_ROW, MentionInputs
from entityrank.first_stage.mention.network import (
    POOLING,
    MentionWeights,
    backward,
    forward,
    initial_weights,
    score_errors,
)
from entityrank.first_stage.training import Adam, adagrad_step, adam_step
from entityrank.text.arrays import Bools, Floats, Ints, mix

_DENSE_RATE, _SLOT_RATE, _GATE_RATE = 3e-3, 0.2, 0.3
_BATCH = 16  # questions to each step of Adam
_FIRST_SQUARES = 10.0  # AdaGrad's sums start here, so that one use of a rare row cannot move it far
_DROPOUT = 0.3
_TUNING_PACE = 0.5
_PRACTICE_EVERY, _PRACTICE_WEIGHT = 4, 0.3  # a passage has about four questions


class MentionTrainer:
    """The rates fall to nearly zero over `steps` questions. `features` is a sample of the candidates' features.

    With `start`, training goes on from those weights, at lower rates.
    """

    def __init__(self, steps: int, features: Floats, seed: int, start: MentionWeights | None = None) -> None:
        if start is None:
            self._weights, self._pace = initial_weights(np.random.default_rng(seed), features), 1.0
        else:
            slots = start.slots / np.float32(1 - _DROPOUT)
            self._weights = MentionWeights(
                slots, start.gates.copy(), start.dense.copy(), start.standard.copy()
            )
            self._pace = _TUNING_PACE
        self._squares = tuple(np.full(len(table), _FIRST_SQUARES, np.float32) for table in self._weights[:2])
        self._adam = Adam.of(self._weights.dense, memory=0.999, epsilon=0.0, decay=0.01)
        self._steps, self._done = steps, 0

    def learn(self, examples: list[tuple[MentionInputs, Bools]]) -> None:
        for inputs, right in examples:
            self._done += 1
            left = self._pace * max(1 - self._done / (self._steps + 1), 0.02)
            _learn(self._weights, inputs, right, self._squares, self._adam, left, self._done)

    def result(self) -> MentionWeights:
        """The weights to use without dropout."""
        return self._weights._replace(slots=self._weights.slots * np.float32(1 - _DROPOUT))


@kernel
def _learn(
    weights: MentionWeights,
    whole: MentionInputs,
    right: Bools,
    squares: tuple[Floats, ...],
    adam: Adam,
    left: float,
    step: int,
) -> None:
    inputs = MentionInputs(
        whole.owners,
        whole.mentions,
        whole.match_features,
        whole.word_weights,
        whole.gate_rows,
        _dropped(whole.context_rows, 3 * step),
        _dropped(whole.name_rows, 3 * step + 1),
        _dropped(whole.blank_rows, 3 * step + 2),
        whole.reference_features,
        whole.candidate_features,
    )
    slots, rate, (slot_squares, gate_squares) = weights.slots, _SLOT_RATE * left, squares
    values = forward(weights, inputs)
    errors = score_errors(values.scores, right[inputs.owners])
    if errors.any():
        gradient = backward(weights, inputs, values, errors, adam.gradient)
        adagrad_step(
            slots, slot_squares, inputs.blank_rows.reshape(1, -1), gradient.blank.reshape(1, -1), rate
        )
        adagrad_step(slots, slot_squares, inputs.context_rows, gradient.contexts, rate)
        adagrad_step(slots, slot_squares, inputs.name_rows, gradient.entities, rate)
        adagrad_step(weights.gates, gate_squares, inputs.gate_rows, gradient.gates, _GATE_RATE * left)
    if step % _PRACTICE_EVERY == 0 and inputs.mentions:
        practice = practice_gradient(values.contexts[: inputs.mentions], inputs.owners, len(right))
        adagrad_step(
            slots,
            slot_squares,
            inputs.context_rows[: inputs.mentions],
            practice * np.float32(_PRACTICE_WEIGHT),
            rate,
        )
    slots[EMPTY_ROW] = 0
    if step % _BATCH == 0:
        adam_step(weights.dense, adam, _DENSE_RATE * left, step // _BATCH)


@kernel
def _dropped(rows: Ints, seed: int) -> Ints:
    kept = rows.copy()
    flat = kept.reshape(-1)
    for index in range(len(flat)):
        flat[index] = EMPTY_ROW if mix(seed, index) & 1023 < _DROPOUT * 1024 else flat[index]
    return kept


@kernel
def practice_gradient(contexts: Floats, owners: Ints, size: int) -> Floats:
    """Free training examples from the passage alone: blank each mention, and tell its candidate by the other mentions.

    A passage has a dozen times more mentions than questions, and they teach what kind of thing fits a slot.
    """
    counts, sums = np.zeros(size, np.float32), np.zeros((size, contexts.shape[1]), np.float32)
    for mention, context in enumerate(contexts):
        counts[owners[mention]] += 1
        sums[owners[mention]] += context
    shares, priors = (
        np.maximum(counts, np.float32(1)) ** np.float32(-POOLING),
        np.log(counts + np.float32(1e-6)),
    )
    products = contexts @ sums.T
    errors, gradient = np.zeros_like(products), np.zeros_like(contexts)
    for mention, context in enumerate(contexts):
        owner = owners[mention]
        others = counts[owner] - 1
        if others:
            scores = products[mention] * shares + priors
            scores[owner] = (
                products[mention, owner] - (context * context).sum()
            ) * others**-POOLING + np.log(others)
            error = np.exp(scores - scores.max())
            error /= error.sum()
            error[owner] -= 1
            error /= np.sqrt(counts[owner])
            errors[mention] = error * shares
            errors[mention, owner] = error[owner] * others**-POOLING
            gradient[mention] = np.float32(-2) * errors[mention, owner] * context
    gradient += errors @ sums
    gradient += (errors.T @ contexts)[owners[: len(contexts)]]
    return gradient
