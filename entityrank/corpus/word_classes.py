"""A trigram language model over clusters of the vocabulary, which says how grammatical a sentence is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from warnings import catch_warnings

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from entityrank.corpus.component import Component, Corpus
from entityrank.corpus.ngrams import NgramCounts, training_symbols
from entityrank.corpus.vectors import WordVectors
from entityrank.corpus.vocabulary import FIRST_WORD, RARE_WORD, Terms
from entityrank.data.splits import FOLDS
from entityrank.text.arrays import Floats, Ints

_OWN_CLASSES = 150  # the commonest words, which are mostly grammar, stay apart
_CLUSTERS = 200


@dataclass(frozen=True, eq=False)
class ClassNgrams(Component):
    """`classes` has an entry for each symbol. The other arrays are those of `NgramCounts`."""

    name = "class_ngrams"
    cross_fitted = True
    needs = (WordVectors,)

    classes: Ints
    unigrams: Ints
    steps: Ints
    counts: Ints

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        classes = _cluster(corpus.component(WordVectors).unit, corpus.seed)
        text, fold = training_symbols(corpus)
        parts = (NgramCounts.of(classes[text[fold != left]], classes.max() + 1) for left in range(-1, FOLDS))
        return [cls(classes, **part.arrays()) for part in parts]

    def classed(self, terms: Terms) -> Terms:
        classed = terms.copy()
        classed["symbol"] = self.classes[terms["symbol"]]
        return classed

    @cached_property
    def ngrams(self) -> NgramCounts:
        return NgramCounts(self.unigrams, self.steps, self.counts)


def _cluster(vectors: Floats, seed: int) -> Ints:
    first = FIRST_WORD + _OWN_CLASSES
    classes = np.arange(len(vectors), dtype=np.int32)
    classes[first:] = RARE_WORD
    if len(known := first + np.flatnonzero(vectors[first:].any(axis=1))):
        starts = np.random.default_rng(seed).choice(known, min(_CLUSTERS, len(known)), replace=False)
        with threadpool_limits(1), catch_warnings(action="ignore"):  # an empty cluster does no harm
            classes[known] = (
                first + scipy.cluster.vq.kmeans2(vectors[known], vectors[starts], minit="matrix")[1]
            )
    return classes
