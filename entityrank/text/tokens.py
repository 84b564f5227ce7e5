"""Text to tokens, with character offsets and sentence numbers."""

import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank._runtime.jit import kernel
from entityrank.data.example import ENTITY_MARKER, Span
from entityrank.text import arrays
from entityrank.text.arrays import TOKEN, Ints, Tokens, mix, slot_of
from entityrank.text.languages import Language, get_language
from entityrank.text.normalization import plain_spelling
from entityrank.text.spacy_pipeline import load_segmenter

_ENTRY = np.dtype([(name, np.int64) for name in ("form", "word", "stem", "traits")])
_SLOTS = 1 << 19
_WORDS_AT_ONCE = _SLOTS // 4

_PUNCTUATION_TRAITS = {
    '"': arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE,
    **dict.fromkeys(("``", "`", "「"), arrays.OPENS_QUOTE),
    **dict.fromkeys(("''", "'", "」"), arrays.CLOSES_QUOTE),
    **dict.fromkeys((".", "!", "?", "。"), arrays.TERMINAL),
    **dict.fromkeys((")", "]"), arrays.CLOSES_BRACKET),
}


def describe(spelling: str, language: Language) -> tuple[int, int, int]:
    """A spelling's word, stem and traits."""
    spelling = plain_spelling(spelling)
    word = spelling.lower().encode(errors="replace").decode()  # the stemmer refuses lone surrogates
    if ENTITY_MARKER.fullmatch(word):
        return word_hash(word), word_hash(word), arrays.MARKER
    if not any(map(str.isalnum, word)):
        traits = arrays.PUNCTUATION | _PUNCTUATION_TRAITS.get(word, 0)
        is_quote = traits & (arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE)
        return word_hash(word), word_hash('"' if is_quote else language.stem(word)), traits
    traits = (
        arrays.STOP * (word in language.stop_words)
        | arrays.CAPITAL * spelling[0].isupper()
        | arrays.NUMBER * word[0].isdigit()
        | arrays.MASCULINE * (word in language.masculine)
        | arrays.FEMININE * (word in language.feminine)
        | arrays.PRONOUN * (word in language.pronouns)
        | arrays.SPEECH * (word in language.speech_verbs)
    )
    return word_hash(word), word_hash(language.stem(word)), traits


