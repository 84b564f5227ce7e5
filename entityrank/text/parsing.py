"""Dependency parses of single sentences, each distinct one made once."""

import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from entityrank.errors import InputError
from entityrank.text.arrays import ARC, BLANK, MARKER, Arcs, Tokens, mix
from entityrank.text.kernels import kernel
from entityrank.text.languages import get_language
from entityrank.text.lexicon import plain_spelling
from entityrank.text.parse_cache import ParseCache
from entityrank.text.spacy_pipeline import describe_pipeline, load_pipeline

_UNUSED_COMPONENTS = ("ner", "lemmatizer", "attribute_ruler", "senter")
_BATCH_SENTENCES = 64
_MOST_SPACY_WORDS = 300_000


class Sentence(NamedTuple):
    """Some tokens, and the text that their offsets point into."""

    text: str
    tokens: Tokens


@cache
def label_number(label: str) -> int:
    """The positive number that stands for a dependency label or tag in `Arcs`."""
    return zlib.crc32(label.encode()) >> 1 | 1


class Parser:
    """Parses for one batch of questions. `prepare` many sentences at once, since spaCy is slow on one."""

    def __init__(self, pipeline: str) -> None:
        self.pipeline = pipeline
        self._parses: dict[int, bytes] = {}
        self._cache: ParseCache | None = None

    def prepare(self, sentences: Iterable[Sentence]) -> None:
        wanted = {_key(sentence.tokens): sentence for sentence in sentences}
        self._cache = self._cache or ParseCache(describe_pipeline(self.pipeline))
        self._parses |= self._cache.get([key for key in wanted if key not in self._parses])
        missing = sorted(
            (key for key in wanted if key not in self._parses), key=lambda k: len(wanted[k].tokens)
        )
        if missing:
            parsed = dict(zip(missing, _parse(self.pipeline, [wanted[key] for key in missing]), strict=True))
            self._cache.put(parsed)
            self._parses |= parsed

    def arcs(self, sentence: Sentence) -> Arcs:
        key = _key(sentence.tokens)
        if key not in self._parses:
            self.prepare([sentence])
        return np.frombuffer(self._parses[key], ARC).copy()


def load_parser(pipeline: str) -> Any:
    nlp = load_pipeline(pipeline, _UNUSED_COMPONENTS)
    if not nlp.has_pipe("parser"):
        raise InputError(f"the pipeline {pipeline} has no parser; choose another, or the `fast` features")
    return nlp


def parser_words(sentence: Sentence, stand_in: str) -> list[str]:
    return [
        stand_in if traits & (MARKER | BLANK) else plain_spelling(sentence.text[start:end])
        for start, end, traits in sentence.tokens[["start", "end", "traits"]].tolist()
    ]


@kernel
def _key(tokens: Tokens) -> int:
    """A hash of `parser_words`."""
    key = 0
    for token in tokens:
        key = mix(key, 0 if token.traits & (MARKER | BLANK) else token.form)
    return key


def _parse(pipeline: str, sentences: list[Sentence]) -> list[bytes]:
    from spacy.tokens import Doc

    nlp = load_parser(pipeline)
    stand_in = get_language(str(nlp.lang)).stand_in

    def as_doc(sentence: Sentence) -> Any:
        words = [word.encode(errors="replace").decode() for word in parser_words(sentence, stand_in)]
        doc = Doc(nlp.vocab, words=words)
        starts: Any = np.full(len(words), -1, np.int64)
        starts[0] = 1
        return doc.from_array(["SENT_START"], starts.view(np.uint64))

    parses = [_as_bytes(doc) for doc in nlp.pipe(map(as_doc, sentences), batch_size=_BATCH_SENTENCES)]
    if len(nlp.vocab) > _MOST_SPACY_WORDS:
        load_pipeline.cache_clear()  # spaCy never forgets a word
    return parses


def _as_bytes(doc: Any) -> bytes:
    names = doc.vocab.strings
    heads, labels, tags = doc.to_array(["HEAD", "DEP", "TAG"]).T
    rows = zip(heads.view(np.int64).tolist(), labels.tolist(), tags.tolist(), strict=True)
    return np.array(
        [(head, label_number(names[dep]), label_number(names[tag])) for head, dep, tag in rows], ARC
    ).tobytes()
