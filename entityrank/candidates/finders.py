"""The interface of the ways to find candidates for questions that bring none, and the two that need no spaCy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.data.example import Example
from entityrank.text.arrays import BLANK, PUNCTUATION
from entityrank.text.parser import Parser


class Finder(NamedTuple):
    """`find` annotates a batch. It is given the batch's parser, and the fitted components that `needs` names.

    One that `reads_documents` picks its own sentences from a text with headings, fields and rows. So a question's
    retrieved passages are given to it joined, and to any other one by one.
    """

    find: Callable[[Sequence[Example], Parser, Mapping[str, Any]], Iterable[tuple[Passage, Question]]]
    uses_pipeline: bool = False
    needs: tuple[str, ...] = ()
    reads_documents: bool = False


NAMES = Finder(lambda examples, parser, components: annotate(examples))
# English stop words include "name", "side" and "back". Leaving them out halves the work.
WORDS = Finder(lambda examples, parser, components: annotate(examples, PUNCTUATION | BLANK))
