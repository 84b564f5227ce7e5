"""Pair questions with passages that lack their answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from entityrank.data.example import Document, Example, Span
from entityrank.data.ranking import mark_right
from entityrank.learners.reading import Reading, read_passages
from entityrank.learners.scorer import Scorer, answers_of
from entityrank.pipeline.workers import in_chunks
from entityrank.progress import track
from entityrank.qa.indexing import build_index

OWN = "own passage"
LACKING = ("unrelated passage", "similar passage", "sentences removed", "answer removed")
_BATCH_QUESTIONS = 100
_NEIGHBOURS = 20


class Pairing(NamedTuple):
    kind: str
    example: Example
    reading: Reading

    @property
    def rank(self) -> int | None:
        """The place of the right candidate, if there is one."""
        return self.reading.ranking.rank_of(self.example.answers)


def read_pairings(scorer: Scorer, examples: Sequence[Example], seed: int = 0) -> Iterator[Pairing]:
    """Read each question with its own passage, and with two of the four kinds of passage that lack its answer.

    Given candidates are dropped, since `ask` has none.
    """
    others = _OtherPassages(examples, Random(seed))
    for batch in in_chunks(enumerate(track(examples, "Reading passages", len(examples))), _BATCH_QUESTIONS):
        own = [replace(example, candidates=None, answers=answers_of(example)) for _, example in batch]
        lacking = []
        for (number, _), example, reading in zip(batch, own, read_passages(scorer, own), strict=True):
            yield Pairing(OWN, example, reading)
            if example.unanswerable:
                continue
            is_odd, mentions = number % 2, _answer_mentions(example, reading)
            cuts = mentions if is_odd else [reading.overlap.evidence((span,)).sentence for span in mentions]
            passages = {
                LACKING[is_odd]: others.similar(example) if is_odd else others.unrelated(example),
                LACKING[2 + is_odd]: _without(example.passage, cuts) if cuts else "",
            }
            lacking += [
                (kind, replace(example, passage=text)) for kind, text in passages.items() if text.strip()
            ]
        readings = read_passages(scorer, [example for _, example in lacking])
        yield from (Pairing(*pair, reading) for pair, reading in zip(lacking, readings, strict=True))


class _OtherPassages:
    """Each method gives a passage that does not hold a question's answer, or nothing."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        self._groups, self._random = {example.passage: example.group for example in examples}, random
        self._texts = list(self._groups)
        self._index = build_index(Document(str(number), text) for number, text in enumerate(self._texts))

    def unrelated(self, example: Example) -> str:
        drawn = self._random.choices(self._texts, k=_NEIGHBOURS)
        return _first_lacking([text for text in drawn if self._groups[text] != example.group], example)

    def similar(self, example: Example) -> str:
        hits = self._index.search(example.question, _NEIGHBOURS)
        return _first_lacking([self._texts[int(hit.passage.file)] for hit in hits], example)


def _first_lacking(texts: Sequence[str], example: Example) -> str:
    answer = _answer_pattern(example)
    return next((text for text in texts if text != example.passage and not answer.search(text)), "")


def _answer_pattern(example: Example) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, example.answers))})(?!\w)", re.IGNORECASE)


def _answer_mentions(example: Example, reading: Reading) -> list[Span]:
    candidates = reading.ranking.candidates
    right = (
        each
        for each, is_right in zip(candidates, mark_right(candidates, example.answers), strict=True)
        if is_right
    )
    written = (found.span() for found in _answer_pattern(example).finditer(example.passage))
    return [*written, *(span for each in right for span in each.mentions or ())]


def _without(text: str, spans: Sequence[Span]) -> str:
    kept, place = [], 0
    for start, end in sorted(spans):
        kept.append(text[place:start])
        place = max(place, end)
    return re.sub(" {2,}", " ", "".join([*kept, text[place:]]))
