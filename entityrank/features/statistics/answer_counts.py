"""How often the words and letters of a candidate's name belonged to a right answer, over the training questions."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self
from zlib import crc32

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.data.example import ENTITY_MARKER
from entityrank.data.splits import FOLDS
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.text.arrays import Floats, Ints

VIEWS = ("words", "new_words", "first_letter", "last_letter")
_ROWS = 65_521
_PRIOR = 6.0  # how many right answers the usual rate is worth in each row


@per_question
def name_rows(case: Case) -> tuple[Ints, Ints, Ints]:
    """An entry for each word or letter of each name: the candidate, the place in `VIEWS`, and the row.

    `new_words` are the words that the passage lacks, counted a second time.
    """
    owners, _, _, words = case.passage.names.T
    is_marker = np.array([bool(ENTITY_MARKER.fullmatch(c.name)) for c in case.candidates], np.bool_)
    words = words * ~is_marker[owners]  # a marker's number must not count
    is_new, everyone = ~np.isin(words, case.tokens["word"]), np.arange(case.size)
    letters = np.array([_edge_letters(c.name) for c in case.candidates], np.int64).reshape(-1, 2).T
    keys = words, words[is_new], *(letters * ~is_marker)
    views = np.repeat(np.arange(len(VIEWS)), list(map(len, keys)))
    rows = np.concatenate(keys) % _ROWS + views * _ROWS
    return np.concatenate([owners, owners[is_new], everyone, everyone]), views, rows


@lru_cache(maxsize=65536)
def _edge_letters(name: str) -> tuple[int, ...]:
    return tuple(crc32(edge.lower().encode(errors="replace")) for edge in (name[:1], name[-1:]))


@dataclass(frozen=True, eq=False)
class AnswerCounts(Component):
    """For each row, the square roots of the right answers that had it, and of as many as chance would give."""

    name = "answers"
    cross_fitted = True

    right: Floats
    expected: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        counts = sum(corpus.map(_count, "Counting answers"), np.zeros((FOLDS, 2, len(VIEWS) * _ROWS)))
        whole = counts.sum(axis=0)
        return [cls(*np.sqrt(part.clip(0)).astype(np.float16)) for part in (whole, *(whole - counts))]

    @cached_property
    def log_ratios(self) -> Floats:
        right, expected = np.square([self.right, self.expected], dtype=np.float32)
        return np.log((right + _PRIOR) / (expected + _PRIOR))


def _count(examples: list[TrainingExample]) -> np.ndarray:
    counts = np.zeros((FOLDS, 2, len(VIEWS) * _ROWS))
    for case, right, _, fold in examples:
        if right.any():
            (owners, _, rows), (found, expected) = name_rows(case), counts[fold]
            np.add.at(found, rows, right[owners])
            np.add.at(expected, rows, right.mean())
    return counts
