"""A passage's candidates and their mentions, from its tokens: those given, its markers, its names or its words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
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
from entityrank.text.languages import get_language
from entityrank.text.sentences import Sentence
from entityrank.text.tokens import tokenize_phrase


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
    if len(markers := (tokens["traits"] & MARKER).nonzero()[0]):
        spans, named = _distinct(tokens, markers)
        return _single_words(tokens, spans, named, spellings(example.passage, named))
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
    spans, own = _distinct(tokens, np.flatnonzero(tokens["traits"] & barred == 0))
    others = unmentioned.tokens
    is_new = (others["traits"] & barred == 0) & ~np.isin(others["word"], tokens["word"])
    _, others = _distinct(others, np.flatnonzero(is_new))
    written = spellings(text, own) + spellings(unmentioned.text, others)
    return _single_words(tokens, spans, np.concatenate([own, others]), written)


def _distinct(tokens: Tokens, places: Ints) -> tuple[Ints, Tokens]:
    """A span for each of these places, with its word's number by first appearance; and each word's first token."""
    firsts: dict[int, int] = {}
    first_places = list(map(firsts.setdefault, tokens["word"][places].tolist(), places.tolist()))
    distinct = np.fromiter(firsts.values(), np.int64)
    spans = np.empty((len(places), 3), np.int32)
    spans[:, 0], spans[:, 1], spans[:, 2] = distinct.searchsorted(first_places), places, places + 1
    return spans, tokens.take(distinct)


def _single_words(tokens: Tokens, spans: Ints, named: Tokens, written: list[str]) -> Located:
    names = np.ones((len(named), 4), np.int64)
    names[:, 0], names[:, 2], names[:, 3] = np.arange(len(named)), named["form"], named["word"]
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
