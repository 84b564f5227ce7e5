"""Questions as a few flat arrays, each passage once, and the words that have an embedding of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count, groupby
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np

from entityrank._runtime.hashes import text_hash
from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER, Candidate, Example
from entityrank.neural.encoding import with_candidates, with_spans
from entityrank.neural.settings import SPAN_READERS, ReaderSettings


class Ragged(NamedTuple):
    """Items with any number of rows each, one after another."""

    rows: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, items: Sequence[Any], columns: int) -> Self:
        arrays = [np.asarray(item, np.int32).reshape(-1, columns) for item in items]
        rows = np.concatenate([np.zeros((0, columns), np.int32), *arrays])
        return cls(rows, np.array(list(map(len, arrays)), np.int64))

    @property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    def items(self) -> list[np.ndarray]:
        return np.split(self.rows, self.starts[1:])

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(self.rows.compress(chosen.repeat(self.lengths), axis=0), self.lengths[chosen])


@dataclass(frozen=True)
class Dataset:
    """The fields of `encoding.Passage` and `encoding.Question`, by column. A passage's questions are adjacent."""

    spellings: Sequence[str]
    # An item for each passage. A subset of the questions keeps them all.
    passages: Ragged
    mentions: Ragged
    candidate_counts: np.ndarray
    mentioned: np.ndarray
    groups: Sequence[str]
    digests: Sequence[str]
    # An item for each question.
    questions: Ragged
    answers: Ragged
    passage_of: np.ndarray
    blanks: np.ndarray
    is_answerable: np.ndarray
    # Each passage's. Only ranking needs them, so the cache leaves them out.
    candidates: Sequence[tuple[Candidate, ...]] = ()

    @classmethod
    def of(cls, examples: Iterable[Example], settings: ReaderSettings) -> Self:
        spellings: dict[str, int] = defaultdict(count().__next__)
        passages, groups, digests = [], [], []
        for _, run in groupby(examples, lambda e: (e.passage, e.candidates, e.tokenized, e.language)):
            own = list(run)
            if settings.reader in SPAN_READERS:
                passages.append(with_spans(own, spellings))
            else:
                passages.append(with_candidates(own, spellings, settings.number_names))
            groups.append(own[0].group)
            digests.append(text_hash(own[0].passage))
        questions = [question for passage in passages for question in passage.questions]
        return cls(
            spellings=list(spellings),
            passages=Ragged.of([passage.tokens for passage in passages], 2),
            mentions=Ragged.of([passage.mentions for passage in passages], 3),
            candidate_counts=np.array([len(passage.candidates) for passage in passages], np.int64),
            mentioned=np.array([passage.mentioned for passage in passages], np.int64),
            groups=groups,
            digests=digests,
            questions=Ragged.of([question.tokens for question in questions], 2),
            answers=Ragged.of([question.answers for question in questions], 2),
            passage_of=np.array([n for n, each in enumerate(passages) for _ in each.questions], np.int64),
            blanks=np.array([question.blank for question in questions], np.int64),
            is_answerable=np.array([question.is_answerable for question in questions], np.bool_),
            candidates=[passage.candidates for passage in passages],
        )

    def __len__(self) -> int:
        return len(self.passage_of)

    def where(self, chosen: np.ndarray) -> Self:
        """The questions for which `chosen` is true."""
        return replace(
            self,
            questions=self.questions.where(chosen),
            answers=self.answers.where(chosen),
            passage_of=self.passage_of[chosen],
            blanks=self.blanks[chosen],
            is_answerable=self.is_answerable[chosen],
        )

    def question_counts(self) -> np.ndarray:
        return np.bincount(self.passage_of, minlength=len(self.digests))

    def fingerprint(self) -> str:
        """Checkpoints store it, so it may never change."""
        digest, previous = blake2b(digest_size=8), None
        spellings = np.split(self.questions.rows[:, 0].copy(), self.questions.starts[1:])
        answers = np.split(self.answers.rows.ravel(), 2 * self.answers.starts[1:])
        for passage, words, right in zip(self.passage_of.tolist(), spellings, answers, strict=False):
            if passage != previous:
                digest.update(self.digests[previous := passage].encode())
            digest.update(words.tobytes() + repr(tuple(dict.fromkeys(right.tolist()))).encode())
        return digest.hexdigest()


_ANY_MARKER = "@entity"
SHAPES = ("other", "full_stop", "year", "number", "capitals", "capitalised", "symbol")
_SHAPE = re.compile(r"([.!?。！？]$)|((?:1\d|20)\d\d$)|(\d)")


class ReaderVocabulary:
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
