"""One passage and its questions as small integer arrays. Tokenised text needs neither spaCy nor numba."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from entityrank.candidates.name_matching import Found, NameMatcher, locate
from entityrank.data.example import ENTITY_MARKER, HAN, PLACEHOLDER, Candidate, Example, Span, find_blanks
from entityrank.data.ranking import mark_right

_SPAN_WORD = re.compile(rf"@entity\d+|[^\W{HAN}]+(?:[\u0300-\u036f]+[^\W{HAN}]*)*|\S")
_BETWEEN_SPACES = re.compile(r"\S+")


class Words(NamedTuple):
    """A passage's words, with their character offsets."""

    text: str
    words: list[str]
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, example: Example) -> Self:
        found = list(_pattern(example).finditer(example.passage))
        return cls(
            example.passage, [f[0] for f in found], [f.start() for f in found], [f.end() for f in found]
        )

    def occurrences(self, phrase: str) -> list[Span]:
        """The first and last place of each run of whole words that spells `phrase`; failing that, in any case.

        >>> Words.of(Example("Ann met Anna, then ann.", "Who?")).occurrences("ANN")
        [(0, 0), (5, 5)]
        """
        phrase = phrase.strip()
        if not phrase:
            return []
        if exact := self._whole((start, start + len(phrase)) for start in _finds(self.text, phrase)):
            return exact
        loosely = r"\s+".join(map(re.escape, phrase.split()))
        return self._whole(found.span() for found in re.finditer(loosely, self.text, re.IGNORECASE))

    def mentions(self, candidate: Candidate) -> list[Span]:
        if candidate.mentions is None:
            names = (candidate.name, *candidate.aliases)
            return sorted({span for name in names for span in self.occurrences(name)})
        covered = (self._covered(*span) for span in candidate.mentions)
        return [(first, last) for first, last in covered if first <= last]

    def _covered(self, start: int, end: int) -> Span:
        return bisect_right(self.ends, start), bisect_left(self.starts, end) - 1

    def _whole(self, spans: Iterator[Span]) -> list[Span]:
        places = ((span, self._covered(*span)) for span in spans)
        return [
            (first, last) for span, (first, last) in places if span == (self.starts[first], self.ends[last])
        ]


def question_words(example: Example) -> list[str]:
    split, question = _pattern(example).findall, example.question
    for start, end in find_blanks(question):
        return [*split(question[:start]), PLACEHOLDER, *split(question[end:])]
    return split(question)


def _pattern(example: Example) -> re.Pattern[str]:
    return _BETWEEN_SPACES if example.tokenized else _SPAN_WORD


def _finds(text: str, phrase: str) -> Iterator[int]:
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        yield start


_WORD = re.compile(r"\S+")


class WordSpan(NamedTuple):
    start: int
    end: int
    candidate: int


class SplitText(NamedTuple):
    words: list[str]
    mentions: list[WordSpan]


def words_and_mentions(
    examples: Sequence[Example],
) -> tuple[tuple[Candidate, ...], SplitText, list[SplitText]]:
    """For examples on one passage: the candidates by first mention and then name, the passage, the questions.

    Each question has one `PLACEHOLDER`: its blank, or the end of a plain question.
    """
    first = examples[0]
    if not first.tokenized:
        return _annotated(examples)
    words = first.passage.split()
    if first.candidates is not None:
        candidates, spans = locate(
            first.candidates, lambda c: _finder(c)(words), lambda: _offsets(first.passage)
        )
        mentions = _mentions(spans.tolist())
    elif places := marker_places(words):
        numbers: dict[str, int] = {}
        mentions = [WordSpan(p, p + 1, numbers.setdefault(words[p], len(numbers))) for p in places]
        candidates = tuple(map(Candidate, numbers))
    else:
        return _annotated(examples)
    find = _finder(candidates)
    questions = (_question_words(example.question) for example in examples)
    return (
        candidates,
        SplitText(words, mentions),
        [SplitText(asked, _mentions(find(asked))) for asked in questions],
    )


def marker_places(words: Sequence[str]) -> list[int]:
    return [place for place, word in enumerate(words) if word[0] == "@" and ENTITY_MARKER.fullmatch(word)]


def _question_words(question: str) -> list[str]:
    start, end = next(iter(find_blanks(question)), (len(question), len(question)))
    return [*question[:start].split(), PLACEHOLDER, *question[end:].split()]


