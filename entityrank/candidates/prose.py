"""Annotated prose as tokenised books have it, whether it came raw or in lower case. Offsets do not change.

Templates know names by their capitals, so text without any gets them back from the tagger. Quotation marks
get one spelling, and speech may begin before the passage or run on into the question.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.candidates.finders import Finder
from entityrank.text.arrays import (
    BLANK,
    CAPITAL,
    CLOSES_QUOTE,
    MARKER,
    NOT_CONTENT,
    OPENS_QUOTE,
    PUNCTUATION,
    QUOTED,
    Bools,
    Ints,
    Tokens,
    is_content,
)
from entityrank.text.parser import Parser, label_number
from entityrank.text.sentences import Sentence

_NAME_TAGS = [label_number("NNP"), label_number("NNPS")]
_OPENING, _CLOSING, _I = map(word_hash, ("``", "''", "i"))


def normalize_prose(
    annotated: Iterable[tuple[Passage, Question]], parser: Parser
) -> Iterator[tuple[Passage, Question]]:
    pairs = [(passage, question, _uncased_sentences(passage, question)) for passage, question in annotated]
    if to_tag := [sentence for _, _, uncased in pairs for sentence in uncased]:
        parser.prepare(to_tag)
    for passage, question, uncased in pairs:
        tokens = _with_even_quotes(passage.text, passage.tokens, passage.tokenized, False)
        in_speech = bool(tokens["traits"][-1] & QUOTED)
        asked = _with_even_quotes(question.text, question.tokens, passage.tokenized, in_speech)
        if uncased:
            names = _names(uncased, parser)
            _add_capitals(tokens, names)
            _add_capitals(asked, names)
        yield replace(passage, tokens=tokens, memo={}), replace(question, tokens=asked)


def _uncased_sentences(passage: Passage, question: Question) -> list[Sentence]:
    """All the sentences if the passage has neither a capital nor a marker, and otherwise none."""
    if (passage.tokens["traits"] & (CAPITAL | MARKER)).any():
        return []
    sentences = [Sentence(passage.text, passage.tokens[start:end]) for start, end in pairwise(passage.bounds)]
    return [*sentences, Sentence(question.text, question.tokens)]


def _names(sentences: list[Sentence], parser: Parser) -> Ints:
    """The words that are tagged as proper nouns in at least half of their uses."""
    tags = np.concatenate([parser.arcs(sentence)["tag"] for sentence in sentences])
    tokens = np.concatenate([sentence.tokens for sentence in sentences])
    words, numbers, uses = np.unique(tokens["word"], return_inverse=True, return_counts=True)
    return words[2 * np.bincount(numbers, np.isin(tags, _NAME_TAGS) & is_content(tokens)) >= uses]


def _add_capitals(tokens: Tokens, names: Ints) -> None:
    words = np.flatnonzero(tokens["traits"] & PUNCTUATION == 0)
    opens_sentence = np.diff(tokens["sentence"][words], prepend=-1) > 0
    needs_one = opens_sentence | np.isin(tokens["word"][words], [*names, _I])
    tokens["traits"][words[needs_one & (tokens["traits"][words] & BLANK == 0)]] |= CAPITAL


def _with_even_quotes(text: str, tokens: Tokens, tokenized: bool, in_speech: bool) -> Tokens:
    """A copy. `in_speech` holds until the first mark, unless that mark says otherwise."""
    tokens = tokens.copy()
    marks = np.flatnonzero(tokens["traits"] & (OPENS_QUOTE | CLOSES_QUOTE))
    opens: Bools = tokens["traits"][marks] & OPENS_QUOTE != 0
    if not tokenized:
        opens[:] = [_touches_next_word(text, start, end) for start, end in tokens[["start", "end"]][marks]]
    states = np.append(not opens[0] if len(marks) else in_speech, opens)
    tokens["traits"] &= ~(OPENS_QUOTE | CLOSES_QUOTE | QUOTED)
    tokens["traits"][states[marks.searchsorted(np.arange(len(tokens)))]] |= QUOTED
    tokens["traits"][marks] = PUNCTUATION | np.where(opens, OPENS_QUOTE, CLOSES_QUOTE)
    tokens["word"][marks] = np.where(opens, _OPENING, _CLOSING)
    return tokens


def _touches_next_word(text: str, start: int, end: int) -> bool:
    return not text[start - 1 : start].strip(" \t\r\n(—") and bool(text[end : end + 1].strip())


PROSE = Finder(
    lambda examples, parser, components: normalize_prose(annotate(examples, NOT_CONTENT), parser),
    uses_pipeline=True,
)
