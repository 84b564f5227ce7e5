"""Questions as small integer arrays, each passage once, so that a whole training set fits in memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count, groupby
from typing import NamedTuple, Self

import numpy as np

from entityrank.data.example import PLACEHOLDER, Candidate, Example
from entityrank.data.hashing import text_hash
from entityrank.data.ranking import mark_right
from entityrank.neural.inputs.mentions import Text, marker_places, words_and_mentions

ENTITY_ROWS = 600  # CNN passages have up to 527 entities; past this, numbers are used again


class Tokens(NamedTuple):
    """`spellings` are places in `Dataset.spellings`. Entities count from 1 by first mention, and 0 is none."""

    spellings: np.ndarray
    entities: np.ndarray


class Question(NamedTuple):
    tokens: Tokens
    blank: int
    right: tuple[int, ...]  # candidates


@dataclass(frozen=True, slots=True)
class Passage:
    """A passage and its questions. The first `mentioned` candidates are those with a mention.

    `mentions` has a row for each token of each mention: place, candidate, the mention's length.
    """

    tokens: Tokens
    mentions: np.ndarray
    candidates: tuple[Candidate, ...]
    mentioned: int
    questions: tuple[Question, ...]
    group: str
    digest: str


@dataclass(frozen=True)
class Dataset:
    passages: Sequence[Passage]
    spellings: Sequence[str]

    @classmethod
    def of(cls, examples: Iterable[Example], *, number_names: bool) -> Self:
        """`@entityN` markers are always numbered afresh; candidates with real names, if `number_names`."""
        spellings: dict[str, int] = defaultdict(count().__next__)
        runs = groupby(examples, lambda e: (e.passage, e.candidates, e.tokenized, e.language))
        passages = [_passage(list(run), spellings, number_names) for _, run in runs]
        return cls(passages, list(spellings))

    @property
    def questions(self) -> int:
        return sum(len(passage.questions) for passage in self.passages)

    def answerable(self) -> Self:
        """The questions with a right candidate that the passage mentions."""
        kept = (
            replace(p, questions=tuple(q for q in p.questions if q.right and q.right[0] < p.mentioned))
            for p in self.passages
        )
        return replace(self, passages=[passage for passage in kept if passage.questions])

    def fingerprint(self) -> str:
        digest = blake2b(digest_size=8)
        for passage in self.passages:
            digest.update(passage.digest.encode())
            for question in passage.questions:
                digest.update(question.tokens.spellings.tobytes() + repr(question.right).encode())
        return digest.hexdigest()


def _passage(examples: list[Example], spellings: dict[str, int], number_names: bool) -> Passage:
    candidates, passage, questions = words_and_mentions(examples)
    mentioned = 1 + max((mention.candidate for mention in passage.mentions), default=-1)

    def tokens(text: Text, others: dict[str, int]) -> Tokens:
        """`others` numbers the markers that are not mentioned candidates."""
        numbers = {
            place: candidate
            for start, end, candidate in text.mentions
            for place in range(start, end)
            if candidate < mentioned
        }
        markers = {
            place: numbers[place]
            if place in numbers
            else others.setdefault(text.words[place], mentioned + len(others))
            for place in marker_places(text.words)
        }
        numbers = numbers | markers if number_names else markers
        entities = np.zeros(len(text.words), np.int16)
        entities[list(numbers)] = [1 + number % ENTITY_ROWS for number in numbers.values()]
        return Tokens(np.fromiter(map(spellings.__getitem__, text.words), np.int32), entities)

    others: dict[str, int] = {}
    rows = [
        (p, candidate, end - start) for start, end, candidate in passage.mentions for p in range(start, end)
    ]
    return Passage(
        tokens(passage, others),
        np.array(rows, np.int32).reshape(-1, 3),
        candidates,
        mentioned,
        tuple(
            Question(
                tokens(question, dict(others)),
                question.words.index(PLACEHOLDER),
                tuple(n for n, right in enumerate(mark_right(candidates, example.answers)) if right),
            )
            for example, question in zip(examples, questions, strict=True)
        ),
        examples[0].group,
        text_hash(examples[0].passage),
    )
