"""Questions as a few flat arrays, each passage once, so that a training set fits in memory or on a device."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count, groupby
from typing import Any, NamedTuple, Self

import numpy as np

from entityrank.data.example import Candidate, Example
from entityrank.data.hashing import text_hash
from entityrank.neural.inputs.encoding import with_candidates, with_spans
from entityrank.neural.settings import SPAN_READERS, Settings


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
    def of(cls, examples: Iterable[Example], settings: Settings) -> Self:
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
