"""Questions like those asked of raw text: blank a name, date or number in a highlight, and rewrite nothing."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.entities import Entities
from entityrank.candidates.entity_mentions import RawText, find_mentions
from entityrank.candidates.names import Casing
from entityrank.data.example import BLANK, PLACEHOLDER, Example, Span
from entityrank.text.values import Mention

_BATCH_STORIES = 200
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*(?: [mb]illion)?|^[a-z]+(?= )", re.IGNORECASE)
_TYPES_WITH_UNITS = ("MONEY", "PERCENT", "DURATION", "QUANTITY")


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
        texts = [RawText(story.text, story.tokenized, "en") for story in batch]
        for text in texts:
            casing.add(text.words, text.openers)
        for story, found in zip(batch, find_mentions(texts, recogniser, casing), strict=True):
            yield from _story_questions(story, Entities(story.text, found), casing)


def _story_questions(story: WrittenStory, entities: Entities, casing: Casing) -> Iterator[Example]:
    for number, highlight in enumerate(story.highlights):
        if BLANK.search(highlight) or not highlight.strip():
            continue
        for mention in find_mentions([RawText(highlight, story.tokenized, "en")], casing=casing)[0]:
            answer = entities.find(highlight[slice(*mention.span)], mention.entity_type)
            if answer and mention.span != (0, len(highlight)):
                id = f"{story.id}-{number}-{mention.span[0]}"
                start, end = _figure_alone(highlight, mention) if word_hash(id) % 2 else mention.span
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


def _figure_alone(text: str, mention: Mention) -> Span:
    """People write both `within ___` and `within ___ days`."""
    start = mention.span[0]
    figure = _FIGURE.search(text[slice(*mention.span)]) if mention.entity_type in _TYPES_WITH_UNITS else None
    return (start + figure.start(), start + figure.end()) if figure else mention.span
