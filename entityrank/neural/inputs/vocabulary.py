"""The words that have an embedding of their own, and what else a reader knows of a spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self
from zlib import crc32

import numpy as np

from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER
from entityrank.neural.inputs.dataset import Dataset

_ANY_MARKER = "@entity"
SHAPES = ("other", "full_stop", "year", "number", "capitals", "capitalised", "symbol")
_SHAPE = re.compile(r"([.!?。！？]$)|((?:1\d|20)\d\d$)|(\d)")


class Vocabulary:
    """Rows for `words`, which are in lower case, and then `unknown` rows that all other words share by hash."""

    def __init__(self, words: Sequence[str], unknown: int) -> None:
        self.words, self._unknown = words, unknown
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def of(cls, dataset: Dataset, size: int, unknown: int) -> Self:
        texts = dataset.passages.where(dataset.question_counts() > 0), dataset.questions
        uses = np.sum([np.bincount(each.rows[:, 0], minlength=len(dataset.spellings)) for each in texts], 0)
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


def forms_of(spellings: Sequence[str]) -> np.ndarray:
    """Numbers that are equal for one word in any letter case, even a word outside the vocabulary."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(each.lower(), len(numbers)) for each in spellings], np.int64)


def shapes_of(spellings: Sequence[str]) -> np.ndarray:
    """Places in `SHAPES`.

    >>> [SHAPES[each] for each in shapes_of(["cat", "?", "1984", "12th", "UN", "Ada", "%"])] == list(SHAPES)
    True
    """
    return np.array(list(map(_shape, spellings)), np.int64)


def _shape(spelling: str) -> int:
    if found := _SHAPE.match(spelling):
        return found.lastindex or 0
    if spelling[:1].isupper():
        return SHAPES.index("capitals" if spelling[1:].isupper() else "capitalised")
    return SHAPES.index("other" if spelling[:1].isalpha() else "symbol")
