"""Which kinds of entity stand among which words, counted over the training passages' mentions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from entityrank.candidates.case import Case, per_passage
from entityrank.data.splits import FOLDS
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms
from entityrank.text.arrays import EDGE, Floats, Ints, Terms, Tokens

_LABELS = {
    "person": ("PERSON", "PER"),
    "organisation": ("ORG",),
    "place": ("GPE", "LOC", "FAC"),
    "people": ("NORP", "LANGUAGE"),
    "thing": ("PRODUCT", "WORK_OF_ART", "EVENT", "LAW", "MISC"),
    "date": ("DATE",),
    "time": ("TIME",),
    "money": ("MONEY",),
    "percent": ("PERCENT",),
    "duration": ("DURATION",),
    "quantity": ("QUANTITY",),
    "number": ("CARDINAL",),
    "ordinal": ("ORDINAL",),
}
ENTITY_TYPES = tuple(_LABELS)
FIRST_VALUE = ENTITY_TYPES.index("date")  # the kinds before it are names
UNKNOWN = len(ENTITY_TYPES)
BESIDE = 4  # a context's first rows are for the words and word pairs beside it; the rest for words nearby

_NUMBERS = {label: number for number, labels in enumerate(_LABELS.values()) for label in labels}
_ROWS = 65_521
_REACH = 4
_PRIOR = 8.0  # how many mentions the kinds' overall shares are worth in each row


@per_passage
def type_numbers(case: Case) -> Ints:
    """Each candidate's place in `ENTITY_TYPES`, or `UNKNOWN`."""
    return np.array([_NUMBERS.get(candidate.kind, UNKNOWN) for candidate in case.candidates], np.int64)


def context_rows(tokens: Tokens, terms: Terms, starts: Ints, ends: Ints) -> Ints:
    """For each span of tokens, the rows of its context within its sentence."""
    steps = np.arange(_REACH)
    places = np.concatenate([starts[:, None] - 1 - steps, ends[:, None] + steps], axis=1)
    inside = places.clip(0, len(tokens) - 1)
    in_sentence = (inside == places) & (tokens["sentence"][inside] == tokens["sentence"][starts, None])
    symbols = np.where(in_sentence, terms["symbol"][inside], EDGE).astype(np.int64)
    left, right = symbols[:, :_REACH], symbols[:, _REACH:]
    pairs = [side[:, 0] * 40_009 + side[:, 1] for side in (left, right)]
    features = np.column_stack([left[:, 0], right[:, 0], *pairs, left[:, 1:], right[:, 1:]])
    slots = np.array([*range(BESIDE), *[BESIDE] * (_REACH - 1), *[BESIDE + 1] * (_REACH - 1)])
    return (features * 8 + slots) * 1_000_003 % 2_147_483_647 % _ROWS


@dataclass(frozen=True, eq=False)
class TypeCounts(Component):
    """Cross-fitted, because a passage may hold the blanked sentence."""

    name = "kinds"
    cross_fitted = True
    needs = (Vocabulary,)

    counts: Ints  # by row and kind

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        counts = np.zeros((FOLDS, _ROWS * len(ENTITY_TYPES)), np.int32)
        for found in corpus.map(_cells, "Counting kinds"):
            for fold, cells in found:
                np.add.at(counts[fold], cells, 1)
        whole = counts.sum(axis=0, dtype=np.int32)
        return [cls(part.reshape(_ROWS, -1)) for part in (whole, *(whole - counts))]

    @cached_property
    def shares(self) -> Floats:
        totals = self.counts.sum(axis=0) + 1
        return (totals / totals.sum()).astype(np.float32)

    def evidence(self, rows: Ints) -> Floats:
        """For each row and kind, the log of the kind's share there over its share anywhere."""
        counts = self.counts[rows] + _PRIOR * self.shares
        return np.log(counts / counts.sum(axis=-1, keepdims=True) / self.shares)


def _cells(examples: list[TrainingExample]) -> list[tuple[int, Ints]]:
    cells = []
    for case, _, _, fold in {id(example.case.passage): example for example in examples}.values():
        kinds = type_numbers(case)[case.mentions["candidate"]]
        rows = context_rows(case.tokens, passage_terms(case), case.mentions["start"], case.mentions["end"])
        cells.append((fold, (rows * len(ENTITY_TYPES) + kinds[:, None])[kinds != UNKNOWN].ravel()))
    return cells
