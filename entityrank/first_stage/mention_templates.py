"""The learnt slot model and mention model, as columns for the trees."""

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.first_stage.mention_inputs import inputs_of
from entityrank.first_stage.mention_model import MentionModel
from entityrank.first_stage.mention_network import WIDTH, Pass, forward
from entityrank.templates.cloze import alignment
from entityrank.templates.cloze.matching import weighted_signals
from entityrank.templates.cloze.references import sites
from entityrank.templates.declaring import template
from entityrank.text.arrays import Floats, Mentions
from entityrank.text.kernels import kernel


@template(["log_probability", "best_site", "focus", "at_pronouns"], needs=[MentionModel])
@per_question
def mention_model(case: Case) -> Floats:
    """The candidate's log-probability; its best site's; and the shares of it at that site and at pronouns."""
    return _by_candidate(network_pass(case).scores, sites(case), len(case.mentions), case.size)


@template(["candidate", "best_mention", "with_match"], needs=[MentionModel])
def slot_model(case: Case) -> Floats:
    """How well the blank's context suits the contexts of the candidate's mentions, by learnt embeddings.

    `with_match` is the log of a sum over mentions of exp(the mention's fit + 12 x its directional match).
    """
    values = network_pass(case)
    return _slot_fit(values.blank, values.contexts, values.entities, weighted_signals(case)[0], case.mentions)


@per_question
def network_pass(case: Case) -> Pass:
    return forward(case.statistic(MentionModel).weights, inputs_of(case))


@kernel
def _by_candidate(scores: Floats, sites: Mentions, mentions: int, size: int) -> Floats:
    odds = np.exp(np.maximum(scores - scores.max(), np.float32(-60)))
    chances = odds / odds.sum()
    columns = np.zeros((size, 4), np.float32)
    for number, site in enumerate(sites):
        row = columns[site.candidate]
        row[0], row[1] = row[0] + chances[number], max(row[1], chances[number])
        row[3] += chances[number] * (number >= mentions)
    for row in columns:
        row[0], row[1], row[2], row[3] = np.log(row[0]), np.log(row[1]), row[1] / row[0], row[3] / row[0]
    return columns


@kernel
def _slot_fit(blank: Floats, contexts: Floats, entities: Floats, near: Floats, mentions: Mentions) -> Floats:
    columns = np.zeros((len(entities), 3), np.float32)
    for candidate in range(len(entities)):
        for axis in range(WIDTH):
            columns[candidate, 0] += blank[axis] * entities[candidate, axis]
    seen = np.zeros(len(entities), np.bool_)
    for number, mention in enumerate(mentions):
        row, fit = columns[mention.candidate], np.float32(0)
        for axis in range(WIDTH):
            fit += blank[axis] * contexts[number, axis]
        joint = row[0] + fit + 12 * near[number, alignment.DIRECTIONAL]
        row[1], row[2] = (
            (max(row[1], fit), np.logaddexp(row[2], joint)) if seen[mention.candidate] else (fit, joint)
        )
        seen[mention.candidate] = True
    return columns
