"""Examples to words and mentions. Tokenised text needs neither spaCy nor numba, unlike `annotate`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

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
        candidates, mentions = _given(first.candidates, first.passage, words)
    elif places := marker_places(words):
        numbers: dict[str, int] = {}
        mentions = [Mention(p, p + 1, numbers.setdefault(words[p], len(numbers))) for p in places]
        candidates = tuple(map(Candidate, numbers))
    else:
        return _annotated(examples)
    names = _Names(dict(enumerate(candidates)))
    questions = (_question_words(example.question) for example in examples)
    return candidates, Text(words, mentions), [Text(asked, names.find(asked)) for asked in questions]


def marker_places(words: Sequence[str]) -> list[int]:
    return [place for place, word in enumerate(words) if word[0] == "@" and ENTITY_MARKER.fullmatch(word)]


def _question_words(question: str) -> list[str]:
    start, end = next(iter(find_blanks(question)), (len(question), len(question)))
    return [*question[:start].split(), PLACEHOLDER, *question[end:].split()]


class _Names:
    """Finds candidates by their names and aliases. At each place the longest wins, then one in the same case."""

    def __init__(self, candidates: dict[int, Candidate]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], int]]] = {}
        for number, candidate in candidates.items():
            for name in filter(None, map(str.split, (candidate.name, *candidate.aliases))):
                self._by_first_word.setdefault(name[0].lower(), []).append((name, number))

    def find(self, words: list[str]) -> list[Mention]:
        lower = list(map(str.lower, words))
        found: list[Mention] = []
        for start in [place for place, word in enumerate(lower) if word in self._by_first_word]:
            matches = [
                (len(name), words[start : start + len(name)] == name, -number)
                for name, number in self._by_first_word[lower[start]]
                if lower[start : start + len(name)] == list(map(str.lower, name))
            ]
            if matches and (not found or found[-1].end <= start):
                length, _, negated = max(matches)
                found.append(Mention(start, start + length, -negated))
        return found


def _given(
    given: Sequence[Candidate], passage: str, words: list[str]
) -> tuple[tuple[Candidate, ...], list[Mention]]:
    candidates = sorted(set(given), key=lambda c: (c.name, c.aliases, c.mentions or ()))
    mentions = _Names({n: c for n, c in enumerate(candidates) if c.mentions is None}).find(words)
    if any(candidate.mentions for candidate in candidates):
        starts, ends = zip(*(word.span() for word in _WORD.finditer(passage)), strict=True)
        placed = (
            Mention(bisect_right(ends, start), bisect_left(starts, end), number)
            for number, candidate in enumerate(candidates)
            for start, end in set(candidate.mentions or ())
        )
        mentions += [mention for mention in placed if mention.end > mention.start]
        mentions.sort(key=lambda mention: (mention.start, mention.candidate))
    order = dict.fromkeys([*(mention.candidate for mention in mentions), *range(len(candidates))])
    renumbered = {old: new for new, old in enumerate(order)}
    return (
        tuple(candidates[old] for old in order),
        [Mention(start, end, renumbered[old]) for start, end, old in mentions],
    )


def _annotated(examples: Sequence[Example]) -> tuple[tuple[Candidate, ...], Text, list[Text]]:
    """Raw text, or text whose entities have yet to be found, goes the ranker's way."""
    from entityrank.candidates.annotating import annotate
    from entityrank.text.arrays import Tokens
    from entityrank.text.lexicon import plain_spelling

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
