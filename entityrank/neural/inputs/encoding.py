"""One passage and its questions as small integer arrays, for a cloze reader or a span reader."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from entityrank.data.example import PLACEHOLDER, Candidate, Example
from entityrank.data.ranking import mark_right
from entityrank.neural.inputs.mentions import Text, marker_places, words_and_mentions
from entityrank.neural.inputs.spans import Words, question_words

ENTITY_ROWS = 600  # CNN passages have up to 527 entities; past this, numbers are used again


class Question(NamedTuple):
    """An answer is a span's first and last place, or a candidate's number twice."""

    tokens: np.ndarray
    blank: int
    answers: Sequence[tuple[int, int]]
    is_answerable: bool


class Passage(NamedTuple):
    """The first `mentioned` candidates are those with a mention.

    `tokens` has a row for each token: its spelling's number, and its entity's, from 1 by first mention, or 0.
    `mentions` has a row for each token of each mention: place, candidate, the mention's length.
    """

    tokens: np.ndarray
    mentions: Sequence[tuple[int, int, int]] | np.ndarray
    candidates: tuple[Candidate, ...]
    mentioned: int
    questions: list[Question]


def with_candidates(examples: list[Example], spellings: dict[str, int], number_names: bool) -> Passage:
    """`@entityN` markers are always numbered afresh; candidates with real names, if `number_names`."""
    candidates, passage, questions = words_and_mentions(examples)
    mentioned = 1 + max((mention.candidate for mention in passage.mentions), default=-1)

    def tokens(text: Text, others: dict[str, int]) -> np.ndarray:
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
        rows = _tokens(text.words, spellings)
        rows[list(numbers), 1] = [1 + number % ENTITY_ROWS for number in numbers.values()]
        return rows

    def question(example: Example, text: Text) -> Question:
        right = [(n, n) for n, is_right in enumerate(mark_right(candidates, example.answers)) if is_right]
        is_answerable = bool(right) and right[0][0] < mentioned
        return Question(tokens(text, dict(others)), text.words.index(PLACEHOLDER), right, is_answerable)

    others: dict[str, int] = {}
    rows = [
        (p, candidate, end - start) for start, end, candidate in passage.mentions for p in range(start, end)
    ]
    return Passage(
        tokens(passage, others),
        np.array(rows, np.int32),
        candidates,
        mentioned,
        list(map(question, examples, questions)),
    )


def with_spans(examples: list[Example], spellings: dict[str, int]) -> Passage:
    """An answer is right wherever its words occur."""
    passage = Words.of(examples[0])

    def question(example: Example) -> Question:
        spans = sorted({span for answer in example.answers for span in passage.occurrences(answer)})
        return Question(_tokens(question_words(example), spellings), 0, spans, bool(spans))

    return Passage(_tokens(passage.words, spellings), (), (), 0, list(map(question, examples)))


def _tokens(words: Sequence[str], spellings: dict[str, int]) -> np.ndarray:
    rows = np.zeros((len(words), 2), np.int32)
    rows[:, 0] = np.fromiter(map(spellings.__getitem__, words), np.int32, len(words))
    return rows
