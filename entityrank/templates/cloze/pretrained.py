"""How well a candidate suits the blank, by the spaCy pipeline's word vectors."""

import numpy as np

from entityrank.candidates.case import Case, per_passage
from entityrank.corpus.blank_vectors import (
    BlankVectors,
    asked_vectors,
    blank_context,
    name_vectors,
    vectors_of,
)
from entityrank.templates.declaring import template
from entityrank.text.arrays import Floats, is_content, spellings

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
    padded = np.pad(vectors_of(spellings(case.passage.text, case.tokens), case._pipeline), ((1, 1), (0, 0)))
    return padded[case.mentions["start"]], padded[case.mentions["end"] + 1]
