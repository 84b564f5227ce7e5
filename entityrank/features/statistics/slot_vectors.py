"""Which neighbouring words go with the same entities: `mayor ___` with `___ said`, and `in ___` with `visit ___`.

It is a truncated eigendecomposition of counts from the passages alone, so it needs no cross-fitting.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from entityrank.candidates.case import Case
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms
from entityrank.text.arrays import EDGE, RARE_WORD, Floats, Ints, Terms

_KNOWN_WORDS = 3000
_PLACES = 4  # two on each side
_SLOTS = _PLACES * _KNOWN_WORDS
_WIDTH = 24
_PRIOR = 100.0  # added to each slot's count, so that a rare one says little


def slots_around(terms: Terms, starts: Ints, ends: Ints, first: Ints | int, last: Ints | int) -> Ints:
    """For each span, the numbers of the words beside it. Its sentence runs from `first` up to `last`."""
    places = np.array([starts - 2, starts - 1, ends, ends + 1])
    words = np.where((places >= first) & (places < last), terms["symbol"].take(places, mode="clip"), EDGE)
    return np.where(words < _KNOWN_WORDS, words, RARE_WORD).T + np.arange(_PLACES) * _KNOWN_WORDS


def mention_slots(case: Case) -> Ints:
    mentions, bounds = case.mentions, case.passage.bounds
    sentence = bounds[mentions["sentence"]], bounds[mentions["sentence"] + 1]
    return slots_around(passage_terms(case), mentions["start"], mentions["end"], *sentence)


@dataclass(frozen=True, eq=False)
class SlotVectors(Component):
    """Two rows' product grows with how much more often than by chance one entity fills both slots."""

    name = "slot_vectors"
    needs = (Vocabulary,)

    rows: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        from sklearn.utils.extmath import randomized_svd

        pairs = sum(corpus.map(_count_pairs, "Counting neighbours"), sparse.csr_array((_SLOTS, _SLOTS)))
        counts = pairs.sum(axis=1)
        scale = sparse.diags_array((counts + _PRIOR) ** -0.5)
        axes, strengths, _ = randomized_svd(scale @ pairs @ scale, _WIDTH + 1, random_state=corpus.seed)
        # The first axis is only the slots' frequency.
        rows = scale @ (axes * np.sqrt(strengths * counts.sum()))[:, 1:]
        return [cls(rows.astype(np.float16))]

    @cached_property
    def wide(self) -> Floats:
        return self.rows.astype(np.float32)


def _count_pairs(examples: list[TrainingExample]) -> sparse.csr_array:
    """How often two slots stand at different mentions of one entity. Each mention weighs the same."""
    cases = list({id(example.case.passage): example.case for example in examples}.values())
    offsets = np.cumsum([0, *(case.size for case in cases)])
    entities = np.concatenate([case.mentions["candidate"] + offsets[n] for n, case in enumerate(cases)])
    slots = np.concatenate([mention_slots(case) for case in cases])
    others = np.bincount(entities)[entities] - 1
    weights = np.repeat((others > 0) / np.sqrt(others.clip(1)), _PLACES)

    def pairs_within(owners: Ints) -> sparse.csr_array:
        shape = (max(offsets[-1], len(slots)), _SLOTS)
        filled = sparse.csr_array((weights, (np.repeat(owners, _PLACES), slots.ravel())), shape)
        return filled.T @ filled

    return pairs_within(entities) - pairs_within(np.arange(len(slots)))
