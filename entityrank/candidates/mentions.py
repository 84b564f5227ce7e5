"""A passage's candidates and their mentions, from its tokens: those given, its markers, its names or its words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from entityrank.candidates.name_matching import Found, NameMatcher, Words, locate
from entityrank.candidates.names import find_entities
from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Phrase
from entityrank.text.arrays import (
    MARKER,
    MENTION,
    NOT_CONTENT,
    Ints,
    Mentions,
    Tokens,
    spellings,
)
from entityrank.text.kernels import kernel
from entityrank.text.languages import get_language
from entityrank.text.sentences import Sentence
from entityrank.text.tokenizing import tokenize_phrase


class Located(NamedTuple):
    """Candidates in order of first mention and then of name, which is the order that breaks ties.

    `names` has a row for each word of each name and alias: candidate, the name's length, form, word.
    """

    candidates: tuple[Candidate, ...]
    mentions: Mentions
    names: Ints


def find_candidates(example: Example, tokens: Tokens, unmentioned: Sentence, any_word_but: int) -> Located:
    """Also sets each token's `candidate`. Where any word may be the answer, so may those of `unmentioned`."""
    if example.candidates is not None:
        return _given(example, example.candidates, tokens)
    spans, first_offsets, names = _marker_spans(tokens)
    if len(spans):
        markers = tuple(_bare(example.passage[start:end]) for start, end in first_offsets.tolist())
        return Located(markers, _as_mentions(tokens, spans), names)
    if not get_language(example.language).has_capitals:
        return _words(example.passage, tokens, unmentioned, NOT_CONTENT)
    if any_word_but:
        return _words(example.passage, tokens, unmentioned, any_word_but)
    return _given(example, _names(example.passage, tokens), tokens)


def matcher_of(names: Ints) -> NameMatcher:
    owners, lengths, forms, words = map(tuple, names.T.tolist())
    rows, row = [], 0
    while row < len(owners):
        rows.append((owners[row], forms[row : row + lengths[row]], words[row : row + lengths[row]]))
        row += lengths[row]
    return NameMatcher(rows)


def match_names(tokens: Tokens, matcher: NameMatcher) -> Found:
    return matcher.find(tokens["form"].tolist(), tokens["word"].tolist())


def _given(example: Example, given: Sequence[Candidate], tokens: Tokens) -> Located:
    def spelt(candidates: Sequence[Candidate]) -> list[tuple[int, Words, Words]]:
        return [
            (number, *_spelling(name, example.tokenized, example.language))
            for number, candidate in enumerate(candidates)
            if not isinstance(candidate, Phrase)  # there are hundreds, and each comes with its mentions
            for name in (candidate.name, *candidate.aliases)
        ]

    def match(unplaced: list[Candidate]) -> Found:
        return match_names(tokens, NameMatcher(spelt(unplaced))) if unplaced else []

    candidates, spans = locate(given, match, lambda: (tokens["start"], tokens["end"]))
    rows = [
        (n, len(words), *word)
        for n, forms, words in spelt(candidates)
        for word in zip(forms, words, strict=True)
    ]
    return Located(candidates, _as_mentions(tokens, spans), np.array(rows, np.int64).reshape(-1, 4))


def _words(text: str, tokens: Tokens, unmentioned: Sentence, barred: int) -> Located:
    places = np.flatnonzero(tokens["traits"] & barred == 0)
    _, firsts, numbers = np.unique(tokens["word"][places], return_index=True, return_inverse=True)
    spans = np.column_stack([np.argsort(np.argsort(firsts))[numbers], places, places + 1]).astype(np.int32)
    own, others = tokens[places[np.sort(firsts)]], unmentioned.tokens
    others = others[(others["traits"] & barred == 0) & ~np.isin(others["word"], tokens["word"])]
    others = others[np.sort(np.unique(others["word"], return_index=True)[1])]
    named, written = np.concatenate([own, others]), spellings(text, own) + spellings(unmentioned.text, others)
    names = np.column_stack(
        [np.arange(len(named)), np.ones(len(named), np.int64), named["form"], named["word"]]
    )
    return Located(tuple(map(_bare, written)), _as_mentions(tokens, spans), names)


def _names(text: str, tokens: Tokens) -> list[Candidate]:
    starts, ends = tokens["start"].tolist(), tokens["end"].tolist()
    sentence_starts = np.flatnonzero(np.diff(tokens["sentence"], prepend=-1)).tolist()
    candidates = []
    for entity in find_entities(spellings(text, tokens), sentence_starts):
        mentions = tuple((starts[first], ends[last - 1]) for first, last in entity.spans)
        written = dict.fromkeys(" ".join(text[start:end].split()) for start, end in mentions)
        name = max(written, key=len)
        candidates.append(Candidate(name, tuple(alias for alias in written if alias != name), mentions))
    return candidates


@lru_cache(maxsize=4096)
def _bare(name: str) -> Candidate:
    return Candidate(name)


@lru_cache(maxsize=65536)
def _spelling(name: str, tokenized: bool, language: str) -> tuple[Words, Words]:
    tokens = tokenize_phrase(name, tokenized, language)
    return tuple(tokens["form"].tolist()), tuple(tokens["word"].tolist())


@kernel
def _marker_spans(tokens: Tokens) -> tuple[Ints, Ints, Ints]:
    """The markers' spans, numbered by first appearance; then each marker's first offsets and its spelling."""
    spans = np.empty((len(tokens), 3), np.int32)
    offsets = np.empty((len(tokens), 2), np.int32)
    names = np.empty((len(tokens), 4), np.int64)
    numbers = {0: 0}
    count = distinct = 0
    for place in range(len(tokens)):
        token = tokens[place]
        if token.traits & MARKER:
            if token.word not in numbers:
                numbers[token.word] = distinct
                offsets[distinct] = token.start, token.end
                names[distinct] = distinct, 1, token.form, token.word
                distinct += 1
            spans[count] = numbers[token.word], place, place + 1
            count += 1
    return spans[:count], offsets[:distinct], names[:distinct].copy()


@kernel
def _as_mentions(tokens: Tokens, spans: Ints) -> Mentions:
    mentions = np.empty(len(spans), MENTION)
    for row in range(len(spans)):
        candidate, start, end = spans[row]
        mention = mentions[row]
        mention.candidate, mention.start, mention.end, mention.sentence = (
            candidate,
            start,
            end,
            tokens[start].sentence,
        )
        for place in range(start, end):
            tokens[place].candidate = candidate
    return mentions
