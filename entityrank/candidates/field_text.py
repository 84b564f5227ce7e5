"""A whole document as arrays, made once for all the fields that are sought in it."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from entityrank.data.example import HAN
from entityrank.documents.blocks import Block
from entityrank.documents.lines import PageLines
from entityrank.documents.spreadsheets import ERROR_VALUE
from entityrank.text.arrays import Floats, Ints
from entityrank.text.languages import get_language
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE, load_pipeline, run_pipeline
from entityrank.text.typed_values import KINDS, TypedValue, find_typed
from entityrank.text.word_lists import word_set

VECTOR_WIDTH = 64
# Finer than spaCy's tokens, since a value may be any part of `DATE:12/02/2018` or `RM9.00`.
_TOKEN = re.compile(rf"[^\W\d_{HAN}]+|\d+(?:[.,]\d+)*|(\S)\1*")
_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 50, 130  # in tokens
_LONGEST_FORM_LINE, _FEWEST_SMALL_WORDS = 12, 1
SHORT_FORMS = {"incorporated": "inc", "limited": "ltd", "corporation": "corp"}
COMPANY_WORDS = ("inc", "corp", "co", "ltd", *word_set("llc llp lp plc gmbh ag sa nv bv pty company"))
GLUED, SPACE, LINE, PARAGRAPH = range(4)  # what comes before a token
WORD = np.dtype([(name, np.int64) for name in ("word", "stem", "shape", "case", "ending", "size", "is_stop")])
SYNTAX = np.dtype([(name, np.int64) for name in ("tag", "label", "head", "depth", "entity", "opens_entity")])
PUNCTUATION, LOWER, TITLE, UPPER, FIGURES = range(5)  # a word's `case`


class Parsed(NamedTuple):
    """For each token of a passage. `head` is a distance, and `states` are what spaCy's encoder makes of it."""

    syntax: np.ndarray
    states: Floats


def symbol(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) + 1


def letters_and_digits(text: str) -> str:
    """What is left of a value when case, accents, spacing and punctuation do not count.

    >>> letters_and_digits("Müller & Sons, Limited")
    'mullerandsonsltd'
    """
    return "".join(_describe(found[0])[0] for found in _TOKEN.finditer(text))


@lru_cache(maxsize=1 << 16)
def _describe(spelling: str) -> tuple[str, tuple[int, ...]]:
    language, word = get_language("en"), spelling.lower()
    word = SHORT_FORMS.get(word, word)
    letters = (
        "and" if word == "&" else "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
    )
    if spelling[0].isdigit():
        case, shape = FIGURES, re.sub(r"\d", "9", spelling)
        stem = ending = re.sub(r"^9+(?:,999)*(?=\.)", "9", shape)
    elif spelling[0].isalnum():
        case = LOWER if spelling.islower() else UPPER if spelling.isupper() else TITLE
        shape, stem, ending = f"{case}{min(len(word), 4)}", language.stem(word), word[-3:]
    else:
        case = PUNCTUATION
        word = shape = stem = ending = re.sub("[“”]", '"', spelling[:2]).replace("’", "'")
    is_stop = word in language.stop_words
    return letters, (symbol(word), symbol(stem), symbol(shape), case, symbol(ending), len(letters), is_stop)


