"""Stochastic gradient descent for the mention model: AdaGrad on the hashed rows, Adam on the rest."""

import numpy as np

from entityrank.templates.learnt.mention_inputs import Inputs
from entityrank.templates.learnt.mention_network import (
    Weights,
    backward,
    forward,
    initial_weights,
    score_errors,
)
from entityrank.text.arrays import Bools, Floats, Ints, kernel

_BATCH = 16  # questions to each step of Adam


class Trainer:
    """The rates fall to zero over `steps` questions."""

    dense_rate, slot_rate, gate_rate, weight_decay, dropout, caution = 3e-3, 0.1, 0.1, 0.01, 0.0, 1.0

    def __init__(self, steps: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.weights = initial_weights(self._random)
        # AdaGrad's sums do not start from zero, so that one use of a rare row cannot move it far.
        self._squares = tuple(np.full(len(table), self.caution, np.float32) for table in self.weights[:2])
        self._adam = np.zeros((3, *self.weights.dense.shape), np.float32)  # gradient, mean, mean square
        self._steps, self._done = steps, 0

    def learn(self, inputs: Inputs, right: Bools) -> None:
        left = max(1 - self._done / self._steps, 0.02)
        self._done += 1
        rates = self.slot_rate * left, self.gate_rate * left
        _learn(self.weights, inputs, right, *self._squares, self._adam[0], *rates, self.dropout, self._done)
        if self._done % _BATCH == 0:
            _adam_step(
                self.weights.dense,
                self._adam,
                self.dense_rate * left,
                self.weight_decay,
                self._done // _BATCH,
            )


@kernel
def _learn(
    weights: Weights,
    inputs: Inputs,
    right: Bools,
    slot_squares: Floats,
    gate_squares: Floats,
    dense: Floats,
    slot_rate: float,
    gate_rate: float,
    dropout: float,
    seed: int,
) -> None:
    values = forward(weights, inputs)
    gradient = backward(weights, inputs, values, score_errors(values.scores, right[inputs.owners]), dense)
    _descend(
        weights.slots,
        slot_squares,
        inputs.blank_rows.reshape(1, -1),
        gradient.blank.reshape(1, -1),
        slot_rate,
    )
    _descend(weights.slots, slot_squares, inputs.context_rows, gradient.contexts, slot_rate)
    _descend(weights.slots, slot_squares, inputs.name_rows, gradient.entities, slot_rate)
    _descend(weights.gates, gate_squares, inputs.gate_rows, gradient.gates, gate_rate)


@kernel
def _descend(table: Floats, squares: Floats, rows: Ints, gradients: Floats, rate: float) -> None:
    for number in range(len(rows)):
        gradient, square = gradients[number], np.float32(0)
        for axis in range(len(gradient)):
            square += gradient[axis] * gradient[axis]
        if square < 1e-6:
            continue
        for row in rows[number]:
            squares[row] += square
            step, values = np.float32(rate) / np.sqrt(squares[row]), table[row]
            for axis in range(len(gradient)):
                values[axis] -= step * gradient[axis]


@kernel
def _adam_step(dense: Floats, state: Floats, rate: float, decay: float, step: int) -> None:
    values, gradient, mean, square = (
        dense.reshape(-1),
        state[0].reshape(-1),
        state[1].reshape(-1),
        state[2].reshape(-1),
    )
    size, shrink = np.float32(rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)), np.float32(1 - rate * decay)
    for index in range(len(values)):
        # The tiny terms keep an idle unit's averages from becoming subnormal, which is very slow.
        mean[index] += np.float32(0.1) * (gradient[index] + np.float32(1e-20) - mean[index])
        square[index] += np.float32(0.001) * (
            gradient[index] * gradient[index] + np.float32(1e-10) - square[index]
        )
        values[index] = values[index] * shrink - size * mean[index] / np.sqrt(square[index])
        gradient[index] = 0
