"""The mention model's arithmetic: a score for each site, and the gradient of the answer's log-probability.

    blank     b = sum of its slot rows
    site      c = sum of its slot rows
    candidate e = sum of its name's rows + sum of its mentions' c / mentions ** 0.75
    matches   m = sum over question words of weight * 2 sigmoid(sum of its gate rows) * signals
    score       = b.(c + e) + out . relu(W [m, site cues, b*c] + U [candidate cues, b*e, b, 1])

A candidate's probability is the sum of a softmax over all the sites.
"""

from typing import NamedTuple

import numpy as np

from entityrank.first_stage.mention_inputs import (
    CANDIDATE_CUES,
    EMPTY_ROW,
    GATE_ROWS,
    SITE_CUES,
    SLOT_ROWS,
    Inputs,
)
from entityrank.templates.cloze.alignment import FULL, SIGNALS
from entityrank.templates.cloze.matching import weigh_signals
from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.kernels import kernel

WIDTH = 32
HIDDEN = 64
POOLING = 0.75  # between a sum of the mentions (0) and their mean (1)
_GATES = 4
_MATCH_SCALE = np.float32(4)
_MATCHES = _GATES * SIGNALS
_SITE_INPUTS = _MATCHES + SITE_CUES + WIDTH
_CANDIDATE_INPUTS = CANDIDATE_CUES + 2 * WIDTH + 1
_NEGLIGIBLE = 3e-3


class Weights(NamedTuple):
    """`dense` holds the rows of W, then those of U, then `out`. `standard` has each candidate cue's mean and scale."""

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
    site_inputs: Floats
    candidate_inputs: Floats
    hidden: Floats
    scores: Floats


class Gradient(NamedTuple):
    """The gradient of each sum of rows."""

    blank: Floats
    contexts: Floats
    entities: Floats
    gates: Floats


def initial_weights(random: np.random.Generator, cues: Floats) -> Weights:
    """`cues` is a sample of the candidates' cues."""
    standard = np.array([cues.mean(axis=0), 0.5 / (cues.std(axis=0) + 0.05)], np.float32)
    dense = random.normal(0, 0.1, (_SITE_INPUTS + _CANDIDATE_INPUTS + 1, HIDDEN)).astype(np.float32)
    slots = random.standard_normal((SLOT_ROWS, WIDTH), np.float32) * np.float32(0.01)
    slots[EMPTY_ROW] = 0
    return Weights(slots, np.zeros((GATE_ROWS, _GATES), np.float32), dense, standard)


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
def forward(weights: Weights, inputs: Inputs) -> Pass:
    owners, sites, size = inputs.owners, len(inputs.owners), len(inputs.name_rows)
    blank = sum_rows(weights.slots, inputs.blank_rows.reshape(1, -1))[0]
    contexts, entities = (
        sum_rows(weights.slots, inputs.context_rows),
        sum_rows(weights.slots, inputs.name_rows),
    )
    shares = np.zeros(size, np.float32)
    for site in range(inputs.mentions):
        shares[owners[site]] += 1
    shares = np.maximum(shares, np.float32(1)) ** np.float32(-POOLING)
    for site in range(inputs.mentions):
        for axis in range(WIDTH):
            entities[owners[site], axis] += shares[owners[site]] * contexts[site, axis]
    gates = np.float32(2) / (np.float32(1) + np.exp(-sum_rows(weights.gates, inputs.gate_rows)))
    matched = weigh_signals(gates * inputs.word_weights * _MATCH_SCALE, inputs.signals)

    scores = np.zeros(sites, np.float32)
    site_inputs = np.empty((sites, _SITE_INPUTS), np.float32)
    for site in range(sites):
        for gate in range(_GATES):
            for signal in range(SIGNALS):
                site_inputs[site, gate * SIGNALS + signal] = matched[gate, site, signal]
        for cue in range(SITE_CUES):
            site_inputs[site, _MATCHES + cue] = inputs.site_cues[site, cue]
        total = np.float32(0)
        for axis in range(WIDTH):
            site_inputs[site, _MATCHES + SITE_CUES + axis] = blank[axis] * contexts[site, axis]
            total += blank[axis] * (contexts[site, axis] + entities[owners[site], axis])
        scores[site] = total
    candidate_inputs = np.ones((size, _CANDIDATE_INPUTS), np.float32)
    for candidate in range(size):
        for cue in range(CANDIDATE_CUES):
            candidate_inputs[candidate, cue] = (
                inputs.candidate_cues[candidate, cue] - weights.standard[0, cue]
            ) * weights.standard[1, cue]
        for axis in range(WIDTH):
            candidate_inputs[candidate, CANDIDATE_CUES + axis] = blank[axis] * entities[candidate, axis]
            candidate_inputs[candidate, CANDIDATE_CUES + WIDTH + axis] = blank[axis]

    hidden = site_inputs @ weights.dense[:_SITE_INPUTS]
    shared, out = candidate_inputs @ weights.dense[_SITE_INPUTS:-1], weights.dense[-1]
    for site in range(sites):
        total, own, common = np.float32(0), hidden[site], shared[owners[site]]
        for unit in range(HIDDEN):
            own[unit] = max(own[unit] + common[unit], np.float32(0))
            total += own[unit] * out[unit]
        scores[site] += total
    return Pass(blank, contexts, entities, shares, gates, site_inputs, candidate_inputs, hidden, scores)


