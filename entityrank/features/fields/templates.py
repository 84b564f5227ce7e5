"""The templates of a table's fields. They are the same for every field, so one learner serves a whole table."""

from typing import cast

import numpy as np
from scipy.special import softmax

from entityrank.candidates.case import Case, per_question
from entityrank.candidates.fields import FieldPassage, FieldValue
from entityrank.features.fields.cues import FAMILIES
from entityrank.features.template import TemplateFunction, template
from entityrank.text.arrays import Floats

_MOST_LOG_ODDS = 60


def _as_odds(log_odds: object) -> Floats:
    """The linear learner reads its columns on a log scale, on which these are the log-odds again."""
    bounded = np.clip(np.asarray(log_odds, float), -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
    return np.copysign(np.expm1(np.abs(bounded)), bounded)


def _values(case: Case) -> tuple[FieldValue, ...]:
    return cast(tuple[FieldValue, ...], case.candidates)


@per_question
def _parts(case: Case) -> Floats:
    return np.array([each.parts or [0] * len(FAMILIES) for each in _values(case)])


def _family(family: str) -> TemplateFunction:
    @template(needs=["fields"])
    def part(case: Case) -> Floats:
        return _as_odds(_parts(case)[:, FAMILIES.index(family)])

    part.__name__ = part.__qualname__ = f"field_{family}"
    return part


(
    field_words,
    field_meaning,
    field_shape,
    field_type,
    field_neighbours,
    field_layout,
    field_position,
    field_repetition,
    field_syntax,
    field_heading,
    field_prior,
) = map(
    _family,
    [
        "words",
        "meaning",
        "shape",
        "type",
        "neighbours",
        "layout",
        "position",
        "repetition",
        "syntax",
        "heading",
        "prior",
    ],
)


@template(["rest", "log_odds", "log_probability", "behind_best", "is_none", "field"], needs=["fields"])
def field_model(case: Case) -> Floats:
    """`rest` is what a value's other mentions, and the field's own rate, add to the families' parts."""
    log_odds, is_none = np.array([(each.log_odds, not each.mentions) for each in _values(case)]).T
    relative = log_odds - np.logaddexp.reduce(log_odds), log_odds.max() - log_odds
    columns = _as_odds(np.column_stack([log_odds - _parts(case).sum(axis=1), log_odds, *relative]))
    return np.column_stack([columns, is_none, np.full(case.size, cast(FieldPassage, case.passage).field)])


@template(["same", "overlap", "within", "around"], needs=["fields"])
def field_rivals(case: Case) -> Floats:
    """How surely another field has taken this value, or its words; and this field's chance within it, and around."""
    own, columns = _values(case)[:-1], np.zeros((case.size, 4))
    for candidates in [*cast(FieldPassage, case.passage).others, _values(case)] if own else ():
        if not (other := candidates[:-1]):
            continue
        chances = softmax([each.log_odds for each in candidates])[:-1]
        (start, end), (first, last) = (
            np.array([each.mentions[0] for each in values if each.mentions]).T for values in (own, other)
        )
        start, end = start[:, None], end[:, None]
        is_same = np.equal.outer(*([each.name.casefold() for each in values] for values in (own, other)))
        if candidates is case.candidates:
            columns[:-1, 2] = ((start <= first) & (last <= end) & ~is_same) @ chances
            columns[:-1, 3] = ((first <= start) & (end <= last) & ~is_same) @ chances
        else:
            taken = np.column_stack(
                [is_same @ chances, ((start < last) & (first < end) & ~is_same) @ chances]
            )
            columns[:-1, :2] = np.maximum(columns[:-1, :2], taken)
    return _as_odds(columns)
