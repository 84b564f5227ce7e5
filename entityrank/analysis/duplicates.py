"""Questions and passages that repeat, within a data set or from a training set."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from entityrank._runtime.hashes import text_hash
from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER, Example, find_blanks
from entityrank.synthetic.repeats import PhraseIndex, sample_phrases

_SIMILAR_SHARE = 0.5  # of a passage's sampled phrases
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"@?\w+|\S")


class Repetition(NamedTuple):
    """What one question repeats of the earlier ones. `conflict` marks every copy, the first too."""

    duplicate: bool
    conflict: bool
    similar_passage: bool


class Leak(NamedTuple):
    """What of one question a training set holds. Each field implies the next."""

    question: bool
    passage: bool
    similar_passage: bool


class _Identity(NamedTuple):
    """The same whatever the case, the spacing, the way of writing the blank and the markers' numbers."""

    passage: str
    question: str
    answers: frozenset[str]


def find_repetitions(examples: Sequence[Example]) -> list[Repetition]:
    identities = list(map(_identity, examples))
    copies: dict[str, list[int]] = defaultdict(list)
    similar: dict[str, bool] = {}
    index = PhraseIndex()
    for number, (example, identity) in enumerate(zip(examples, identities, strict=True)):
        copies[identity.question].append(number)
        if identity.passage not in similar:
            phrases = _phrases(example.passage)
            similar[identity.passage] = index.add(phrases).total() >= _SIMILAR_SHARE * len(phrases)
    labels = {question: {identities[n].answers for n in numbers} for question, numbers in copies.items()}
    return [
        Repetition(
            duplicate=copies[each.question][0] != number,
            conflict=any(map(each.answers.isdisjoint, labels[each.question] - {each.answers})),
            similar_passage=similar[each.passage],
        )
        for number, each in enumerate(identities)
    ]


def find_leaks(examples: Sequence[Example], training: Iterable[Example]) -> list[Leak]:
    """The training set is read once, and only what it shares with the examples is kept."""
    identities = list(map(_identity, examples))
    samples = {each.passage: _phrases(e.passage) for e, each in zip(examples, identities, strict=True)}
    wanted = {phrase for phrases in samples.values() for phrase in phrases}
    questions, passages, phrases = set(), set(), set()
    previous = None
    for example in training:
        if example.passage != previous:
            previous = example.passage
            phrases.update(wanted.intersection(_phrases(previous)))
        if (passage := _plain_passage(example.passage)[0]) in samples:
            passages.add(passage)
            questions.add(_identity(example).question)
    similar = {
        p: sum(each in phrases for each in own) >= _SIMILAR_SHARE * len(own) for p, own in samples.items()
    }
    return [
        Leak(
            each.question in questions,
            each.passage in passages,
            each.passage in passages or similar[each.passage],
        )
        for each in identities
    ]


def _identity(example: Example) -> _Identity:
    passage, known = _plain_passage(example.passage)
    numbers, question = dict(known), example.question
    for start, end in find_blanks(question):
        question = f"{question[:start]} {PLACEHOLDER} {question[end:]}"
    question = _plain(question, numbers)
    candidates = sorted(_plain(candidate.name, numbers) for candidate in example.candidates or ())
    answers = frozenset(_plain(answer, numbers) for answer in example.answers)
    return _Identity(passage, text_hash("\n".join([passage, question, *candidates])), answers)


@lru_cache(maxsize=1)  # the questions on a passage mostly come together
def _plain_passage(passage: str) -> tuple[str, dict[str, int]]:
    numbers: dict[str, int] = {}
    return text_hash(_plain(passage, numbers)), numbers


def _plain(text: str, numbers: dict[str, int]) -> str:
    """`numbers` renumbers the markers by first appearance, and gains any new ones."""
    text = ENTITY_MARKER.sub(lambda marker: f"@entity{numbers.setdefault(marker[0], len(numbers))}", text)
    return " ".join(_TOKEN.findall(text.casefold()))


def _phrases(passage: str) -> list[int]:
    return sample_phrases(_WORD.findall(ENTITY_MARKER.sub("entity", passage)))
