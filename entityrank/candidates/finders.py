"""The ways to find candidates for questions that bring none, behind one interface."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.candidates.case import Named
from entityrank.candidates.entities import with_entities
from entityrank.candidates.phrases import with_phrases
from entityrank.candidates.prose import normalize_prose
from entityrank.data.example import Example
from entityrank.text.arrays import BLANK, NOT_CONTENT, PUNCTUATION
from entityrank.text.parser import Parser


class Finder(NamedTuple):
    """`find` annotates a batch. It is given the batch's parser, and the fitted components that it `needs`."""

    find: Callable[[Sequence[Example], Parser, Mapping[str, Named]], Iterable[tuple[Passage, Question]]]
    uses_pipeline: bool = False
    needs: tuple[Any, ...] = ()


NAMES = Finder(lambda examples, parser, components: annotate(examples))
# English stop words include "name", "side" and "back". Leaving them out halves the work.
WORDS = Finder(lambda examples, parser, components: annotate(examples, PUNCTUATION | BLANK))
PROSE = Finder(
    lambda examples, parser, components: normalize_prose(annotate(examples, NOT_CONTENT), parser), True
)
ENTITIES = Finder(
    lambda examples, parser, components: annotate(with_entities(examples, parser.pipeline)), True
)
PHRASES = Finder(lambda examples, parser, components: annotate(with_phrases(examples, parser)), True)
