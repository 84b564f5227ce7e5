"""The mention model's arithmetic: a score for each reference, and the gradient of the answer's log-probability.

    blank     b = sum of its slot rows
    reference      c = sum of its slot rows
    candidate e = sum of its name's rows + sum of its mentions' c / mentions ** 0.75
    matches   m = sum over question words of weight * 2 sigmoid(sum of its gate rows) * match_features
    score       = b.(c + e) + out . relu(W [m, reference features, b*c] + U [candidate features, b*e, b, 1])

A candidate's probability is the sum of a softmax over all the references.
"""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.features.cloze.alignment import FULL, MATCH_FEATURES
from entityrank.features.cloze.matches import weigh_match_features
from entityrank.first_stage.mention.inputs import (
    CANDIDATE_FEATURES,
    EMPTY_ROW,
    GATE_ROWS,
    REFERENCE_FEATURES,
    SLOT_ROWS,
    MentionInputs,
)
from entityrank.text.arrays import Bools, Floats, Ints

WIDTH = 32
HIDDEN = 64
POOLING = 0.75  # between a sum of the mentions (0) and their mean (1)
_GATES = 4
_MATCH_SCALE = np.float32(4)
_MATCHES = _GATES * MATCH_FEATURES
_REFERENCE_INPUTS = _MATCHES + REFERENCE_FEATURES + WIDTH
_CANDIDATE_INPUTS = CANDIDATE_FEATURES + 2 * WIDTH + 1
_NEGLIGIBLE = 3e-3


class MentionWeights(NamedTuple):
    """`dense` holds the rows of W, then those of U, then `out`.

    `standard` has each candidate feature's mean and scale.
    """

    slots: Floats
    gates: Floats
    dense: Floats
    standard: Floats


class Pass(NamedTuple):
    """The values of a forward pass."""

    blank: Floats
    contexts: Floats
    entities: Floats
    shares: Floats  # what a mention's context counts for in its candidate
    gates: Floats
    reference_inputs: Floats
    candidate_inputs: Floats
    hidden: Floats
    scores: Floats


class Gradient(NamedTuple):
    """The gradient of each sum of rows."""

    blank: Floats
    contexts: Floats
    entities: Floats
    gates: Floats


def initial_weights(random: np.random.Generator, features: Floats) -> MentionWeights:
    """`features` is a sample of the candidates' features."""
    standard = np.array([features.mean(axis=0), 0.5 / (features.std(axis=0) + 0.05)], np.float32)
    dense = random.normal(0, 0.1, (_REFERENCE_INPUTS + _CANDIDATE_INPUTS + 1, HIDDEN)).astype(np.float32)
    slots = random.standard_normal((SLOT_ROWS, WIDTH), np.float32) * np.float32(0.01)
    slots[EMPTY_ROW] = 0
    return MentionWeights(slots, np.zeros((GATE_ROWS, _GATES), np.float32), dense, standard)


@kernel
def sum_rows(table: Floats, rows: Ints) -> Floats:
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for number in range(len(rows)):
        total = sums[number]
        for row in rows[number]:
            values = table[row]
            for axis in range(len(total)):
                total[axis] += values[axis]
    return sums


@kernel
def forward(weights: MentionWeights, inputs: MentionInputs) -> Pass:
    owners, references, size = inputs.owners, len(inputs.owners), len(inputs.name_rows)
    blank = sum_rows(weights.slots, inputs.blank_rows.reshape(1, -1))[0]
    contexts, entities = (
        sum_rows(weights.slots, inputs.context_rows),
        sum_rows(weights.slots, inputs.name_rows),
    )
    shares = np.zeros(size, np.float32)
    for reference in range(inputs.mentions):
        shares[owners[reference]] += 1
    shares = np.maximum(shares, np.float32(1)) ** np.float32(-POOLING)
    for reference in range(inputs.mentions):
        for axis in range(WIDTH):
            entities[owners[reference], axis] += shares[owners[reference]] * contexts[reference, axis]
    gates = np.float32(2) / (np.float32(1) + np.exp(-sum_rows(weights.gates, inputs.gate_rows)))
    matched = weigh_match_features(gates * inputs.word_weights * _MATCH_SCALE, inputs.match_features)

    scores = np.zeros(references, np.float32)
    reference_inputs = np.empty((references, _REFERENCE_INPUTS), np.float32)
    for reference in range(references):
        for gate in range(_GATES):
            for feature in range(MATCH_FEATURES):
                reference_inputs[reference, gate * MATCH_FEATURES + feature] = matched[
                    gate, reference, feature
                ]
        for feature in range(REFERENCE_FEATURES):
            reference_inputs[reference, _MATCHES + feature] = inputs.reference_features[reference, feature]
        total = np.float32(0)
        for axis in range(WIDTH):
            reference_inputs[reference, _MATCHES + REFERENCE_FEATURES + axis] = (
                blank[axis] * contexts[reference, axis]
            )
            total += blank[axis] * (contexts[reference, axis] + entities[owners[reference], axis])
        scores[reference] = total
    mean, scale = weights.standard
    candidate_inputs = np.ones((size, _CANDIDATE_INPUTS), np.float32)
    for candidate in range(size):
        for feature in range(CANDIDATE_FEATURES):
            candidate_inputs[candidate, feature] = (
                inputs.candidate_features[candidate, feature] - mean[feature]
            ) * scale[feature]
        for axis in range(WIDTH):
            candidate_inputs[candidate, CANDIDATE_FEATURES + axis] = blank[axis] * entities[candidate, axis]
            candidate_inputs[candidate, CANDIDATE_FEATURES + WIDTH + axis] = blank[axis]

    hidden = reference_inputs @ weights.dense[:_REFERENCE_INPUTS]
    shared, out = candidate_inputs @ weights.dense[_REFERENCE_INPUTS:-1], weights.dense[-1]
    for reference in range(references):
        total, own, common = np.float32(0), hidden[reference], shared[owners[reference]]
        for unit in range(HIDDEN):
            own[unit] = max(own[unit] + common[unit], np.float32(0))
            total += own[unit] * out[unit]
        scores[reference] += total
    return Pass(blank, contexts, entities, shares, gates, reference_inputs, candidate_inputs, hidden, scores)


