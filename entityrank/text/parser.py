"""spaCy's parses of single sentences, each distinct one made once."""

import zlib
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any
from weakref import proxy

import numpy as np

from entityrank.errors import InputError
from entityrank.text.arrays import ARC, Arcs
from entityrank.text.docs import Docs
from entityrank.text.parse_cache import ParseCache
from entityrank.text.sentences import Sentence, pipe_sentences, sentence_key
from entityrank.text.spacy_pipeline import describe_pipeline, load_pipeline

_UNUSED_COMPONENTS = ("ner", "lemmatizer", "attribute_ruler", "senter")


@cache
def label_number(label: str) -> int:
    """The positive number that stands for a dependency label or tag in `Arcs`."""
    return zlib.crc32(label.encode()) >> 1 | 1


class Parser:
    """Parses for one batch of questions. `prepare` many sentences at once, since spaCy is slow on one."""

    def __init__(self, pipeline: str) -> None:
        self.pipeline = pipeline
        self.docs = Docs(proxy(self))
        self._parses: dict[int, bytes] = {}
        self._cache: ParseCache | None = None

    def prepare(self, sentences: Iterable[Sentence]) -> None:
        wanted = {sentence_key(sentence.tokens): sentence for sentence in sentences}
        self._cache = self._cache or ParseCache(describe_pipeline(self.pipeline))
        self._parses |= self._cache.get([key for key in wanted if key not in self._parses])
        if missing := {key: sentence for key, sentence in wanted.items() if key not in self._parses}:
            docs = pipe_sentences(load_parser(self.pipeline), missing, _UNUSED_COMPONENTS)
            parsed = {key: _arc_bytes(doc) for key, doc in docs}
            self._cache.put(parsed)
            self._parses |= parsed

    def arcs(self, sentence: Sentence) -> Arcs:
        key = sentence_key(sentence.tokens)
        if key not in self._parses:
            self.prepare([sentence])
        return np.frombuffer(self._parses[key], ARC).copy()

    def label_names(self) -> dict[int, str]:
        return _label_names(self.pipeline)


@cache
def _label_names(pipeline: str) -> dict[int, str]:
    labels = chain(
        ["dep"], *load_pipeline(pipeline).pipe_labels.values()
    )  # "dep" is what a parse falls back on
    return {label_number(label): label for label in labels}


def load_parser(pipeline: str) -> Any:
    nlp = load_pipeline(pipeline)
    if not nlp.has_pipe("parser"):
        raise InputError(f"the pipeline {pipeline} has no parser; choose another, or the `fast` features")
    return nlp


def _arc_bytes(doc: Any) -> bytes:
    names = doc.vocab.strings
    heads, labels, tags = doc.to_array(["HEAD", "DEP", "TAG"]).T
    rows = zip(heads.view(np.int64).tolist(), labels.tolist(), tags.tolist(), strict=True)
    return np.array(
        [(head, label_number(names[dep]), label_number(names[tag])) for head, dep, tag in rows], ARC
    ).tobytes()
