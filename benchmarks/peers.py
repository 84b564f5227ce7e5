"""What extraction is timed against, in seconds a question, after a warm-up."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from benchmarks.setting import seconds_of
from entityrank import Example
from entityrank.data.example import ENTITY_MARKER
from entityrank.text.parser import load_parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE


def spacy_seconds(examples: Sequence[Example]) -> float:
    """spaCy's tagger and parser alone, on one core, over each question's already tokenised passage."""
    from spacy.tokens import Doc

    nlp = load_parser(DEFAULT_PIPELINE)

    def parse(some: Sequence[Example]) -> None:
        docs = (Doc(nlp.vocab, ENTITY_MARKER.sub("Jordan", example.passage).split()) for example in some)
        list(nlp.pipe(docs, batch_size=16))

    with threadpool_limits(1):
        parse(examples[:2])
        return seconds_of(lambda: parse(examples)) / len(examples)
