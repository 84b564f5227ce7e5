"""The words that have an embedding of their own."""

from collections import Counter
from collections.abc import Sequence
from typing import Self
from zlib import crc32

import numpy as np

from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER
from entityrank.neural.inputs.dataset import Dataset

_ANY_MARKER = "@entity"


class Vocabulary:
    """Rows for `words`, which are in lower case, and then `unknown` rows that all other words share by hash."""

    def __init__(self, words: Sequence[str], unknown: int) -> None:
        self.words, self._unknown = words, unknown
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def of(cls, dataset: Dataset, size: int, unknown: int) -> Self:
        uses = np.zeros(len(dataset.spellings), np.int64)
        for passage in dataset.passages:
            for tokens in (passage.tokens, *(question.tokens for question in passage.questions)):
                np.add.at(uses, tokens.spellings, 1)
        counts: Counter[str] = Counter()
        for spelling, number in zip(dataset.spellings, uses.tolist(), strict=True):
            counts[_word(spelling)] += number
        commonest = (word for word, number in counts.most_common(size) if number)
        return cls(list(dict.fromkeys([PLACEHOLDER, _ANY_MARKER, *commonest])), unknown)

    def __len__(self) -> int:
        return len(self.words) + self._unknown

    def rows(self, spellings: Sequence[str]) -> np.ndarray:
        return np.array([self._row(_word(spelling)) for spelling in spellings], np.int64)

    def _row(self, word: str) -> int:
        if word in self._rows:
            return self._rows[word]
        return len(self.words) + crc32(word.encode(errors="replace")) % self._unknown


def _word(spelling: str) -> str:
    """A marker's own number means nothing, so every marker is one word."""
    return _ANY_MARKER if ENTITY_MARKER.fullmatch(spelling) else spelling.lower()
