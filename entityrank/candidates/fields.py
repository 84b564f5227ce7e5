"""The finder for a table's fields: a document's short spans, as far as the first stage keeps them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from entityrank.candidates.annotation import Passage, Question
from entityrank.candidates.field_text import FieldText
from entityrank.candidates.finders import Finder
from entityrank.candidates.name_matching import NameMatcher
from entityrank.data.example import Candidate, Example
from entityrank.text.arrays import BLANK, MENTION, TOKEN
from entityrank.text.parser import Parser
from entityrank.text.typed_values import Value


@dataclass(frozen=True, slots=True)
class FieldValue(Candidate):
    """A value in the user's form, with its likeliest mention first. The one that has no mention is `NOT_STATED`.

    `log_odds` are the first stage's. `parts` are what each family of cues gave the first mention.
    """

    value: Value | None = None
    unit: str = ""
    is_ambiguous: bool = False
    log_odds: float = 0.0
    parts: tuple[float, ...] = field(default=(), repr=False)


@dataclass(slots=True, kw_only=True)
class FieldPassage(Passage):
    """`field` numbers the one that is sought. `others` has the other fields' candidates in this document."""

    field: int
    others: Sequence[Sequence[FieldValue]]


def annotate_fields(
    text: FieldText, model: Any, values: Mapping[str, Sequence[FieldValue]], headings: Sequence[str]
) -> Iterator[tuple[Passage, Question]]:
    """`values` are what the `FieldModel` read, by field."""
    tokens, asked = np.zeros(text.size, TOKEN), np.zeros(1, TOKEN)
    tokens["start"], tokens["end"], tokens["sentence"], tokens["candidate"] = (
        text.starts,
        text.ends,
        text.sentence,
        -1,
    )
    asked["candidate"], asked["traits"] = -1, BLANK
    by_field = {heading: model.reader_for(heading).with_not_stated(own) for heading, own in values.items()}
    for reader in map(model.reader_for, headings):
        heading, candidates = reader.heading, by_field[reader.heading]
        mentions = [
            (
                number,
                first := text.ends.searchsorted(start, "right"),
                text.starts.searchsorted(end),
                text.sentence[first],
            )
            for number, candidate in enumerate(candidates)
            for start, end in candidate.mentions or ()
        ]
        passage = FieldPassage(
            *(
                text.text,
                tokens,
                text.sentence_starts,
                candidates,
                np.sort(np.array(mentions, MENTION), order="start"),
            ),
            *(np.zeros(0, np.int64), NameMatcher([]), False, "en", None),
            field=model.readers.index(reader),
            others=[each for other, each in by_field.items() if other != heading],
        )
        yield passage, Question(heading, asked, 0)


def _find(
    examples: Sequence[Example], parser: Parser, components: Mapping[str, Any]
) -> Iterator[tuple[Passage, Question]]:
    for _, alike in groupby(examples, lambda example: example.passage):
        first, *others = alike
        headings = [each.question for each in (first, *others)]
        text, model = FieldText(first.passage, first.blocks), components["fields"]
        yield from annotate_fields(text, model, model.read(text, headings), headings)


FIELD_VALUES = Finder(_find, uses_pipeline=True, needs=("fields",))
