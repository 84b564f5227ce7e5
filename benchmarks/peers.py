"""What entityrank is measured against: spaCy alone for extraction, and pretrained models for asking."""

from collections.abc import Sequence
from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.setting import seconds_of
from entityrank import Document, Example, Index, build_index
from entityrank.data.example import ENTITY_MARKER
from entityrank.first_stage.transformer.models import DEFAULT_CHECKER, DEFAULT_CROSS_ENCODER, RERANKING
from entityrank.first_stage.transformer.reader import load_transformer
from entityrank.qa.layout import Layout
from entityrank.text.arrays import Floats
from entityrank.text.parser import load_parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

_PIECE_WORDS, _RETRIEVED, _READ = 60, 10, 3
_SPANS = 5  # the best may be only punctuation


def spacy_seconds(examples: Sequence[Example]) -> float:
    """spaCy's tagger and parser alone, on one core, in seconds for each question's already tokenised passage."""
    from spacy.tokens import Doc

    nlp = load_parser(DEFAULT_PIPELINE)

    def parse(some: Sequence[Example]) -> None:
        docs = (Doc(nlp.vocab, ENTITY_MARKER.sub("Jordan", example.passage).split()) for example in some)
        list(nlp.pipe(docs, batch_size=16))

    with threadpool_limits(1):
        parse(examples[:2])
        return seconds_of(lambda: parse(examples)) / len(examples)


class Pieces(NamedTuple):
    texts: list[str]
    bm25: Index
    vectors: Floats


class StrongPeer:
    """Retrieve pieces by BM25 and static embeddings, re-rank ten with a cross-encoder, and read three.

    Its transformers are the two larger ones of `wh-transformer`, in the same int8 graphs, on one thread.
    """

    def __init__(self) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        located = distribution("wordllama").locate_file
        (self._table,) = load_file(str(located("wordllama/weights/l2_supercat_256.safetensors"))).values()
        self._tokenizer = Tokenizer.from_file(
            str(located("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
        )
        self._cross_encoder = load_transformer(DEFAULT_CROSS_ENCODER, RERANKING)
        self._reader = load_transformer(DEFAULT_CHECKER)

    def indexed(self, index: Index) -> Pieces:
        """The text that entityrank read from the files, in pieces of so many words."""
        texts = []
        for numbers in index.files.values():
            words = [word for number in numbers for word in Layout(index.passage(number)).text.split()]
            texts += [" ".join(words[at : at + _PIECE_WORDS]) for at in range(0, len(words), _PIECE_WORDS)]
        documents = (Document(str(number), text) for number, text in enumerate(texts))
        return Pieces(texts, build_index(documents), np.array(list(map(self._embedded, texts))))

    def guess(self, question: str, pieces: Pieces) -> tuple[str, float]:
        """The best span, and its lead over giving no answer."""
        bm25 = np.zeros(len(pieces.texts))
        for hit in pieces.bm25.search(question, len(bm25)):
            bm25[int(hit.passage.file)] = hit.score
        scores = bm25, pieces.vectors @ self._embedded(question)
        merit = np.sum([(each - each.mean()) / (each.std() + 1e-9) for each in scores], axis=0)
        texts = [pieces.texts[number] for number in np.argsort(-merit, kind="stable")[:_RETRIEVED]]
        texts.sort(key=lambda text: -self._cross_encoder.relevance(question, text))
        found = [
            (text[slice(*span)], score - logits.no_answer)
            for text in texts[:_READ]
            for logits in [self._reader.read(question, text)]
            for span, score in logits.best_spans(text, _SPANS).items()
        ]
        return max(found, key=lambda each: each[1], default=("", -np.inf))

    def _embedded(self, text: str) -> Floats:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        total = self._table[ids].sum(axis=0, dtype=np.float32)
        return total / np.linalg.norm(total)