class SpellingTable:
    """A table of fixed size. Its entries depend on the spelling alone, so it just starts over when full."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._table = np.zeros(_SLOTS, _ENTRY)
        self._used = 0
        self._lock = threading.Lock()

    def fill(self, tokens: Tokens, text: str) -> None:
        """Set the word, stem and traits of tokens that have their form and offsets."""
        with self._lock:
            while len(unknown := _look_up(self._table, tokens)):
                new = tokens[unknown[:_WORDS_AT_ONCE]][["form", "start", "end"]].tolist()
                spellings = {form: text[start:end] for form, start, end in new}
                if self._used + len(spellings) > _SLOTS * 3 // 4:
                    self._table[:], self._used = 0, 0
                entries = [(form, *describe(word, self._language)) for form, word in spellings.items()]
                _insert(self._table, np.array(entries, _ENTRY))
                self._used += len(entries)


@cache
def get_lexicon(language: str) -> SpellingTable:
    return SpellingTable(get_language(language))


@kernel
def _look_up(table: Tokens, tokens: Tokens) -> Ints:
    """Copy what the table knows into unfilled tokens, and return the places of the rest."""
    unknown = np.empty(len(tokens), np.int64)
    count = 0
    for place in range(len(tokens)):
        token = tokens[place]
        if token.word:
            continue
        entry = table[slot_of(table["form"], token.form)]
        if entry.form:
            token.word, token.stem, token.traits = entry.word, entry.stem, entry.traits
        else:
            unknown[count] = place
            count += 1
    return unknown[:count]


@kernel
def _insert(table: Tokens, entries: Tokens) -> None:
    for entry in entries:
        table[slot_of(table["form"], entry.form)] = entry


LONGEST_SENTENCE = 250  # in tokens; text without punctuation is cut so that the parser's work stays linear
_MOST_SPACY_WORDS = 500_000
_BLANK_WORD = word_hash("@placeholder")
_SPACES = np.array([chr(code).isspace() for code in range(0x3001)])
_NEWLINE = ord("\n")


def tokenize_passage(text: str, tokenized: bool, language: str) -> Tokens:
    characters = _characters(text)
    tokens = _tokenize(text, characters, tokenized, language)
    _mark_quotes(tokens)
    _number_sentences(tokens, characters, tokenized and "\n" in text.strip())
    return tokens


def tokenize_phrase(text: str, tokenized: bool, language: str, blank: Span | None = None) -> Tokens:
    """Tokens of a question or name. The blank becomes one token, the same however it is written."""
    start, end = blank or (0, 0)
    # Spaces in the blank's place keep the other tokens apart from it, and their offsets right.
    text = text[:start] + " " * (end - start) + text[end:]
    tokens = _tokenize(text, _characters(text), tokenized, language)
    if blank:
        tokens = _with_blank(tokens, start, end)
    _mark_quotes(tokens)
    return tokens


def _tokenize(text: str, characters: Ints, tokenized: bool, language: str) -> Tokens:
    tokens = _tokens_at(
        characters, _split_at_spaces(characters) if tokenized else _spacy_spans(text, language)
    )
    get_lexicon(language).fill(tokens, text)
    return tokens


def _characters(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _spacy_tokenizer(language: str) -> Callable[[str], Any]:
    import spacy

    known = get_language(language)
    if not known.has_spaces:
        return load_segmenter(known.pipeline).tokenizer
    tokenizer: Any = spacy.blank(known.code).tokenizer
    # Working out each new word's shape, and whether it is a URL and the like, takes longer than splitting does.
    tokenizer.vocab.lex_attr_getters = {spacy.attrs.IS_SPACE: str.isspace}
    tokenizer.max_cache_size = _MOST_SPACY_WORDS  # or it forgets how it split all but its first 10,000 words
    return tokenizer


def _spacy_spans(text: str, language: str) -> Ints:
    # A passage is split to find its candidates, again to annotate it, and again by each pass of fitting.
    return (_remembered_spans if 100 <= len(text) <= 20_000 else _fresh_spans)(text, language)


def _fresh_spans(text: str, language: str) -> Ints:
    doc = _spacy_tokenizer(language)(text.encode(errors="replace").decode())
    if len(doc.vocab) > _MOST_SPACY_WORDS:
        _spacy_tokenizer.cache_clear()  # spaCy never forgets a word
    start, length, is_space = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int32).T
    return np.column_stack([start, start + length])[is_space == 0]


_remembered_spans = lru_cache(maxsize=4096)(_fresh_spans)


@kernel
def _split_at_spaces(characters: Ints) -> Ints:
    spans = np.empty((len(characters) // 2 + 1, 2), np.int32)
    count = start = 0
    for place in range(len(characters) + 1):
        if place == len(characters) or (characters[place] < len(_SPACES) and _SPACES[characters[place]]):
            if place > start:
                spans[count, 0], spans[count, 1] = start, place
                count += 1
            start = place + 1
    return spans[:count]


@kernel
def _tokens_at(characters: Ints, spans: Ints) -> Tokens:
    tokens = np.zeros(len(spans), TOKEN)
    for place in range(len(spans)):
        token: Any = tokens[place]
        token.start, token.end, token.candidate = spans[place, 0], spans[place, 1], -1
        form = np.uint64(0xCBF29CE484222325)
        for offset in range(token.start, token.end):
            form = (form ^ np.uint64(characters[offset])) * np.uint64(0x100000001B3)
        token.form = mix(np.int64(form), 0) | 1  # 0 marks a free slot of the lexicon
    return tokens


@kernel
def _with_blank(tokens: Tokens, start: int, end: int) -> Tokens:
    joined = np.zeros(len(tokens) + 1, TOKEN)
    before = 0
    for place in range(len(tokens)):
        is_after = tokens[place].start >= start
        joined[place + is_after] = tokens[place]
        before += not is_after
    blank: Any = joined[before]
    blank.form = blank.word = blank.stem = _BLANK_WORD
    blank.start, blank.end, blank.candidate, blank.traits = start, end, -1, arrays.BLANK
    return joined


@kernel
def _mark_quotes(tokens: Tokens) -> None:
    """Mark quoted words, and settle whether each straight quote opens or closes."""
    inside = False
    for token in tokens:
        opens, closes = token.traits & arrays.OPENS_QUOTE, token.traits & arrays.CLOSES_QUOTE
        if opens and closes:
            token.traits &= ~(arrays.OPENS_QUOTE if inside else arrays.CLOSES_QUOTE)
            inside = not inside
        elif opens or closes:
            inside = opens != 0
        elif inside:
            token.traits |= arrays.QUOTED


@kernel
def _number_sentences(tokens: Tokens, characters: Ints, by_line: bool) -> None:
    sentence = length = 0
    ended = False
    for place in range(len(tokens)):
        token = tokens[place]
        newlines = 0
        for offset in range(tokens[place - 1].end if place else token.start, token.start):
            newlines += characters[offset] == _NEWLINE
        trails = token.traits & (arrays.TERMINAL | arrays.CLOSES_QUOTE | arrays.CLOSES_BRACKET)
        starts = newlines > 0 if by_line else newlines > 1 or (ended and not trails)
        if starts or length == LONGEST_SENTENCE:
            sentence, length, ended = sentence + 1, 0, False
        ended = ended or (token.traits & arrays.TERMINAL) != 0
        token.sentence = sentence
        length += 1