@kernel
def score_errors(scores: Floats, right_sites: Bools) -> Floats:
    """The gradient of minus the log-probability of the right sites, among those of any weight.

    Negligible sites go before normalising: errors that did not sum to zero would push all scores up for ever.
    """
    odds = np.exp(scores - scores.max())
    wanted = np.exp(np.minimum(scores - scores[right_sites].max(), np.float32(0))) * right_sites
    odds *= odds >= _NEGLIGIBLE
    wanted *= wanted >= _NEGLIGIBLE
    return odds / odds.sum() - wanted / wanted.sum()


@kernel
def backward(weights: Weights, inputs: Inputs, values: Pass, errors: Floats, dense: Floats) -> Gradient:
    """Adds the gradient of `weights.dense` to `dense`."""
    owners, blank, out = inputs.owners, values.blank, weights.dense[-1]
    active: Ints = np.flatnonzero(errors)
    units = np.empty((len(active), HIDDEN), np.float32)
    candidate_units = np.zeros((len(values.entities), HIDDEN), np.float32)
    candidate_errors = np.zeros(len(values.entities), np.float32)
    for number, site in enumerate(active):
        candidate_errors[owners[site]] += errors[site]
        for unit in range(HIDDEN):
            units[number, unit] = errors[site] * out[unit] * (values.hidden[site, unit] > 0)
            candidate_units[owners[site], unit] += units[number, unit]
            dense[-1, unit] += errors[site] * values.hidden[site, unit]
    involved = np.flatnonzero(candidate_errors)
    candidate_units = candidate_units[involved]
    _add(dense[:_SITE_INPUTS], values.site_inputs[active].T @ units)
    _add(dense[_SITE_INPUTS:-1], values.candidate_inputs[involved].T @ candidate_units)
    by_site = units @ weights.dense[:_SITE_INPUTS].T
    by_candidate = candidate_units @ weights.dense[_SITE_INPUTS + CANDIDATE_CUES : -1].T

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
    for site in range(inputs.mentions):
        for axis in range(WIDTH):
            gradient.contexts[site, axis] = (
                values.shares[owners[site]] * gradient.entities[owners[site], axis]
            )
    for number, site in enumerate(active):
        for axis in range(WIDTH):
            product = by_site[number, _MATCHES + SITE_CUES + axis] + errors[site]
            gradient.contexts[site, axis] += product * blank[axis]
            gradient.blank[axis] += product * values.contexts[site, axis]
        for word in range(len(values.gates)):
            for gate in range(_GATES):
                total = np.float32(0)
                for signal in range(SIGNALS):
                    total += by_site[number, gate * SIGNALS + signal] * np.float32(
                        inputs.signals[word, site, signal]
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
