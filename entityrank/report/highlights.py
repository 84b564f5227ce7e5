"""Cut a text into the stretches that a page shades and underlines."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from entityrank.data.example import Span


class Highlight(NamedTuple):
    """A stretch of text: a mention of the candidate of this `rank`, a word of the question, both or neither."""

    text: str
    rank: int | None
    matched: bool
    in_evidence: bool


def highlights(
    text: str,
    within: Span,
    mentions: Sequence[Iterable[Span]],
    matches: Iterable[Span],
    evidence: Span | None,
) -> list[Highlight]:
    """`mentions` are each candidate's, best first. Where two overlap, the better one's is shown.

    >>> [each[:3] for each in highlights("Bo left.", (0, 8), [[(0, 2)]], [(3, 7)], None)]
    [('Bo', 0, False), (' ', None, False), ('left', None, True), ('.', None, False)]
    """
    marks = np.zeros((3, len(text)), np.int32)
    for number, spans in reversed(list(enumerate(mentions, 1))):
        for start, end in spans:
            marks[0, start:end] = number
    for start, end in matches:
        is_next_word = start > 1 and text[start - 1] == " " and marks[1, start - 2]
        marks[1, start - bool(is_next_word) : end] = 1
    if evidence:
        marks[2, slice(*evidence)] = 1
    first, last = within
    changes = first + 1 + np.flatnonzero(np.diff(marks[:, first:last]).any(axis=0))
    return [
        Highlight(text[start:end], number - 1 if number else None, bool(matched), bool(in_evidence))
        for start, end in pairwise([first, *changes.tolist(), last])
        if start < end
        for number, matched, in_evidence in [marks[:, start].tolist()]
    ]
