"""The mention model's scores, as columns for the trees."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.features.cloze import alignment
from entityrank.features.cloze.matches import NEAR_BLANK, weighted_match_features
from entityrank.features.cloze.references import references
from entityrank.features.template import template
from entityrank.text.arrays import Floats, Mentions, Records, as_matrix, named_columns

_MENTION_MODEL = named_columns("log_probability best_site focus at_pronouns")
_SLOT_MODEL = named_columns("candidate best_mention with_match")


@template(_MENTION_MODEL, needs=["mentions"])
def mention_model(case: Case) -> Floats:
    """The candidate's log-probability; its best reference's; and the shares of it at that reference and at pronouns."""
    return as_matrix(candidate_scores(case))


@template(_SLOT_MODEL, needs=["mentions"])
def slot_model(case: Case) -> Floats:
    """How well the blank's context suits the contexts of the candidate's mentions, by learnt embeddings.

    `with_match` is the log of a sum over mentions of exp(the mention's fit + 12 x its directional match).
    """
    values = case.scores_of("mentions")
    return as_matrix(
        _slot_fit(
            values.blank,
            values.contexts,
            values.entities,
            weighted_match_features(case)[NEAR_BLANK],
            case.mentions,
        )
    )


@per_question
def candidate_scores(case: Case) -> Records:
    return _by_candidate(case.scores_of("mentions").scores, references(case), len(case.mentions), case.size)


@kernel
def _by_candidate(scores: Floats, references: Mentions, mentions: int, size: int) -> Records:
    odds = np.exp(np.maximum(scores - scores.max(), np.float32(-60)))
    chances = odds / odds.sum()
    total, best, at_pronouns = np.zeros((3, size), np.float32)
    for number, reference in enumerate(references):
        total[reference.candidate] += chances[number]
        best[reference.candidate] = max(best[reference.candidate], chances[number])
        at_pronouns[reference.candidate] += chances[number] * (number >= mentions)
    columns = np.zeros(size, _MENTION_MODEL)
    for candidate, row in enumerate(columns):
        row.log_probability, row.best_site = np.log(total[candidate]), np.log(best[candidate])
        row.focus, row.at_pronouns = (
            best[candidate] / total[candidate],
            at_pronouns[candidate] / total[candidate],
        )
    return columns


@kernel
def _slot_fit(blank: Floats, contexts: Floats, entities: Floats, near: Floats, mentions: Mentions) -> Records:
    columns = np.zeros(len(entities), _SLOT_MODEL)
    for candidate in range(len(entities)):
        for axis in range(len(blank)):
            columns[candidate].candidate += blank[axis] * entities[candidate, axis]
    seen = np.zeros(len(entities), np.bool_)
    for number, mention in enumerate(mentions):
        row, fit = columns[mention.candidate], np.float32(0)
        for axis in range(len(blank)):
            fit += blank[axis] * contexts[number, axis]
        joint = row.candidate + fit + 12 * near[number, alignment.DIRECTIONAL]
        row.best_mention, row.with_match = (
            (max(row.best_mention, fit), np.logaddexp(row.with_match, joint))
            if seen[mention.candidate]
            else (fit, joint)
        )
        seen[mention.candidate] = True
    return columns
