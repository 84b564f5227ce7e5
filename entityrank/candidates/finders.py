"""The ways to find candidates in raw text, by the name that a feature set gives."""

from collections.abc import Callable, Sequence

from entityrank.candidates.entities import with_entities
from entityrank.candidates.phrases import with_phrases
from entityrank.data.example import Example

# From questions and a pipeline's name, the same questions with candidates.
Finder = Callable[[Sequence[Example], str], list[Example]]

FINDERS: dict[str, Finder] = {"entities": with_entities, "phrases": with_phrases}
