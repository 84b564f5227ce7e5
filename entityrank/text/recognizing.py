"""spaCy's entities in raw text, each distinct paragraph read once."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from entityrank.errors import InputError
from entityrank.text.arrays import word_hash
from entityrank.text.parse_cache import ParseCache
from entityrank.text.pipeline import describe_pipeline, load_pipeline
from entityrank.text.plain import PlainText

_UNUSED_COMPONENTS = ("tagger", "morphologizer", "parser", "lemmatizer", "attribute_ruler", "senter")
_BATCH_PIECES = 16
_MOST_SPACY_WORDS = 300_000
# A paragraph; or, of a long one, what fits before a sentence's end, or else before a space.
_PIECE = re.compile(r"\S(?:.{0,5000}$|.{0,5000}[a-z]{2}[.?!](?= )|.{0,5000}(?= )|.{0,5000})", re.MULTILINE)


def recognize(texts: Sequence[str], pipeline: str) -> list[list[tuple[int, int, str]]]:
    """Each text's entities in reading order: start and end in characters, and label."""
    plain = {text: PlainText(text) for text in dict.fromkeys(texts)}
    pieces = {text: list(_PIECE.finditer(view.text)) for text, view in plain.items()}
    entities = _cached_entities({piece[0] for found in pieces.values() for piece in found}, pipeline)
    return [
        [
            (*plain[text].original((piece.start() + start, piece.start() + end)), label)
            for piece in pieces[text]
            for start, end, label in entities[piece[0]]
        ]
        for text in texts
    ]


def _cached_entities(pieces: set[str], pipeline: str) -> dict[str, Any]:
    cache = ParseCache(f"{describe_pipeline(pipeline)}.entities")
    keys = {piece: word_hash(piece) for piece in pieces}
    stored = cache.get(keys.values())
    if missing := sorted(piece for piece, key in keys.items() if key not in stored):
        found = dict(zip(map(keys.__getitem__, missing), _run_spacy(missing, pipeline), strict=True))
        cache.put(found)
        stored |= found
    return {piece: json.loads(stored[key]) for piece, key in keys.items()}


def _run_spacy(pieces: Sequence[str], pipeline: str) -> Iterator[bytes]:
    nlp = load_pipeline(pipeline, _UNUSED_COMPONENTS)
    if not nlp.has_pipe("ner") and not nlp.has_pipe("entity_ruler"):
        raise InputError(f"the pipeline {pipeline} finds no entities; choose another, or give the candidates")
    # The recogniser usually has an encoder of its own, and then the shared one is wasted work.
    idle = [name for name, component in nlp.pipeline if getattr(component, "listeners", None) == []]
    for doc in nlp.pipe(pieces, batch_size=_BATCH_PIECES, disable=idle):
        yield json.dumps(
            [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]
        ).encode()
    if len(nlp.vocab) > _MOST_SPACY_WORDS:
        load_pipeline.cache_clear()  # spaCy never forgets a word
