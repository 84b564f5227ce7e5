"""spaCy's `Doc`s for users' templates, annotated no further than a template reads."""

import json
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from entityrank.text.arrays import BLANK, MARKER, Arcs, Tokens, spellings
from entityrank.text.parse_cache import ParseCache
from entityrank.text.sentences import Sentence, pipe_sentences, sentence_key, words_for_spacy
from entityrank.text.spacy_pipeline import describe_pipeline, has_usual_components, load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_ATTRIBUTES = ("tags", "pos", "morphs", "lemmas", "deps", "ents", "heads")  # as `Doc` takes them
_FROM_RULES = ["TAG", "DEP", "POS", "MORPH", "LEMMA"]
_MOST_STRAYS = 30  # sentences parsed one by one, before the rest of a batch are parsed together

Text = tuple[str, Tokens]
Word = tuple[str, str, str]  # its spelling, tag and dependency label


class Reach(IntEnum):
    """What of a `Doc` a template may read: single tokens, the parse in bulk, or anything, with the entities."""

    TOKENS = 0
    PARSE = 1
    ALL = 2


class ArcSource(Protocol):
    pipeline: str

    def prepare(self, sentences: Iterable[Sentence]) -> None: ...
    def arcs(self, sentence: Sentence) -> Arcs: ...
    def label_names(self) -> dict[int, str]: ...


class Docs:
    """The texts of one batch. None is read until one is wanted, and then all are, since spaCy is slow on one."""

    def __init__(self, parser: ArcSource) -> None:
        self._parser, self._pipeline = parser, parser.pipeline
        self._expected: dict[int, Text] = {}
        self._unread: dict[Reach, list[Text]] = {reach: [] for reach in Reach}
        self._annotations: dict[int, bytes] = {}
        self._latest: dict[tuple[int, Reach], Doc] = {}
        self._strays = 0

    def expect(self, *texts: Text) -> None:
        for text in texts:
            if (
                self._expected.setdefault(id(text[1]), text) is text
            ):  # holding the tokens keeps their id theirs
                for unread in self._unread.values():
                    unread.append(text)

    def doc(self, text: str, tokens: Tokens, reach: Reach) -> "Doc":
        if (id(tokens), reach) not in self._latest:
            is_whole = reach == Reach.ALL or not has_usual_components(self._pipeline)
            self._read_ahead(Reach.ALL if is_whole else reach)
            made = self._whole(text, tokens) if is_whole else self._parsed(text, tokens, reach)
            # Only the texts in use are kept, since a `Doc` is large.
            self._latest = {**dict(list(self._latest.items())[-5:]), (id(tokens), reach): made}
        return self._latest[id(tokens), reach]

    def _read_ahead(self, reach: Reach) -> None:
        texts, self._unread[reach] = self._unread[reach], []
        sentences = [each for text in texts for each in _sentences(*text) if reach or _is_likely_read(each)]
        if reach == Reach.ALL:
            self._annotate(sentences)
        else:
            self._parser.prepare(sentences)

    def _annotate(self, sentences: Sequence[Sentence]) -> None:
        wanted = {sentence_key(each.tokens): each for each in sentences}
        cache = ParseCache(f"{describe_pipeline(self._pipeline)}.docs")
        self._annotations |= cache.get(wanted)
        if missing := {key: each for key, each in wanted.items() if key not in self._annotations}:
            docs = pipe_sentences(load_pipeline(self._pipeline), missing)
            found = {key: _annotation_bytes(doc) for key, doc in docs}
            cache.put(found)
            self._annotations |= found

    def _whole(self, text: str, tokens: Tokens) -> "Doc":
        from spacy.tokens import Doc

        rows: list[tuple[Any, ...]] = []
        for sentence in _sentences(text, tokens):
            first, own = len(rows), json.loads(self._annotations[sentence_key(sentence.tokens)])
            rows += [(*row, first + head) for *row, head in own]
        columns: dict[str, Any] = dict(zip(_ATTRIBUTES, map(list, zip(*rows, strict=True)), strict=True))
        words, spaces = _as_written(text, tokens)
        for place in np.flatnonzero(tokens["traits"] & (MARKER | BLANK)):
            columns["lemmas"][place] = words[place]  # not the stand-in's
        return Doc(load_pipeline(self._pipeline).vocab, words, spaces, **columns)

    def _parsed(self, text: str, tokens: Tokens, reach: Reach) -> "Doc":
        """From the arcs that built-in templates share. A token of another sentence has it parsed when it is read."""
        nlp, names = load_pipeline(self._pipeline), self._parser.label_names()
        doc = _watchful_doc()(nlp.vocab, *_as_written(text, tokens))
        sentences, starts = list(_sentences(text, tokens)), _starts(tokens)
        values = np.zeros((len(tokens), 1 + len(_FROM_RULES)), np.uint64)
        stand_ins = np.flatnonzero(tokens["traits"] & (MARKER | BLANK))
        own_lemmas = doc.to_array("ORTH")[stand_ins]

        def fill(numbers: Sequence[int]) -> None:
            places = np.concatenate([np.arange(starts[n], starts[n + 1]) for n in numbers])
            arcs = np.concatenate([self._parser.arcs(sentences[n]) for n in numbers])
            labels = (map(names.__getitem__, arcs[field].tolist()) for field in ("tag", "label"))
            words = list(zip(words_for_spacy(nlp, Sentence(text, tokens[places])), *labels, strict=True))
            values[places, 0] = arcs["head"].astype(np.int64).view(np.uint64)
            values[places, 1:] = _rules_of(nlp).apply(
                words, np.cumsum(np.diff(starts)[list(numbers)]).tolist()
            )
            values[stand_ins, -1] = own_lemmas
            doc.from_array(["HEAD", *_FROM_RULES], values)
            doc.is_unread[places] = False

        def fill_stray(place: int) -> None:
            self._strays += 1
            if self._strays > _MOST_STRAYS:
                self._read_ahead(Reach.PARSE)
            fill([int(starts.searchsorted(place, "right")) - 1])

        doc.is_unread, doc.on_unread = np.ones(len(tokens), np.bool_), fill_stray
        is_all_parsed = reach == Reach.PARSE or self._strays > _MOST_STRAYS
        if first := [n for n, each in enumerate(sentences) if is_all_parsed or _is_likely_read(each)]:
            fill(first)
        return doc


