"""spaCy's entities and proper nouns in raw text, each distinct paragraph read once."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from entityrank._runtime.hashes import word_hash
from entityrank._runtime.workers import in_chunks
from entityrank.errors import InputError
from entityrank.text.ner_moves import entities_of
from entityrank.text.normalization import PlainText
from entityrank.text.parse_cache import ParseCache
from entityrank.text.spacy_pipeline import (
    describe_pipeline,
    has_usual_components,
    load_pipeline,
    run_pipeline,
)

_UNUSED_COMPONENTS = ("morphologizer", "parser", "lemmatizer", "attribute_ruler", "senter")
_BATCH_CHARACTERS = 1 << 13
# A paragraph; or, of a long one, what fits before a sentence's end, or else before a space.
_PIECE = re.compile(r"\S(?:.{0,5000}$|.{0,5000}[a-z]{2}[.?!](?= )|.{0,5000}(?= )|.{0,5000})", re.MULTILINE)


EntitySpans = list[tuple[int, int, str]]
_Reader = Callable[[str, Sequence[str]], Iterator[EntitySpans]]


def recognize(texts: Sequence[str], pipeline: str) -> list[EntitySpans]:
    """Each text's entities in reading order: start and end in characters, and label."""
    return _read(texts, pipeline, _entities)


def proper_nouns(texts: Sequence[str], pipeline: str) -> list[EntitySpans]:
    """The words of each text that are tagged as proper nouns; none if the pipeline has no tagger."""
    return _read(texts, pipeline, _proper_nouns)


def _read(texts: Sequence[str], pipeline: str, reader: _Reader) -> list[EntitySpans]:
    plain = {text: PlainText(text) for text in dict.fromkeys(texts)}
    pieces = {text: list(_PIECE.finditer(view.text)) for text, view in plain.items()}
    labelled = _cached({piece[0] for found in pieces.values() for piece in found}, pipeline, reader)
    return [
        [
            (*plain[text].original((piece.start() + start, piece.start() + end)), label)
            for piece in pieces[text]
            for start, end, label in labelled[piece[0]]
        ]
        for text in texts
    ]


def _cached(pieces: set[str], pipeline: str, reader: _Reader) -> dict[str, Any]:
    cache = ParseCache(f"{describe_pipeline(pipeline)}.{reader.__name__.lstrip('_')}")
    keys = {piece: word_hash(piece) for piece in pieces}
    stored = cache.get(keys.values())
    if missing := sorted(piece for piece, key in keys.items() if key not in stored):
        missing.sort(key=len)
        nlp = load_pipeline(pipeline)
        if not nlp.has_pipe("ner") and not nlp.has_pipe("entity_ruler"):
            raise InputError(
                f"the pipeline {pipeline} finds no entities; choose another, or give the candidates"
            )
        found = {
            keys[piece]: json.dumps(spans).encode()
            for piece, spans in zip(missing, reader(pipeline, missing), strict=True)
        }
        cache.put(found)
        stored |= found
    return {piece: json.loads(stored[key]) for piece, key in keys.items()}


def _entities(pipeline: str, pieces: Sequence[str]) -> Iterator[EntitySpans]:
    if not has_usual_components(pipeline):
        for doc in _docs(pipeline, pieces, "tagger"):
            yield [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]
        return
    nlp = load_pipeline(pipeline)
    for batch in _batches(pieces):
        docs = list(map(nlp.make_doc, batch))
        for doc, found in zip(docs, entities_of(nlp.get_pipe("ner"), docs), strict=True):
            yield [((span := doc[start:end]).start_char, span.end_char, label) for start, end, label in found]


def _proper_nouns(pipeline: str, pieces: Sequence[str]) -> Iterator[EntitySpans]:
    for doc in _docs(pipeline, pieces, "ner"):
        yield [(word.idx, word.idx + len(word), word.tag_) for word in doc if word.tag_.startswith("NNP")]


def _docs(pipeline: str, pieces: Sequence[str], unused: str) -> Iterator[Any]:
    for batch in _batches(pieces):
        yield from run_pipeline(load_pipeline(pipeline), batch, (*_UNUSED_COMPONENTS, unused), len(batch))


def _batches(pieces: Sequence[str]) -> Iterator[list[str]]:
    """The pieces come shortest first, since spaCy takes a batch's words in step."""
    for bits, alike in groupby(pieces, lambda piece: len(piece).bit_length()):
        yield from in_chunks(alike, _BATCH_CHARACTERS >> bits)
