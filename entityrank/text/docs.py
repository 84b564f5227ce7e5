"""spaCy's full annotation of our tokens, as `Doc`s, for templates that are written in its terms."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from entityrank.text.arrays import BLANK, MARKER, Tokens, spellings
from entityrank.text.parse_cache import ParseCache
from entityrank.text.sentences import Sentence, pipe_sentences, sentence_key
from entityrank.text.spacy_pipeline import describe_pipeline, load_pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

_ATTRIBUTES = ("tags", "pos", "morphs", "lemmas", "deps", "ents", "heads")  # as `Doc` takes them


class Docs:
    """The texts of one batch. None is read until one is wanted, and then all are, since spaCy is slow on one."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline
        self._expected: list[tuple[str, Tokens]] = []
        self._annotations: dict[int, bytes] = {}
        self._latest: dict[int, tuple[Tokens, Doc]] = {}

    def expect(self, *texts: tuple[str, Tokens]) -> None:
        self._expected += texts

    def doc(self, text: str, tokens: Tokens) -> "Doc":
        if self._expected:
            self._annotate_expected()
        if id(tokens) not in self._latest:
            # Only the texts in use are kept, since a `Doc` is large. Holding the tokens keeps their id theirs.
            self._latest = {
                **dict(list(self._latest.items())[-2:]),
                id(tokens): (tokens, self._made(text, tokens)),
            }
        return self._latest[id(tokens)][1]

    def _annotate_expected(self) -> None:
        texts, self._expected = {id(tokens): (text, tokens) for text, tokens in self._expected}, []
        wanted = {sentence_key(each.tokens): each for text in texts.values() for each in _sentences(*text)}
        cache = ParseCache(f"{describe_pipeline(self._pipeline)}.docs")
        self._annotations |= cache.get(wanted)
        if missing := {key: each for key, each in wanted.items() if key not in self._annotations}:
            found = {
                key: _as_bytes(doc) for key, doc in pipe_sentences(load_pipeline(self._pipeline), missing)
            }
            cache.put(found)
            self._annotations |= found

    def _made(self, text: str, tokens: Tokens) -> "Doc":
        from spacy.tokens import Doc

        rows: list[tuple[Any, ...]] = []
        for sentence in _sentences(text, tokens):
            first, own = len(rows), json.loads(self._annotations[sentence_key(sentence.tokens)])
            rows += [(*row, first + head) for *row, head in own]
        columns: dict[str, Any] = dict(zip(_ATTRIBUTES, map(list, zip(*rows, strict=True)), strict=True))
        words = [word.encode(errors="replace").decode() or "___" for word in spellings(text, tokens)]
        for place in np.flatnonzero(tokens["traits"] & (MARKER | BLANK)):
            columns["lemmas"][place] = words[place]  # not the stand-in's
        spaces = [*(tokens["start"][1:] > tokens["end"][:-1]).tolist(), False]
        return Doc(load_pipeline(self._pipeline).vocab, words, spaces, **columns)


def _sentences(text: str, tokens: Tokens) -> Iterator[Sentence]:
    for part in np.split(tokens, np.flatnonzero(np.diff(tokens["sentence"])) + 1):
        yield Sentence(text, part)


def _as_bytes(doc: "Doc") -> bytes:
    entities = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else "O" for t in doc]
    rows = [
        (t.tag_, t.pos_, str(t.morph), t.lemma_, t.dep_, entity, t.head.i)
        for t, entity in zip(doc, entities, strict=True)
    ]
    return json.dumps(rows).encode()
