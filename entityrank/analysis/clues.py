"""The kinds of question of Chen et al., told by rule from the clues that the passage gives."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from entityrank.candidates.annotation import Passage, Question
from entityrank.features.context import matching_run
from entityrank.text.arrays import NOT_CONTENT, PUNCTUATION, Bools, Ints, Tokens
from entityrank.text.tokens import tokenize_phrase

EXACT_MATCH_TOKENS = 3
PARAPHRASE_SHARE = 0.5
KINDS = ("exact match", "paraphrase", "several sentences", "partial clue", "no clue", "answer missing")
UNANSWERABLE = "unanswerable"


class Support(NamedTuple):
    """What speaks for one mention. The shares are of the question's distinct content words."""

    run: int  # tokens around the mention that repeat those around the blank; 0 if none is a content word
    share: float  # in the mention's sentence
    nearby_share: float  # in that sentence and the one on either side
    sentence: int

    @property
    def is_exact(self) -> bool:
        return self.run >= EXACT_MATCH_TOKENS


class Clues:
    """What speaks for each mention. Two names of one candidate count as one word."""

    def __init__(self, passage: Passage, question: Question) -> None:
        self._passage, self._question = passage, question
        self._keys = _keys(passage.tokens)
        self._asked = np.unique(_keys(question.tokens)[_is_content(question.tokens)])
        matched = np.isin(self._keys, self._asked) & _is_content(passage.tokens)
        self._shared: list[set[int]] = [set() for _ in passage.bounds]  # the last is beyond either end
        sentences, keys = passage.tokens["sentence"][matched], self._keys[matched]
        for sentence, key in zip(sentences.tolist(), keys.tolist(), strict=True):
            self._shared[sentence].add(key)

    def supports(self, candidate: int) -> list[Support]:
        """One for each mention, in reading order. A candidate is no evidence for itself."""
        mentions, itself = self._passage.mentions, {-1 - candidate}
        words = max(len(set(self._asked.tolist()) - itself), 1)
        supports = []
        for _, start, end, sentence in mentions[mentions["candidate"] == candidate].tolist():
            own = self._shared[sentence] - itself
            nearby = own.union(self._shared[sentence - 1], self._shared[sentence + 1]) - itself
            supports.append(Support(self.run(start, end), len(own) / words, len(nearby) / words, sentence))
        return supports

    def run(self, start: int, end: int) -> int:
        """`Support.run` for the mention of these tokens."""
        tokens, asked, blank = self._passage.tokens, self._question.tokens, self._question.blank
        left = matching_run(tokens, start, asked, blank, -1)
        right = matching_run(tokens, end - 1, asked, blank, 1)
        return (
            left + right if left + right and _is_content(asked[blank - left : blank + right + 1]).any() else 0
        )


def supports_by_words(passage: Passage, question: Question, answer: str) -> list[Support]:
    """For an answer that the passage need not quote: one for each sentence with a word that it adds to the question.

    The shares are then of the question's and the answer's content words together.
    """
    asked = set(question.tokens["stem"][_is_content(question.tokens)].tolist())
    own = stems_of(answer, passage.tokenized, passage.language, NOT_CONTENT) - asked
    wanted, stems = asked | own, passage.tokens["stem"].tolist()
    shared = [wanted.intersection(stems[start:end]) for start, end in pairwise(passage.bounds.tolist())]
    return [
        Support(
            0, len(found) / len(wanted), len(found.union(*shared[max(n - 1, 0) : n + 2])) / len(wanted), n
        )
        for n, found in enumerate(shared)
        if found & own
    ]


@lru_cache(maxsize=4096)
def stems_of(text: str, tokenized: bool, language: str, without: int = PUNCTUATION) -> frozenset[int]:
    tokens = tokenize_phrase(text, tokenized, language)
    return frozenset(tokens["stem"][tokens["traits"] & without == 0].tolist())


def kind_of(supports: list[Support], answer_missing: bool) -> str:
    """A question's kind, from what speaks for its answer: the first of `KINDS` whose rule holds."""
    rules = (
        any(each.is_exact for each in supports),
        any(each.share >= PARAPHRASE_SHARE for each in supports),
        any(each.nearby_share >= PARAPHRASE_SHARE for each in supports),
        any(each.share > 0 for each in supports),
        not answer_missing,
        True,
    )
    return KINDS[rules.index(True)]


def _keys(tokens: Tokens) -> Ints:
    """Stems are never negative, so candidates take the negative numbers."""
    return np.where(tokens["candidate"] >= 0, -1 - tokens["candidate"], tokens["stem"])


def _is_content(tokens: Tokens) -> Bools:
    return (tokens["traits"] & NOT_CONTENT == 0) | (tokens["candidate"] >= 0)
