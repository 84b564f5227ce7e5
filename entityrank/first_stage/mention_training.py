"""Stochastic gradient descent for the mention model: AdaGrad on the hashed rows, Adam on the rest."""

import numpy as np

from entityrank.first_stage.mention_inputs import EMPTY_ROW, Inputs
from entityrank.first_stage.mention_network import (
    POOLING,
    Weights,
    backward,
    forward,
    initial_weights,
    score_errors,
)
from entityrank.text.arrays import Bools, Floats, Ints, mix
from entityrank.text.kernels import kernel

_DENSE_RATE, _SLOT_RATE, _GATE_RATE = 3e-3, 0.2, 0.3
_WEIGHT_DECAY = 0.01
_BATCH = 16  # questions to each step of Adam
_FIRST_SQUARES = 10.0  # AdaGrad's sums start here, so that one use of a rare row cannot move it far
_DROPOUT = 0.3
_TUNING_PACE = 0.5
_PRACTICE_EVERY, _PRACTICE_WEIGHT = 4, 0.3  # a passage has about four questions


class Trainer:
    """The rates fall to nearly zero over `steps` questions. `cues` is a sample of the candidates' cues.

    With `start`, training goes on from those weights, at lower rates.
    """

    def __init__(self, steps: int, cues: Floats, seed: int, start: Weights | None = None) -> None:
        if start is None:
            self._weights, self._pace = initial_weights(np.random.default_rng(seed), cues), 1.0
        else:
            slots = start.slots / np.float32(1 - _DROPOUT)
            self._weights = Weights(slots, start.gates.copy(), start.dense.copy(), start.standard.copy())
            self._pace = _TUNING_PACE
        self._squares = tuple(np.full(len(table), _FIRST_SQUARES, np.float32) for table in self._weights[:2])
        self._adam = np.zeros((3, *self._weights.dense.shape), np.float32)  # gradient, mean, mean square
        self._steps, self._done = steps, 0

    def learn(self, inputs: Inputs, right: Bools) -> None:
        self._done += 1
        left = self._pace * max(1 - self._done / (self._steps + 1), 0.02)
        _learn(self._weights, inputs, right, self._squares, self._adam, left, self._done)

    def result(self) -> Weights:
        """The weights to use without dropout."""
        return self._weights._replace(slots=self._weights.slots * np.float32(1 - _DROPOUT))


@kernel
def _learn(
    weights: Weights,
    whole: Inputs,
    right: Bools,
    squares: tuple[Floats, ...],
    adam: Floats,
    left: float,
    step: int,
) -> None:
    inputs = Inputs(
        whole.owners,
        whole.mentions,
        whole.signals,
        whole.word_weights,
        whole.gate_rows,
        _dropped(whole.context_rows, 3 * step),
        _dropped(whole.name_rows, 3 * step + 1),
        _dropped(whole.blank_rows, 3 * step + 2),
        whole.site_cues,
        whole.candidate_cues,
    )
    slots, rate = weights.slots, _SLOT_RATE * left
    values = forward(weights, inputs)
    errors = score_errors(values.scores, right[inputs.owners])
    if errors.any():
        gradient = backward(weights, inputs, values, errors, adam[0])
        _descend(slots, squares[0], inputs.blank_rows.reshape(1, -1), gradient.blank.reshape(1, -1), rate)
        _descend(slots, squares[0], inputs.context_rows, gradient.contexts, rate)
        _descend(slots, squares[0], inputs.name_rows, gradient.entities, rate)
        _descend(weights.gates, squares[1], inputs.gate_rows, gradient.gates, _GATE_RATE * left)
    if step % _PRACTICE_EVERY == 0 and inputs.mentions:
        practice = practice_gradient(values.contexts[: inputs.mentions], inputs.owners, len(right))
        _descend(
            slots,
            squares[0],
            inputs.context_rows[: inputs.mentions],
            practice * np.float32(_PRACTICE_WEIGHT),
            rate,
        )
    slots[EMPTY_ROW] = 0
    if step % _BATCH == 0:
        _adam_step(weights.dense, adam, _DENSE_RATE * left, step // _BATCH)


@kernel
def _dropped(rows: Ints, seed: int) -> Ints:
    kept = rows.copy()
    flat = kept.reshape(-1)
    for index in range(len(flat)):
        flat[index] = EMPTY_ROW if mix(seed, index) & 1023 < _DROPOUT * 1024 else flat[index]
    return kept


@kernel
def practice_gradient(contexts: Floats, owners: Ints, size: int) -> Floats:
    """Free lessons from the passage alone: blank each mention, and tell its candidate by the other mentions.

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


@kernel
def _descend(table: Floats, squares: Floats, rows: Ints, gradients: Floats, rate: float) -> None:
    for number in range(len(rows)):
        gradient, square = gradients[number], np.float32(0)
        for axis in range(len(gradient)):
            square += gradient[axis] * gradient[axis]
        if not square:
            continue
        for row in rows[number]:
            squares[row] += square
            step, values = np.float32(rate) / np.sqrt(squares[row]), table[row]
            for axis in range(len(gradient)):
                values[axis] -= step * gradient[axis]


@kernel
def _adam_step(dense: Floats, state: Floats, rate: float, step: int) -> None:
    values, gradient, mean, square = (
        dense.reshape(-1),
        state[0].reshape(-1),
        state[1].reshape(-1),
        state[2].reshape(-1),
    )
    size, shrink = (
        np.float32(rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)),
        np.float32(1 - rate * _WEIGHT_DECAY),
    )
    for index in range(len(values)):
        # The tiny terms keep an idle unit's averages from becoming subnormal, which is very slow.
        mean[index] += np.float32(0.1) * (gradient[index] + np.float32(1e-20) - mean[index])
        square[index] += np.float32(0.001) * (
            gradient[index] * gradient[index] + np.float32(1e-10) - square[index]
        )
        values[index] = values[index] * shrink - size * mean[index] / np.sqrt(square[index])
        gradient[index] = 0
