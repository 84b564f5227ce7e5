"""The columns of `wh-transformer`: what the stages of pretrained models left on a case."""

import numpy as np
from scipy.special import log_softmax

from entityrank.candidates.case import Case, per_question
from entityrank.features.template import template
from entityrank.text.arrays import Floats, Records, as_matrix, named_columns

READER_COLUMNS = named_columns(
    "was_read log_probability start end overlap over_no_answer answerable is_added"
)
_FURTHEST_BEHIND = 12.0  # in logits
_UNSCORED = 2.0  # a sentence that was passed over is put this far behind the worst that was not
_UNFORESEEN = 0.02  # of its sentence's probability, for a phrase that the phrase model all but rules out
_FOR_CHECK, _TEMPERATURE = 0.7, 2.0


@template(["was_read", "score", "behind_best"], needs=["phrases"])
def transformer_relevance(case: Case) -> Floats:
    """The cross-encoder's logit for the sentence of the candidate's best mention, and how far it is behind the best."""
    scores: dict[int, float] = case.scores.get("transformer_relevance", {})
    gaps = relevance_gaps(case)
    was_read = np.isin(np.arange(len(gaps)), list(scores))
    return _of_own_sentence(case, np.column_stack([was_read, gaps + max(scores.values(), default=0), -gaps]))


@template(READER_COLUMNS)
def transformer(case: Case) -> Floats:
    """The reader's log-probability of the candidate, and how far its edges fall behind the best start and end.

    `overlap` is its expected F1 in characters. `over_no_answer` is its lead over giving no answer, and `answerable`
    that of all spans together. `is_added` marks a span that only the reader found. All are 0 if it was not asked.
    """
    return as_matrix(_read(case))


@template([*(READER_COLUMNS.names or ()), "agreed", "pooled"], needs=["phrases"])
def transformer_check(case: Case) -> Floats:
    """As `transformer`, for the stronger reader and the candidate's own sentence, if that was read.

    `agreed` is the lesser of the two readers' `overlap`. `pooled` is its log-probability by all four models together.
    """
    first, check = _read(case), np.zeros(case.size, READER_COLUMNS)
    check["over_no_answer"] = -np.inf
    for scores in case.scores.get("transformer_check", ()):
        own = scores.columns(case)
        own["was_read"] = case.best(np.isin(case.mentions["sentence"], scores.sentences))[:, 0]
        check = np.where(own["over_no_answer"] > check["over_no_answer"], own, check)
    check["over_no_answer"] = np.nan_to_num(check["over_no_answer"], neginf=0)
    first = first if first["was_read"].any() else check
    agreed = np.minimum(first["overlap"], check["overlap"])
    return np.column_stack([as_matrix(check), agreed, _pooled(case, first, check)])


def sentence_shares(case: Case) -> Floats:
    """The phrase model's probability of each sentence."""
    chances = case.scores_of("phrases").chances
    return np.bincount(case.mentions["sentence"], chances, len(case.passage.bounds) - 1)  # type: ignore[return-value]


def relevance_gaps(case: Case) -> Floats:
    """Each sentence's logit by the cross-encoder, less the best. All are 0 without one."""
    scores: dict[int, float] = case.scores.get("transformer_relevance", {})
    logits = np.full(len(case.passage.bounds) - 1, min(scores.values(), default=0) - _UNSCORED)
    logits[list(scores)] = list(scores.values())
    return logits - logits.max()


@per_question
def _read(case: Case) -> Records:
    readings = case.scores.get("transformer")
    return readings[0].columns(case) if readings else np.zeros(case.size, READER_COLUMNS)


def _pooled(case: Case, first: Records, check: Records) -> Floats:
    def gaps(margins: Floats) -> Floats:
        return (margins - margins.max()).clip(-_FURTHEST_BEHIND)

    share, relevance = _of_own_sentence(
        case, np.column_stack([sentence_shares(case), relevance_gaps(case)])
    ).T
    chances = np.exp(case.scores_of("phrases").columns["log_probability"]) + _UNFORESEEN * share
    read = gaps(first["over_no_answer"])
    checked = np.where(check["was_read"], gaps(check["over_no_answer"]), read - _UNSCORED)
    readers = _FOR_CHECK * checked + (1 - _FOR_CHECK) * read
    return log_softmax((np.log(chances) + relevance + readers) / _TEMPERATURE)


def _of_own_sentence(case: Case, rows: Floats) -> Floats:
    """For each candidate, the row for the sentence of its best mention."""
    scores, columns = case.scores_of("phrases"), np.zeros((case.size, rows.shape[1]), np.float32)
    columns[scores.mentioned] = rows[case.mentions["sentence"][scores.best]]
    return columns
