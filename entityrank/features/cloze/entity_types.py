"""What kind of thing a candidate is, against what the blank asks for."""

import numpy as np

from entityrank.candidates.case import Case, per_passage
from entityrank.features.statistics.type_counts import (
    BESIDE,
    ENTITY_TYPES,
    FIRST_VALUE,
    UNKNOWN,
    TypeCounts,
    context_rows,
    type_numbers,
)
from entityrank.features.statistics.vocabulary import Vocabulary, question_terms
from entityrank.features.template import template
from entityrank.text.arrays import NOT_CONTENT, Floats

_BESIDE_WEIGHT, _NEARBY_WEIGHT = 0.65, 0.4  # the words of a context are not independent witnesses


@template([*ENTITY_TYPES, "unknown", "value"])
@per_passage
def entity_kind(case: Case) -> Floats:
    """The candidate's kind, and whether that is a date or number of any sort."""
    kinds = type_numbers(case)
    is_value = (kinds >= FIRST_VALUE) & (kinds != UNKNOWN)
    return np.column_stack([np.eye(UNKNOWN + 1, dtype=np.float32)[kinds], is_value])


@template(["log_probability", "lift", "beside", "name_or_value"], needs=[TypeCounts])
def kind_fit(case: Case) -> Floats:
    """How likely the blank's context makes the candidate's kind, by naive Bayes over the training mentions.

    `lift` is relative to the kind's usual share, and `beside` is the same for the nearest words alone.
    A candidate of unknown kind counts as a name of any kind.
    """
    counts, blank = case.component(TypeCounts), np.array([case.blank])
    evidence = counts.evidence(context_rows(case.asked, question_terms(case), blank, blank + 1)[0])
    beside, nearby = _BESIDE_WEIGHT * evidence[:BESIDE].sum(0), _NEARBY_WEIGHT * evidence[BESIDE:].sum(0)
    chances = counts.shares * np.exp([beside + nearby, beside, 0 * beside])
    chances /= chances.sum(axis=1, keepdims=True)
    names, values = chances[:, :FIRST_VALUE].sum(axis=1), chances[0, FIRST_VALUE:].sum()
    whole, nearest, usual = np.log(np.column_stack([chances, names]))
    family = np.log([*[names[0]] * FIRST_VALUE, *[values] * (UNKNOWN - FIRST_VALUE), names[0]])
    return np.column_stack([whole, whole - usual, nearest - usual, family])[type_numbers(case)]


@template(["asked", "before_blank", "after_blank", "length"], needs=[Vocabulary])
def name_words(case: Case) -> Floats:
    """The IDF of the question's words that are part of the candidate's names, as in `within ___ days`."""
    owners, lengths, _, words = case.passage.names.T
    is_free = (case.asked["candidate"] < 0) & (
        (case.asked["traits"] & NOT_CONTENT == 0) | _beside_blank(case)
    )
    rows, places = np.nonzero((words[:, None] == case.asked["word"]) & is_free)
    shared = np.zeros((case.size, len(case.asked) + 1), np.float32)  # a spare place stands for either edge
    shared[owners[rows], places] = question_terms(case)["idf"][places]
    longest = np.zeros(case.size)
    np.maximum.at(longest, owners, lengths)
    return np.column_stack(
        [shared.sum(axis=1), shared[:, case.blank - 1], shared[:, case.blank + 1], longest]
    )


def _beside_blank(case: Case) -> np.ndarray:
    return np.abs(np.arange(len(case.asked)) - case.blank) == 1
