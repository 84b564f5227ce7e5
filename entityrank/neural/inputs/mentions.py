"""Examples to words and mentions. Tokenised text needs neither spaCy nor numba, unlike `annotate`."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from entityrank.candidates.name_matching import Found, NameMatcher, locate
from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER, Candidate, Example, find_blanks

_WORD = re.compile(r"\S+")


class Mention(NamedTuple):
    start: int
    end: int
    candidate: int


class Text(NamedTuple):
    words: list[str]
    mentions: list[Mention]


def words_and_mentions(examples: Sequence[Example]) -> tuple[tuple[Candidate, ...], Text, list[Text]]:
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
        mentions = [Mention(p, p + 1, numbers.setdefault(words[p], len(numbers))) for p in places]
        candidates = tuple(map(Candidate, numbers))
    else:
        return _annotated(examples)
    find = _finder(candidates)
    questions = (_question_words(example.question) for example in examples)
    return candidates, Text(words, mentions), [Text(asked, _mentions(find(asked))) for asked in questions]


def marker_places(words: Sequence[str]) -> list[int]:
    return [place for place, word in enumerate(words) if word[0] == "@" and ENTITY_MARKER.fullmatch(word)]


def _question_words(question: str) -> list[str]:
    start, end = next(iter(find_blanks(question)), (len(question), len(question)))
    return [*question[:start].split(), PLACEHOLDER, *question[end:].split()]


def _finder(candidates: Sequence[Candidate]) -> Callable[[list[str]], Found]:
    names = ((number, name) for number, c in enumerate(candidates) for name in (c.name, *c.aliases))
    matcher = NameMatcher((n, tuple(name.split()), tuple(name.lower().split())) for n, name in names)
    return lambda words: matcher.find(words, list(map(str.lower, words)))


def _mentions(found: Iterable[Sequence[int]]) -> list[Mention]:
    return [Mention(start, end, candidate) for candidate, start, end in found]


def _offsets(text: str) -> tuple[list[int], list[int]]:
    words = list(_WORD.finditer(text))
    return [word.start() for word in words], [word.end() for word in words]


def _annotated(examples: Sequence[Example]) -> tuple[tuple[Candidate, ...], Text, list[Text]]:
    """Raw text, or text whose entities have yet to be found, goes the ranker's way."""
    from entityrank.candidates.annotating import annotate
    from entityrank.text.arrays import Tokens
    from entityrank.text.normalizing import plain_spelling

    def words_of(text: str, tokens: Tokens) -> list[str]:
        return [plain_spelling(text[start:end]) for start, end in tokens[["start", "end"]].tolist()]

    questions = []
    for passage, question in annotate(examples):  # noqa: B007
        words = words_of(question.text, question.tokens)
        words[question.blank] = PLACEHOLDER
        named = enumerate(question.tokens["candidate"].tolist())
        questions.append(Text(words, [Mention(p, p + 1, number) for p, number in named if number >= 0]))
    mentions = [Mention(*row) for row in passage.mentions[["start", "end", "candidate"]].tolist()]
    return passage.candidates, Text(words_of(passage.text, passage.tokens), mentions), questions
