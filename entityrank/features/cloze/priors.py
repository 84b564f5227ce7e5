"""What a candidate's spelling and word vector say of it, and where it stands beside a blank in the passage."""

import numpy as np

from entityrank.candidates.case import Case, per_passage
from entityrank.data.example import ENTITY_MARKER
from entityrank.features.statistics.answer_counts import VIEWS, AnswerCounts, name_rows
from entityrank.features.statistics.blank_vectors import (
    BlankVectors,
    asked_vectors,
    blank_context,
    name_vectors,
    vectors_of,
)
from entityrank.features.template import template
from entityrank.text.arrays import Floats, is_content, spellings

_FARTHEST = 1000


@template([*VIEWS, "worst_word", "best_word"], needs=[AnswerCounts])
def answer_prior(case: Case) -> Floats:
    """The summed log-ratios to chance of right answers with the candidate's words, and its first and last letters."""
    owners, views, rows = name_rows(case)
    ratios, columns = case.component(AnswerCounts).log_ratios[rows], np.zeros((case.size, len(VIEWS) + 2))
    *_, worst_word, best_word = columns.T
    is_word = views == VIEWS.index("words")
    np.add.at(columns, (owners, views), ratios)
    np.minimum.at(worst_word, owners[is_word], ratios[is_word])
    np.maximum.at(best_word, owners[is_word], ratios[is_word])
    return columns.astype(np.float32)


@template(["tokens_before", "tokens_after", "mentions_before", "mentions_after", "near", "wide", "place"])
@per_passage
def blank_distance(case: Case) -> Floats:
    """Where the passage held the blanked sentence: the tokens to the nearest mention on each side, the mentions on
    each, and their sums fading over 15 and 60 tokens. Otherwise the question counts as following the passage."""
    gap = len(case.tokens) if case.passage.gap is None else case.passage.gap
    after = case.mentions["start"] >= gap
    distance = np.minimum(np.abs(case.mentions["start"] - gap) + after, _FARTHEST)
    sides = np.column_stack([~after, after])
    nearest = _FARTHEST - case.best(sides * (_FARTHEST - distance)[:, None])
    sums = case.total(np.column_stack([sides, np.exp(-distance / 15), np.exp(-distance / 60)]))
    place = -1 if case.passage.gap is None else gap / len(case.tokens)
    return np.column_stack([nearest, sums, np.full(case.size, place)])


@template(["letters", "in_question", "in_neighbours", "inside_others", "holds_others"])
def shared_letters(case: Case) -> Floats:
    """For scripts whose letters carry meaning: the share of the name's letters in the question and in the words
    beside the blank, and the mentions of the candidates whose names hold it or lie inside it."""
    words = spellings(case.question.text, case.asked)
    words[case.blank] = ""
    letter_sets = set("".join(words)), set("".join(words[max(case.blank - 1, 0) : case.blank + 2]))
    names = _names(case)
    met = [[sum(map(each.__contains__, name)) / max(len(name), 1) for each in letter_sets] for name in names]
    return np.column_stack([list(map(len, names)), met, _nesting(case)])


def _names(case: Case) -> list[str]:
    return ["" if ENTITY_MARKER.fullmatch(c.name) else c.name for c in case.candidates]


@per_passage
def _nesting(case: Case) -> Floats:
    names, columns = _names(case), np.zeros((case.size, 2), np.float32)
    inside_others, holds_others = columns.T
    numbers = {name: number for number, name in enumerate(names)}
    counts = np.bincount(case.mentions["candidate"], minlength=case.size)
    for outer, name in enumerate(names):
        ends = {part for cut in range(1, len(name)) for part in (name[:cut], name[cut:])}
        for inner in (numbers[part] for part in ends if part in numbers):
            inside_others[inner] += counts[outer]
            holds_others[outer] += counts[inner]
    return columns


_LIKENESSES = ("far_left", "left", "right", "far_right", "question")
_SAME = 0.999


@template(
    ["predicted", "lift", "usual", *_LIKENESSES, "nearest", "left_alike", "right_alike", "sides_alike"],
    needs=[BlankVectors],
)
def vector_fit(case: Case) -> Floats:
    """The candidate's cosine with the vector predicted for the blank, with that less the usual answer's, and with the
    usual answer's; with the blank's neighbours, the question, and its nearest other word; and how alike the
    neighbours of a mention and of the blank are."""
    names, context, weights = name_vectors(case), blank_context(case), case.component(BlankVectors).wide
    lift = context.ravel() @ weights[:-1]
    targets = np.vstack([lift + weights[-1], lift, weights[-1], context])
    targets /= np.linalg.norm(targets, axis=1, keepdims=True).clip(1e-9)
    cosines = names @ asked_vectors(case)[is_content(case.asked)].T
    nearest = np.max(cosines, axis=1, where=cosines < _SAME, initial=0)
    left, right = (side @ own for side, own in zip(_mention_sides(case), context[1:3], strict=True))
    return np.column_stack(
        [names @ targets.T, nearest, case.best(np.column_stack([left, right, left + right]))]
    )


@per_passage
def _mention_sides(case: Case) -> tuple[Floats, Floats]:
    padded = np.pad(vectors_of(spellings(case.passage.text, case.tokens), case.pipeline), ((1, 1), (0, 0)))
    return padded[case.mentions["start"]], padded[case.mentions["end"] + 1]