@lru_cache(maxsize=1024)
def heading_words(heading: str) -> np.ndarray:
    """The `stem`, and the row of `word_vectors`, of each content word."""
    spellings = [found[0] for found in _TOKEN.finditer(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", heading))]
    words = np.array([_describe(each)[1] for each in spellings], WORD)
    found = np.array(
        list(zip(words["stem"], map(_vector_row, spellings), strict=True)), [("stem", int), ("vector", int)]
    )
    return found[(words["case"] != PUNCTUATION) & (words["is_stop"] == 0)]


class FieldText:
    """Arrays have an entry for each token. Only the passages that some field needs are parsed."""

    def __init__(self, text: str, blocks: Sequence[Block] = ()) -> None:
        self.text, self.blocks = text, blocks
        spans = [found.span() for found in _TOKEN.finditer(text)] or [(0, len(text))]
        self.starts, self.ends = np.array(spans).T
        self.spellings = [text[start:end] or " " for start, end in spans]
        letters, words = zip(*map(_describe, self.spellings), strict=True)
        self.size, self.words = len(spans), np.array(list(words), WORD)
        self.letters = "".join(letters)
        self.letter_starts = np.append(0, self.words["size"].cumsum())
        self.gaps = self._gaps()
        self.line = np.cumsum(self.gaps[:-1] >= LINE) - 1
        self.line_starts = np.flatnonzero(self.gaps >= LINE)
        self.sentence_starts = self._sentence_starts()
        self.sentence = np.searchsorted(self.sentence_starts, np.arange(self.size), "right") - 1
        self.passage_starts = self._passage_starts()
        self.passage = np.searchsorted(self.passage_starts, np.arange(self.size), "right") - 1
        self.syntax = np.zeros(self.size, SYNTAX)
        self._states: dict[int, Floats] = {}
        self._small_words = np.bincount(self.passage, self.words["is_stop"] * (self.words["case"] == LOWER))
        self._find_typed()

    def _gaps(self) -> Ints:
        """One more than the tokens. Cells, and lines that a reader ran together, count as lines."""
        breaks = [found.start() for found in re.finditer(r"[\n\f\t]", self.text)]
        breaks += [block.start + start - 1 for block in self.blocks for start in block.breaks]
        gaps = np.append(PARAGRAPH, np.append(self.starts[1:] > self.ends[:-1], PARAGRAPH))
        gaps[np.searchsorted(self.starts, breaks, "right")] = LINE
        for block in self.blocks:
            if block.kind in ("cell", "field"):
                gaps[np.searchsorted(self.starts, block.end)] = LINE
        paragraphs = [found.start() for found in re.finditer(r"\n[ \t\r]*\n|(?<=[.:\"])\n {2,}", self.text)]
        gaps[[0, -1, *np.searchsorted(self.starts, paragraphs)]] = PARAGRAPH
        return gaps

    def _sentence_starts(self) -> Ints:
        case, size = self.words["case"], self.words["size"]
        opens = self.gaps == PARAGRAPH
        is_stop = np.isin(self.words["word"], [symbol(mark) for mark in ".?!。"])
        ends_word = (case[:-2] == PUNCTUATION) | (size[:-2] > 3) | ((case[:-2] == LOWER) & (size[:-2] > 1))
        goes_on = (self.gaps[2:-1] == GLUED) | (case[2:] == LOWER if (case == TITLE).any() else False)
        opens[2:-1] |= is_stop[1:-1] & ends_word & ~goes_on
        return np.flatnonzero(opens)

    def _passage_starts(self) -> Ints:
        """Whole sentences, unless one is long."""
        starts, spaces = [0], np.flatnonzero(self.gaps)
        while starts[-1] < self.size:
            least = min(starts[-1] + _SHORTEST_PASSAGE, self.size)
            most = starts[-1] + _LONGEST_PASSAGE
            cuts = (
                each[each.searchsorted(least)] for each in (self.sentence_starts, self.line_starts, spaces)
            )
            starts.append(next((cut for cut in cuts if cut <= most), most))
        return np.array(starts)

    def _find_typed(self) -> None:
        """`typed` and `typed_spans` list the values; `kind_at` numbers the kind of the longest over each token."""
        self.typed = find_typed(self.text)
        first = self.ends.searchsorted([each.start for each in self.typed], "right")
        self.typed_spans = np.column_stack(
            [first, self.starts.searchsorted([each.end for each in self.typed])]
        )
        self.typed_kinds = np.array([KINDS.index(each.kind) + 1 for each in self.typed], np.int64)
        self.kind_at, self.opens_typed = np.zeros((2, self.size + 1), np.int64)
        for number in np.argsort(np.diff(self.typed_spans)[:, 0], kind="stable"):
            start, stop = self.typed_spans[number]
            self.kind_at[start:stop], self.opens_typed[start:stop] = self.typed_kinds[number], 0
            self.opens_typed[start] = 1

    def without_errors(self, spans: Ints) -> Ints:
        """Those that touch no mark of a missing value, such as `#DIV/0!`."""
        errors = np.array([found.span() for found in ERROR_VALUE.finditer(self.text)], np.int64).reshape(
            -1, 2
        )
        ended = errors[:, 1].searchsorted(self.starts[spans[:, 0]], "right")
        return spans[ended == errors[:, 0].searchsorted(self.ends[spans[:, 1] - 1])]

    def is_form_line(self, tokens: Any) -> Any:
        """Whether a token's line is too short to be wrapped prose."""
        return np.diff(self.line_starts)[self.line[tokens]] <= _LONGEST_FORM_LINE

    def typed_at(self, span: Ints, kind: str) -> Iterator[TypedValue]:
        """The values of a kind that take just these tokens."""
        numbers = np.flatnonzero((self.typed_spans == span).all(axis=1))
        return (self.typed[number] for number in numbers if self.typed[number].kind == kind)

    def keys(self, starts: Ints, stops: Ints) -> Ints:
        """For spans of tokens, a hash of their letters and digits."""
        sums, inverses = self._letter_sums
        first, stop = self.letter_starts[starts], self.letter_starts[stops]
        return ((sums[stop] - sums[first]) * inverses[first]).view(np.int64)

    @cached_property
    def _letter_sums(self) -> tuple[Ints, Ints]:
        base, codes = 0x9E3779B97F4A7C15, np.frombuffer(self.letters.encode("utf-32-le"), np.uint32)
        powers, inverses = (
            np.full(len(codes) + 1, factor, np.uint64).cumprod() for factor in (base, pow(base, -1, 1 << 64))
        )
        return np.append(np.uint64(0), (codes * powers[:-1]).cumsum()), inverses

    @cached_property
    def above(self) -> Ints:
        """For each line, the span of tokens over it on the page; for a cell, that of its row's label."""
        spans = np.column_stack([np.append(0, self.line_starts[:-2]), self.line_starts[:-1]])
        label = spans[:0, 0]
        if any(block.boxes for block in self.blocks):
            lines = PageLines(self.text, self.blocks)
            for number, offset in enumerate(self.starts[self.line_starts[:-1]].tolist()):
                spans[number] = self.starts.searchsorted(lines.above(offset) or (0, 0))
        for block in self.blocks:
            if block.kind == "cell" and not block.position:
                label = self.starts.searchsorted((block.start, block.end))
            elif block.kind == "cell" and len(label):
                spans[self.line[min(self.starts.searchsorted(block.start), self.size - 1)]] = label
        return spans

    def parse(self, passages: Iterable[int]) -> None:
        """Those that are prose: the parser makes nothing of a form, or of text in capitals."""
        wanted = sorted(
            n for n in set(passages) - self._states.keys() if self._small_words[n] >= _FEWEST_SMALL_WORDS
        )
        if not wanted:
            return
        pieces = [self._piece(number) for number in wanted]
        for number, parsed in zip(wanted, _parse(pieces), strict=True):
            self.syntax[slice(*self.passage_starts[number : number + 2])] = parsed.syntax
            self._states[number] = parsed.states

    def states(self, tokens: Ints) -> Floats:
        """For rising tokens; zeros where nothing was parsed."""
        states = np.zeros((len(tokens), state_width()), np.float32)
        cuts = tokens.searchsorted(self.passage_starts)
        for number, known in self._states.items():
            part = slice(*cuts[number : number + 2])
            states[part] = known[tokens[part] - self.passage_starts[number]]
        return states

    @cached_property
    def vector_rows(self) -> Ints:
        """Each token's row of `word_vectors`."""
        return np.array(list(map(_vector_row, self.spellings)))

    def _piece(self, passage: int) -> tuple[str, ...]:
        tokens = range(*self.passage_starts[passage : passage + 2])
        return tuple(" " * bool(self.gaps[n] and n > tokens[0]) + self.spellings[n] for n in tokens)


@lru_cache(maxsize=1 << 16)
def _vector_row(spelling: str) -> int:
    from spacy.strings import get_string_id

    rows = _vector_table().key2row
    forms = (spelling.lower(), spelling.title(), spelling) if spelling.isalpha() else ()
    return next((rows[key] for key in map(get_string_id, forms) if key in rows), -1)


@cache
def _vector_table() -> Any:
    return load_pipeline(DEFAULT_PIPELINE).vocab.vectors


@cache
def state_width() -> int:
    return int(load_pipeline(DEFAULT_PIPELINE).get_pipe("tok2vec").model.get_dim("nO"))  # type: ignore[attr-defined]


@cache
def word_vectors() -> Floats:
    """The pipeline's, along their main axes and of length 1, and then a row of zeros."""
    rows = np.asarray(_vector_table().data, np.float64)
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    rows -= rows.mean(axis=0)
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -VECTOR_WIDTH:]
    rows = rows @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(VECTOR_WIDTH)]))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return np.vstack([rows, np.zeros(VECTOR_WIDTH)]).astype(np.float32)


