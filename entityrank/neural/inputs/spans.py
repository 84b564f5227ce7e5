"""The span readers' words, and where a phrase occurs among them. One pattern splits them, so no spaCy is needed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple, Self

from entityrank.data.example import HAN, PLACEHOLDER, Candidate, Example, Span, find_blanks

_WORD = re.compile(rf"@entity\d+|[^\W{HAN}]+(?:[\u0300-\u036f]+[^\W{HAN}]*)*|\S")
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
    return _BETWEEN_SPACES if example.tokenized else _WORD


def _finds(text: str, phrase: str) -> Iterator[int]:
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        yield start
