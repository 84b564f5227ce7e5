"""The training text's commonest words, numbered, with their inverse frequencies."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.statistics.component import Component, Corpus, distinct_sentences
from entityrank.text import arrays
from entityrank.text.arrays import (
    FIRST_WORD,
    NAME,
    RARE_NUMBER,
    RARE_WORD,
    TERM,
    THE_BLANK,
    Bools,
    Floats,
    Ints,
    Terms,
    Tokens,
    slot_of,
)

_MOST_WORDS = 30_000
_LEAST_SENTENCES = 3
_WIDESPREAD = 0.3  # a capitalised word in this share of the groups is no name: Mr., King, I
_ENTITY_IDF = 6.0
_TALLY = np.dtype(
    [(name, np.int64) for name in ("word", "stem", "sentences", "groups", "last_sentence", "last_group")]
)
_TALLY_SLOTS = 1 << 20


@dataclass(frozen=True, eq=False)
class Vocabulary(Component):
    """`idf` is the log of the sentences over those that hold the word's stem; its last entry is for the rest."""

    name = "vocabulary"

    words: Ints
    idf: Floats
    widespread: Bools

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        tally = np.zeros(_TALLY_SLOTS, _TALLY)
        sentences, groups = 0, set()
        for batch in distinct_sentences(corpus, "Counting words", with_questions=True):
            _count(tally, batch.words, batch.lengths, batch.keys, batch.groups)
            sentences += len(batch.lengths)
            groups.update(np.unique(batch.groups).tolist())
        tally = tally[tally["word"] != 0]
        _, stem = np.unique(tally["stem"], return_inverse=True)
        stem_counts = np.bincount(stem, tally["sentences"])[stem]
        order = np.lexsort((tally["word"], -tally["sentences"]))
        order = order[tally["sentences"][order] >= _LEAST_SENTENCES][:_MOST_WORDS]
        rarest = stem_counts[order].min(initial=sentences + 1) / 2
        idf = np.log((sentences + 1) / np.append(stem_counts[order], rarest)).clip(0.1).astype(np.float16)
        widespread = tally["groups"][order] >= max(_WIDESPREAD * len(groups), 3)
        return [cls(tally["word"][order], idf, widespread)]

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def look_up(self, tokens: Tokens) -> Terms:
        return _look_up(tokens, *self._index, self.widespread)

    @cached_property
    def _index(self) -> tuple[Ints, Ints, Floats]:
        return *_hash_table(self.words), self.idf.astype(np.float32)


@per_passage
def passage_terms(case: Case) -> Terms:
    return case.component(Vocabulary).look_up(case.tokens)


@per_question
def question_terms(case: Case) -> Terms:
    return case.component(Vocabulary).look_up(case.asked)


@kernel
def _count(tally: Tokens, words: Tokens, lengths: Ints, keys: Ints, groups: Ints) -> None:
    room = len(tally) * 3 // 4
    for entry in tally:
        room -= entry.word != 0
    start = 0
    for sentence, length in enumerate(lengths):
        for token in words[start : start + length]:
            if token.traits & (arrays.MARKER | arrays.BLANK):
                continue
            entry = tally[slot_of(tally["word"], token.word)]
            if entry.word or room > 0:
                room -= entry.word == 0
                entry.word, entry.stem = token.word, token.stem
                entry.sentences += entry.last_sentence != keys[sentence]
                entry.groups += entry.last_group != groups[sentence]
                entry.last_sentence, entry.last_group = keys[sentence], groups[sentence]
        start += length


@kernel
def _hash_table(words: Ints) -> tuple[Ints, Ints]:
    size = 2
    while size < 2 * len(words):
        size *= 2
    keys, rows = np.zeros(size, np.int64), np.full(size, -1, np.int32)
    for row, word in enumerate(words):
        slot = slot_of(keys, word)
        keys[slot], rows[slot] = word, row
    return keys, rows


@kernel
def _look_up(tokens: Tokens, keys: Ints, rows: Ints, idf: Floats, widespread: Bools) -> Terms:
    terms = np.empty(len(tokens), TERM)
    for place, token in enumerate(tokens):
        found: Any = terms[place]
        row = rows[slot_of(keys, token.word)]
        found.idf = idf[row]
        if token.traits & arrays.BLANK:
            found.term, found.idf = THE_BLANK, 0
        elif token.traits & arrays.MARKER:
            found.term, found.idf = NAME, _ENTITY_IDF
        elif row < 0:
            found.term = RARE_NUMBER if token.traits & arrays.NUMBER else RARE_WORD
        else:
            found.term = FIRST_WORD + row
        is_name = (
            token.traits & arrays.CAPITAL
            and not token.traits & arrays.STOP
            and (row < 0 or not widespread[row])
        )
        found.symbol = NAME if is_name else found.term
    return terms
