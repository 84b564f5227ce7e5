"""spaCy's reading of single sentences, each distinct one made once: as arcs, or in full as `Doc`s."""

import json
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from entityrank.errors import InputError
from entityrank.text.arrays import ARC, BLANK, MARKER, Arcs, Tokens, spellings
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
                key: _annotation_bytes(doc)
                for key, doc in pipe_sentences(load_pipeline(self._pipeline), missing)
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


def _annotation_bytes(doc: "Doc") -> bytes:
    entities = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else "O" for t in doc]
    rows = [
        (t.tag_, t.pos_, str(t.morph), t.lemma_, t.dep_, entity, t.head.i)
        for t, entity in zip(doc, entities, strict=True)
    ]
    return json.dumps(rows).encode()


_UNUSED_COMPONENTS = ("ner", "lemmatizer", "attribute_ruler", "senter")


@cache
def label_number(label: str) -> int:
    """The positive number that stands for a dependency label or tag in `Arcs`."""
    return zlib.crc32(label.encode()) >> 1 | 1


class Parser:
    """Parses for one batch of questions. `prepare` many sentences at once, since spaCy is slow on one."""

    def __init__(self, pipeline: str) -> None:
        self.pipeline, self.docs = pipeline, Docs(pipeline)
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