@kernel
def score_errors(scores: Floats, right_references: Bools) -> Floats:
    """The gradient of minus the log-probability of the right references, among those of any weight.

    Negligible references go before normalising: errors that did not sum to zero would push all scores up for ever.
    """
    odds = np.exp(scores - scores.max())
    wanted = np.exp(np.minimum(scores - scores[right_references].max(), np.float32(0))) * right_references
    odds *= odds >= _NEGLIGIBLE
    wanted *= wanted >= _NEGLIGIBLE
    return odds / odds.sum() - wanted / wanted.sum()


@kernel
def backward(
    weights: MentionWeights, inputs: MentionInputs, values: Pass, errors: Floats, dense: Floats
) -> Gradient:
    """Adds the gradient of `weights.dense` to `dense`."""
    owners, blank, out = inputs.owners, values.blank, weights.dense[-1]
    active: Ints = np.flatnonzero(errors)
    units = np.empty((len(active), HIDDEN), np.float32)
    candidate_units = np.zeros((len(values.entities), HIDDEN), np.float32)
    candidate_errors = np.zeros(len(values.entities), np.float32)
    for number, reference in enumerate(active):
        candidate_errors[owners[reference]] += errors[reference]
        for unit in range(HIDDEN):
            units[number, unit] = errors[reference] * out[unit] * (values.hidden[reference, unit] > 0)
            candidate_units[owners[reference], unit] += units[number, unit]
            dense[-1, unit] += errors[reference] * values.hidden[reference, unit]
    involved = np.flatnonzero(candidate_errors)
    candidate_units = candidate_units[involved]
    _add(dense[:_REFERENCE_INPUTS], values.reference_inputs[active].T @ units)
    _add(dense[_REFERENCE_INPUTS:-1], values.candidate_inputs[involved].T @ candidate_units)
    by_reference = units @ weights.dense[:_REFERENCE_INPUTS].T
    by_candidate = candidate_units @ weights.dense[_REFERENCE_INPUTS + CANDIDATE_FEATURES : -1].T

    gradient = Gradient(
        np.zeros_like(blank),
        np.zeros_like(values.contexts),
        np.zeros_like(values.entities),
        np.zeros_like(values.gates),
    )
    for number, candidate in enumerate(involved):
        for axis in range(WIDTH):
            product = by_candidate[number, axis] + candidate_errors[candidate]
            gradient.entities[candidate, axis] = product * blank[axis]
            gradient.blank[axis] += (
                product * values.entities[candidate, axis] + by_candidate[number, WIDTH + axis]
            )
    for reference in range(inputs.mentions):
        for axis in range(WIDTH):
            gradient.contexts[reference, axis] = (
                values.shares[owners[reference]] * gradient.entities[owners[reference], axis]
            )
    for number, reference in enumerate(active):
        for axis in range(WIDTH):
            product = by_reference[number, _MATCHES + REFERENCE_FEATURES + axis] + errors[reference]
            gradient.contexts[reference, axis] += product * blank[axis]
            gradient.blank[axis] += product * values.contexts[reference, axis]
        for word in range(len(values.gates)):
            for gate in range(_GATES):
                total = np.float32(0)
                for feature in range(MATCH_FEATURES):
                    total += by_reference[number, gate * MATCH_FEATURES + feature] * np.float32(
                        inputs.match_features[word, reference, feature]
                    )
                gradient.gates[word, gate] += total
    slope = values.gates * (np.float32(1) - values.gates / np.float32(2))
    gradient.gates[:] *= slope * inputs.word_weights * (_MATCH_SCALE / np.float32(FULL))
    return gradient


@kernel
def _add(total: Floats, more: Floats) -> None:
    for row in range(len(total)):
        for unit in range(HIDDEN):
            total[row, unit] += more[row, unit]