def _parse(pieces: Sequence[tuple[str, ...]]) -> list[Parsed]:
    texts = ["".join(piece).encode(errors="replace").decode() for piece in pieces]
    docs = run_pipeline(
        load_pipeline(DEFAULT_PIPELINE), texts, ("lemmatizer", "attribute_ruler", "senter"), 32
    )
    return [_aligned(piece, doc) for piece, doc in zip(pieces, docs, strict=True)]


def _aligned(piece: tuple[str, ...], doc: Any) -> Parsed:
    """Where spaCy's token is several of ours, the later ones depend on the first."""
    offsets, tags, labels, heads, entities, edges = (
        doc.to_array(["IDX", "TAG", "DEP", "HEAD", "ENT_TYPE", "ENT_IOB"]).view(np.int64).T
    )
    ends, places = np.cumsum(list(map(len, piece))), np.arange(len(piece))
    theirs, ours = offsets.searchsorted(ends - 1, "right") - 1, ends.searchsorted(offsets, "right")
    is_first = np.diff(theirs, prepend=-1) > 0
    syntax = np.zeros(len(piece), SYNTAX)
    syntax["tag"], syntax["label"], syntax["entity"] = tags[theirs], labels[theirs], entities[theirs]
    syntax["opens_entity"] = is_first & (edges[theirs] == 3)
    head = np.where(is_first, ours[theirs + heads[theirs]], ours[theirs])
    syntax["head"], above = head - places, places
    for _ in range(30):
        syntax["depth"] += head[above] != above
        above = head[above]
    states = doc.tensor[theirs]
    return Parsed(
        syntax, (states / np.linalg.norm(states, axis=1, keepdims=True).clip(1e-9)).astype(np.float16)
    )
