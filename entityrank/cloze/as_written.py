"""Questions like those asked of raw text: blank a name, date or number in a highlight, and rewrite nothing."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from entityrank.candidates.entities import Entities
from entityrank.candidates.entity_mentions import Words, spot_with_rules, spot_with_spacy
from entityrank.candidates.names import Casing
from entityrank.candidates.values import Spot
from entityrank.data.example import BLANK, PLACEHOLDER, Example, Span
from entityrank.data.hashing import word_hash

_BATCH_STORIES = 200
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*(?: [mb]illion)?|^[a-z]+(?= )", re.IGNORECASE)
_KINDS_WITH_UNITS = ("MONEY", "PERCENT", "DURATION", "QUANTITY")


class WrittenStory(NamedTuple):
    id: str
    group: str
    text: str
    highlights: tuple[str, ...]
    tokenized: bool


def written_questions(stories: Iterable[WrittenStory], recogniser: str | None) -> Iterator[Example]:
    """`recogniser` is the spaCy pipeline that finds and classes the articles' names, or None for rules."""
    stories, casing = iter(stories), Casing()
    while batch := list(islice(stories, _BATCH_STORIES)):
        texts = [Words(story.text, story.tokenized, "en") for story in batch]
        for text in texts:
            casing.add(text.words, text.openers)
        spots = (
            spot_with_spacy(texts, recogniser) if recogniser else [spot_with_rules(t, casing) for t in texts]
        )
        for story, found in zip(batch, spots, strict=True):
            yield from _story_questions(story, Entities(story.text, found), casing)


def _story_questions(story: WrittenStory, entities: Entities, casing: Casing) -> Iterator[Example]:
    for number, highlight in enumerate(story.highlights):
        if BLANK.search(highlight) or not highlight.strip():
            continue
        for spot in spot_with_rules(Words(highlight, story.tokenized, "en"), casing):
            answer = entities.find(highlight[slice(*spot.span)], spot.kind)
            if answer and spot.span != (0, len(highlight)):
                id = f"{story.id}-{number}-{spot.span[0]}"
                start, end = _figure_alone(highlight, spot) if word_hash(id) % 2 else spot.span
                gap = " " * highlight[end : end + 1].isalnum()
                yield Example(
                    story.text,
                    f"{highlight[:start]}{PLACEHOLDER}{gap}{highlight[end:]}",
                    id=id,
                    group=story.group,
                    answers=(answer.name,),
                    candidates=entities.candidates,
                    tokenized=story.tokenized,
                )


def _figure_alone(text: str, spot: Spot) -> Span:
    """People write both `within ___` and `within ___ days`."""
    start = spot.span[0]
    figure = _FIGURE.search(text[slice(*spot.span)]) if spot.kind in _KINDS_WITH_UNITS else None
    return (start + figure.start(), start + figure.end()) if figure else spot.span