@cache
def _watchful_doc() -> Any:
    from spacy.tokens import Doc

    class WatchfulDoc(Doc):
        """spaCy makes every `Token` through `doc[place]`, also those of a `Span`."""

        is_unread: Any
        on_unread: Any

        def __getitem__(self, key: Any) -> Any:
            if isinstance(key, slice):  # a `Span` looks up its edges' offsets, which needs no parse
                is_unread, self.is_unread = self.is_unread, None
                try:
                    return super().__getitem__(key)
                finally:
                    self.is_unread = is_unread
            token = super().__getitem__(key)
            if self.is_unread is not None and self.is_unread[key]:
                self.on_unread(token.i)
            return token

        def __iter__(self) -> Iterator[Any]:
            return map(self.__getitem__, range(len(self)))

    return WatchfulDoc


class _Rules:
    """The pipeline's rules for word classes and lemmas. They cost as much as parsing, so each word meets them once."""

    def __init__(self, nlp: Any) -> None:
        from spacy.matcher import Matcher

        self._vocab, self._ruler, self._lemmatizer = (
            nlp.vocab,
            *map(nlp.get_pipe, ("attribute_ruler", "lemmatizer")),
        )
        self._known: dict[Word, np.ndarray] = {}
        self._phrases = Matcher(nlp.vocab)
        self._phrases.add(
            "phrase", [each for rule in self._ruler.patterns for each in rule["patterns"] if each[1:]]
        )

    def apply(self, words: Sequence[Word], ends: Sequence[int]) -> np.ndarray:
        """A row of `_FROM_RULES` for each word. `ends` are those of the sentences."""
        if new := [word for word in dict.fromkeys(words) if word not in self._known]:
            self._known.update(zip(new, self._ruled(new, longest=1), strict=True))
        rows = np.array([self._known[word] for word in words])
        for _, start, end in self._phrases(self._doc(words, rows), allow_missing=True):
            if not any(start < each < end for each in ends):
                rows[start:end] = self._ruled(words[start:end], longest=end - start)
        return rows

    def _ruled(self, words: Sequence[Word], longest: int) -> np.ndarray:
        doc = self._doc(
            words, np.array([list(map(self._vocab.strings.add, word[1:])) for word in words], np.uint64)
        )
        self._ruler.set_annotations(
            doc, [each for each in self._ruler.match(doc) if each[-1] - each[-2] <= longest]
        )
        return self._lemmatizer(doc).to_array(_FROM_RULES)

    def _doc(self, words: Sequence[Word], rows: Any) -> "Doc":
        from spacy.tokens import Doc

        return Doc(self._vocab, [word[0] for word in words]).from_array(
            [*_FROM_RULES[:2]], rows[:, :2].copy()
        )


_rules: "WeakKeyDictionary[Language, _Rules]" = WeakKeyDictionary()


def _rules_of(nlp: "Language") -> _Rules:
    return _rules.get(nlp) or _rules.setdefault(nlp, _Rules(nlp))


def _is_likely_read(sentence: Sentence) -> bool:
    return bool((sentence.tokens["candidate"] >= 0).any() or (sentence.tokens["traits"] & BLANK).any())


def _starts(tokens: Tokens) -> np.ndarray:
    return np.flatnonzero(np.diff(tokens["sentence"], prepend=-1, append=-1))


def _sentences(text: str, tokens: Tokens) -> Iterator[Sentence]:
    return (Sentence(text, part) for part in np.split(tokens, _starts(tokens)[1:-1]))


def _as_written(text: str, tokens: Tokens) -> tuple[list[str], list[bool]]:
    words = [word.encode(errors="replace").decode() or "___" for word in spellings(text, tokens)]
    return words, [*(tokens["start"][1:] > tokens["end"][:-1]).tolist(), False]


def _annotation_bytes(doc: "Doc") -> bytes:
    entities = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else "O" for t in doc]
    rows = [
        (t.tag_, t.pos_, str(t.morph), t.lemma_, t.dep_, entity, t.head.i)
        for t, entity in zip(doc, entities, strict=True)
    ]
    return json.dumps(rows).encode()
