"""Find a passage's candidates and their mentions."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from entityrank.data.example import Candidate, Example
from entityrank.data.ranking import Phrase
from entityrank.text.arrays import MARKER, MENTION, NOT_CONTENT, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel
from entityrank.text.languages import get_language
from entityrank.text.tokenizing import tokenize_phrase


def find_candidates(
    example: Example, tokens: Tokens, aside: Tokens
) -> tuple[tuple[Candidate, ...], Mentions, Ints]:
    """The candidates in order of first mention and then of name, which is the order that breaks ties.

    With them come their mentions and spellings. Also sets each token's `candidate`. Where any word may be the
    answer, those of `aside` are candidates too, though not mentions.
    """
    if example.candidates is not None:
        return _given_candidates(example, example.candidates, tokens)
    spans, first_offsets, names = _marker_spans(tokens)
    if len(spans):
        markers = tuple(_bare(example.passage[start:end]) for start, end in first_offsets.tolist())
        return markers, _as_mentions(tokens, spans), names
    if not get_language(example.language).has_capitals:
        return _content_words(example.passage, tokens, aside)
    return _given_candidates(example, _named_entities(example.passage, tokens), tokens)


def _content_words(text: str, tokens: Tokens, aside: Tokens) -> tuple[tuple[Candidate, ...], Mentions, Ints]:
    places = np.flatnonzero(tokens["traits"] & NOT_CONTENT == 0)
    _, firsts, numbers = np.unique(tokens["word"][places], return_index=True, return_inverse=True)
    spans = np.column_stack([np.argsort(np.argsort(firsts))[numbers], places, places + 1]).astype(np.int32)
    aside = aside[(aside["traits"] & NOT_CONTENT == 0) & ~np.isin(aside["word"], tokens["word"])]
    named = np.zeros(len(firsts) + len(new := np.unique(aside["word"], return_index=True)[1]), tokens.dtype)
    named[: len(firsts)], named[len(firsts) :] = tokens[places[np.sort(firsts)]], aside[np.sort(new)]
    names = np.column_stack(
        [np.arange(len(named)), np.ones(len(named), np.int64), named["form"], named["word"]]
    )
    candidates = tuple(_bare(text[start:end]) for start, end in named[["start", "end"]].tolist())
    return candidates, _as_mentions(tokens, spans), names


def _spell_names(candidates: Sequence[Candidate], example: Example) -> Ints:
    """A row for each word of each name and alias: candidate, the name's length, form, word."""
    rows = [
        (number, *row)
        for number, candidate in enumerate(candidates)
        if not isinstance(candidate, Phrase)  # there are hundreds, and each comes with its mentions
        for name in (candidate.name, *candidate.aliases)
        for row in _spelling(name, example.tokenized, example.language)
    ]
    return np.array(rows, np.int64).reshape(-1, 4)


@kernel
def match_names(tokens: Tokens, names: Ints) -> Ints:
    """Rows of candidate, start and end. At each place the longest name wins, then one in the same case."""
    order = np.argsort(names[:, 3], kind="mergesort")
    words = names[:, 3][order]
    starts_name = np.zeros(len(names), np.bool_)
    row = 0
    while row < len(names):
        starts_name[row] = True
        row += names[row, 1]
    spans = np.empty((len(tokens), 3), np.int32)
    count = place = 0
    while place < len(tokens):
        best, best_merit = -1, 0
        entry = np.searchsorted(words, tokens[place].word)
        while entry < len(words) and words[entry] == tokens[place].word:
            row = order[entry]
            merit = _merit(tokens, place, names[row : row + names[row, 1]]) if starts_name[row] else 0
            if merit > best_merit:
                best, best_merit = row, merit
            entry += 1
        length = names[best, 1] if best >= 0 else 1
        if best >= 0:
            spans[count, 0], spans[count, 1], spans[count, 2] = names[best, 0], place, place + length
            count += 1
        place += length
    return spans[:count]


@kernel
def _merit(tokens: Tokens, place: int, name: Ints) -> int:
    if place + len(name) > len(tokens):
        return 0
    same_case = True
    for offset in range(len(name)):
        if tokens[place + offset].word != name[offset, 3]:
            return 0
        same_case = same_case and tokens[place + offset].form == name[offset, 2]
    return 2 * len(name) + same_case


@lru_cache(maxsize=4096)
def _bare(name: str) -> Candidate:
    return Candidate(name)


@lru_cache(maxsize=65536)
def _spelling(name: str, tokenized: bool, language: str) -> list[tuple[int, int, int]]:
    tokens = tokenize_phrase(name, tokenized, language)
    return [(len(tokens), form, word) for form, word in tokens[["form", "word"]].tolist()]


def _named_entities(text: str, tokens: Tokens) -> list[Candidate]:
    from entityrank.candidates.names import find_entities

    starts, ends = tokens["start"].tolist(), tokens["end"].tolist()
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    sentence_starts = np.flatnonzero(np.diff(tokens["sentence"], prepend=-1)).tolist()
    candidates = []
    for entity in find_entities(words, sentence_starts):
        mentions = tuple((starts[first], ends[last - 1]) for first, last in entity.spans)
        spellings = dict.fromkeys(" ".join(text[start:end].split()) for start, end in mentions)
        name = max(spellings, key=len)
        candidates.append(Candidate(name, tuple(alias for alias in spellings if alias != name), mentions))
    return candidates


def _given_candidates(
    example: Example, given: Sequence[Candidate], tokens: Tokens
) -> tuple[tuple[Candidate, ...], Mentions, Ints]:
    candidates = sorted(set(given), key=lambda c: (c.name, c.aliases, c.mentions or ()))
    unplaced = [number for number, candidate in enumerate(candidates) if candidate.mentions is None]
    spans = match_names(tokens, _spell_names([candidates[number] for number in unplaced], example))
    if len(unplaced) < len(candidates):
        spans[:, 0] = np.array(unplaced, np.int32)[spans[:, 0]]
        spans = np.concatenate([spans, _placed_spans(candidates, tokens)])
        spans = spans[np.lexsort((spans[:, 0], spans[:, 1]))]
    order = list(dict.fromkeys([*spans[:, 0].tolist(), *range(len(candidates))]))
    spans[:, 0] = np.argsort(order)[spans[:, 0]]
    ordered = tuple(candidates[number] for number in order)
    return ordered, _as_mentions(tokens, spans), _spell_names(ordered, example)


def _placed_spans(candidates: Sequence[Candidate], tokens: Tokens) -> Ints:
    """The tokens that each stated mention touches."""
    rows = [(number, *span) for number, c in enumerate(candidates) for span in set(c.mentions or ())]
    number, start, end = np.array(rows, np.int32).reshape(-1, 3).T
    first, last = np.searchsorted(tokens["end"], start, "right"), np.searchsorted(tokens["start"], end)
    return np.column_stack([number, first, last])[last > first].astype(np.int32)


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
def mark_candidates(tokens: Tokens, spans: Ints) -> None:
    for row in range(len(spans)):
        for place in range(spans[row, 1], spans[row, 2]):
            tokens[place].candidate = spans[row, 0]


@kernel
def _as_mentions(tokens: Tokens, spans: Ints) -> Mentions:
    mark_candidates(tokens, spans)
    mentions = np.empty(len(spans), MENTION)
    for row in range(len(spans)):
        mention: Any = mentions[row]
        mention.candidate, mention.start, mention.end = spans[row, 0], spans[row, 1], spans[row, 2]
        mention.sentence = tokens[mention.start].sentence
    return mentions
