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
from entityrank.data.example import NOT_STATED, Candidate, Example
from entityrank.text.arrays import BLANK, MENTION, TOKEN
from entityrank.text.parser import Parser
from entityrank.text.typed_values import Value

_MOST_RIVALS = 30  # fields


@dataclass(frozen=True, slots=True)
class FieldValue(Candidate):
    """A value in the user's form, with its likeliest mention first. The one that has no mention is `NOT_STATED`.

    `log_odds` are the first stage's, against "not stated". `parts` are what each family of cues gave the first mention.
    """

    value: Value | None = None
    unit: str = ""
    is_ambiguous: bool = False
    log_odds: float = 0.0
    parts: tuple[float, ...] = field(default=(), repr=False)


@dataclass(slots=True, kw_only=True)
class FieldPassage(Passage):
    """`others` has the candidates of the table's other fields in this document."""

    heading: str
    others: Sequence[Sequence[FieldValue]]


def annotate_fields(
    text: FieldText, model: Any, headings: Sequence[str]
) -> Iterator[tuple[Passage, Question]]:
    """All the model's fields are read, since a value that one has taken is less likely to be another's."""
    tokens, asked = np.zeros(text.size, TOKEN), np.zeros(1, TOKEN)
    tokens["start"], tokens["end"], tokens["sentence"], tokens["candidate"] = (
        text.starts,
        text.ends,
        text.sentence,
        -1,
    )
    asked["candidate"], asked["traits"] = -1, BLANK
    wanted = [model.reader_for(each) for each in headings]
    readers = model.readers if len(model.readers) <= _MOST_RIVALS else wanted
    # The one with most spans goes first, and the others share its cues.
    values = {
        each.heading: each.read(text) for each in sorted(readers, key=lambda each: (each.kind, -each.longest))
    }
    for heading in (each.heading for each in wanted):
        candidates = (*values[heading], FieldValue(NOT_STATED, mentions=()))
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
            heading=heading,
            others=[each for other, each in values.items() if other != heading],
        )
        yield passage, Question(heading, asked, 0)


def _find(
    examples: Sequence[Example], parser: Parser, components: Mapping[str, Any]
) -> Iterator[tuple[Passage, Question]]:
    for _, alike in groupby(examples, lambda example: example.passage):
        first, *others = alike
        headings = [each.question for each in (first, *others)]
        yield from annotate_fields(FieldText(first.passage, first.blocks), components["fields"], headings)


FIELD_VALUES = Finder(_find, uses_pipeline=True, needs=("fields",))
