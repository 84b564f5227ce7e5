"""A memo from a token's spelling to its word, stem and traits, so that Python sees each spelling once."""

import threading
from functools import cache

import numpy as np

from entityrank.data.example import ENTITY_MARKER
from entityrank.data.hashing import word_hash
from entityrank.text import arrays
from entityrank.text.arrays import Ints, Tokens, slot_of
from entityrank.text.kernels import kernel
from entityrank.text.languages import Language, get_language
from entityrank.text.normalizing import plain_spelling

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


class Lexicon:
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
def get_lexicon(language: str) -> Lexicon:
    return Lexicon(get_language(language))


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
