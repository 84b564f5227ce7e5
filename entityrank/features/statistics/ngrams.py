"""Trigram language models of the training passages, over words and over clusters of words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from warnings import catch_warnings

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from entityrank._runtime.jit import kernel
from entityrank.data.splits import FOLDS
from entityrank.features.statistics.component import Component, Corpus, distinct_sentences
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.text.arrays import EDGE, FIRST_WORD, RARE_WORD, Floats, Ints, Terms

_MOST_TOKENS = 10_000_000
_MOST_NGRAMS = 700_000
_BIGRAM_PRIOR, _TRIGRAM_PRIOR = 60.0, 12.0  # how many counts the shorter context's estimate is worth


@dataclass(frozen=True, eq=False)
class NgramCounts(Component):
    """Counts of the symbols, and of their pairs and triples seen twice or more. Anonymised text adds none.

    The sorted keys are stored as the `steps` between them, which compress well.
    """

    name = "ngrams"
    cross_fitted = True
    needs = (Vocabulary,)

    unigrams: Ints
    steps: Ints
    counts: Ints

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        (text, fold), symbols = training_symbols(corpus), len(corpus.component(Vocabulary))
        return [cls.of(text[fold != left_out], symbols) for left_out in range(-1, FOLDS)]

    @classmethod
    def of(cls, text: Ints, symbols: int) -> Self:
        digits = text.astype(np.int64) + 1
        pairs = digits[:-1] << 16 | digits[1:]
        counted = [np.unique(ngrams, return_counts=True) for ngrams in (pairs, pairs[:-1] << 16 | digits[2:])]
        keys, counts = map(np.concatenate, zip(*counted, strict=True))
        least = 2
        while np.count_nonzero(counts >= least) > _MOST_NGRAMS:
            least += 1
        kept = counts >= least
        unigrams = np.bincount(text, minlength=symbols).astype(np.int32)
        return cls(unigrams, np.diff(keys[kept], prepend=0), counts[kept].astype(np.int32))

    @cached_property
    def tables(self) -> tuple[Ints, Ints, Ints, int]:
        """What `chances` takes."""
        return self.unigrams, np.cumsum(self.steps), self.counts, int(self.unigrams.sum())


def training_symbols(corpus: Corpus) -> tuple[Ints, Ints]:
    """The distinct sentences end to end, each after two edges; and each symbol's fold."""
    vocabulary = corpus.component(Vocabulary)
    symbols, folds = [np.zeros(0, np.int32)], [np.zeros(0, np.int8)]
    for batch in distinct_sentences(corpus, "Counting n-grams", with_questions=False):
        if sum(map(len, symbols)) < _MOST_TOKENS:
            starts = np.repeat(np.cumsum(batch.lengths) - batch.lengths, 2)
            symbols.append(np.insert(vocabulary.look_up(batch.words)["symbol"], starts, EDGE))
            folds.append(np.repeat(batch.folds.astype(np.int8), batch.lengths + 2))
    return np.concatenate(symbols), np.concatenate(folds)


@kernel
def chances(tables: tuple[Ints, Ints, Ints, int], first: int, second: int, third: int) -> tuple[float, float]:
    """The probability of the third symbol alone, and after the other two."""
    unigrams, keys, counts, total = tables
    context, pair = (first + 1) << 16 | second + 1, (second + 1) << 16 | third + 1
    alone = (unigrams[third] + 1) / (total + len(unigrams))
    after_one = (_count_of(keys, counts, pair) + _BIGRAM_PRIOR * alone) / (unigrams[second] + _BIGRAM_PRIOR)
    triples = _count_of(keys, counts, context << 16 | third + 1)
    return alone, (triples + _TRIGRAM_PRIOR * after_one) / (_count_of(keys, counts, context) + _TRIGRAM_PRIOR)


@kernel
def _count_of(keys: Ints, counts: Ints, key: int) -> int:
    place = np.searchsorted(keys, key)
    return counts[place] if place < len(keys) and keys[place] == key else 0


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