def _finder(candidates: Sequence[Candidate]) -> Callable[[list[str]], Found]:
    names = ((number, name) for number, c in enumerate(candidates) for name in (c.name, *c.aliases))
    matcher = NameMatcher((n, tuple(name.split()), tuple(name.lower().split())) for n, name in names)
    return lambda words: matcher.find(words, list(map(str.lower, words)))


def _mentions(found: Iterable[Sequence[int]]) -> list[WordSpan]:
    return [WordSpan(start, end, candidate) for candidate, start, end in found]


def _offsets(text: str) -> tuple[list[int], list[int]]:
    words = list(_WORD.finditer(text))
    return [word.start() for word in words], [word.end() for word in words]


def _annotated(examples: Sequence[Example]) -> tuple[tuple[Candidate, ...], SplitText, list[SplitText]]:
    """Raw text, or text whose entities have yet to be found, goes the ranker's way."""
    from entityrank.candidates.annotation import annotate
    from entityrank.text.arrays import Tokens
    from entityrank.text.normalization import plain_spelling

    def words_of(text: str, tokens: Tokens) -> list[str]:
        return [plain_spelling(text[start:end]) for start, end in tokens[["start", "end"]].tolist()]

    questions = []
    for passage, question in annotate(examples):  # noqa: B007
        words = words_of(question.text, question.tokens)
        words[question.blank] = PLACEHOLDER
        named = enumerate(question.tokens["candidate"].tolist())
        questions.append(SplitText(words, [WordSpan(p, p + 1, number) for p, number in named if number >= 0]))
    mentions = [WordSpan(*row) for row in passage.mentions[["start", "end", "candidate"]].tolist()]
    return passage.candidates, SplitText(words_of(passage.text, passage.tokens), mentions), questions


ENTITY_ROWS = 600  # CNN passages have up to 527 entities; past this, numbers are used again


class EncodedQuestion(NamedTuple):
    """An answer is a span's first and last place, or a candidate's number twice."""

    tokens: np.ndarray
    blank: int
    answers: Sequence[tuple[int, int]]
    is_answerable: bool


class EncodedPassage(NamedTuple):
    """The first `mentioned` candidates are those with a mention.

    `tokens` has a row for each token: its spelling's number, and its entity's, from 1 by first mention, or 0.
    `mentions` has a row for each token of each mention: place, candidate, the mention's length.
    """

    tokens: np.ndarray
    mentions: Sequence[tuple[int, int, int]] | np.ndarray
    candidates: tuple[Candidate, ...]
    mentioned: int
    questions: list[EncodedQuestion]


def with_candidates(examples: list[Example], spellings: dict[str, int], number_names: bool) -> EncodedPassage:
    """`@entityN` markers are always numbered afresh; candidates with real names, if `number_names`."""
    candidates, passage, questions = words_and_mentions(examples)
    mentioned = 1 + max((mention.candidate for mention in passage.mentions), default=-1)

    def tokens(text: SplitText, others: dict[str, int]) -> np.ndarray:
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

    def question(example: Example, text: SplitText) -> EncodedQuestion:
        right = [(n, n) for n, is_right in enumerate(mark_right(candidates, example.answers)) if is_right]
        is_answerable = bool(right) and right[0][0] < mentioned
        return EncodedQuestion(
            tokens(text, dict(others)), text.words.index(PLACEHOLDER), right, is_answerable
        )

    others: dict[str, int] = {}
    rows = [
        (p, candidate, end - start) for start, end, candidate in passage.mentions for p in range(start, end)
    ]
    return EncodedPassage(
        tokens(passage, others),
        np.array(rows, np.int32),
        candidates,
        mentioned,
        list(map(question, examples, questions)),
    )


def with_spans(examples: list[Example], spellings: dict[str, int]) -> EncodedPassage:
    """An answer is right wherever its words occur."""
    passage = Words.of(examples[0])

    def question(example: Example) -> EncodedQuestion:
        spans = sorted({span for answer in example.answers for span in passage.occurrences(answer)})
        return EncodedQuestion(_tokens(question_words(example), spellings), 0, spans, bool(spans))

    return EncodedPassage(_tokens(passage.words, spellings), (), (), 0, list(map(question, examples)))


def _tokens(words: Sequence[str], spellings: dict[str, int]) -> np.ndarray:
    rows = np.zeros((len(words), 2), np.int32)
    rows[:, 0] = np.fromiter(map(spellings.__getitem__, words), np.int32, len(words))
    return rows
