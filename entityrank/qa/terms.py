"""The words that retrieval matches. A change here needs a new version of the saved index."""

import re
import unicodedata
from array import array

from bm25s.stopwords import STOPWORDS_EN_PLUS

from entityrank.data.example import HAN
from entityrank.text.languages import get_language

_WORD = re.compile(r"[^\W_]+")
_HAN = re.compile(f"([{HAN}])(?=([{HAN}])?)")
_ACCENTS_AND_SOFT_HYPHENS = re.compile("[\u0300-\u036f\xad]")
_STOP_WORDS = frozenset(STOPWORDS_EN_PLUS) - {"won", "don", "will"}  # also a verb and two names


def terms_of(text: str) -> list[str]:
    """Stems, without case, accents or stop words.

    >>> terms_of("Who bought the Café's airlines?")
    ['buy', 'cafe', 'airlin']
    """
    return list(filter(None, map(_term, _words(text))))


class Numbering(dict[str, int]):
    """From a word to the number of its term. `terms` holds each term's number, and 0 stands for a stop word."""

    def __init__(self) -> None:
        self.terms = {"": 0}

    def __missing__(self, word: str) -> int:
        number = self[word] = self.terms.setdefault(_term(word), len(self.terms))
        return number

    def numbers_of(self, text: str) -> "array[int]":
        return array("i", filter(None, map(self.__getitem__, _words(text))))


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENTS_AND_SOFT_HYPHENS.sub("", unicodedata.normalize("NFKD", text))
        text = _HAN.sub(r" \1 \1\2 ", text)  # each character and each pair, which needs no segmenter
    return _WORD.findall(text.lower())


def _term(word: str) -> str:
    return "" if word in _STOP_WORDS else get_language("en").stem(word)
