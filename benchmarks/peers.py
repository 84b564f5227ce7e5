"""What entityrank is timed against. Each gives seconds a question, after a warm-up."""

import re
from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.setting import seconds_of
from entityrank import Example
from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER
from entityrank.text.parsing import load_parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

TRANSFORMER = "distilbert/distilbert-base-cased-distilled-squad"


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


def load_transformer() -> tuple[Any, Any]:
    """The tokeniser and the model."""
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    return AutoTokenizer.from_pretrained(TRANSFORMER), AutoModelForQuestionAnswering.from_pretrained(
        TRANSFORMER
    ).eval()


def windows_of(tokenizer: Any, question: str, passage: str) -> Any:
    return tokenizer(
        question,
        passage,
        truncation="only_second",
        max_length=384,
        stride=128,
        return_overflowing_tokens=True,
    )


def transformer_seconds(examples: Sequence[Example], cores: int) -> float:
    """Tokenising and one forward pass, in windows of 384 pieces that overlap by 128, with the names put back."""
    import torch

    torch.set_num_threads(cores)
    tokenizer, model = load_transformer()

    def read(example: Example) -> None:
        names = dict(example.entity_names)
        texts = example.question.replace(PLACEHOLDER, "what"), example.passage
        question, passage = (
            re.sub(ENTITY_MARKER, lambda found: names.get(found[0], ""), text) for text in texts
        )
        windows = windows_of(tokenizer, question, passage)
        with torch.inference_mode():
            for pieces in windows["input_ids"]:  # one at a time, so that no time goes on padding
                model(input_ids=torch.tensor([pieces]))

    read(examples[0])
    return seconds_of(lambda: list(map(read, examples))) / len(examples)
