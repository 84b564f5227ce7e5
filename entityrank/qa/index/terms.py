"""The words that retrieval matches. A change here needs a new version of the saved index."""

import re
import unicodedata
from array import array

from entityrank.data.example import HAN
from entityrank.documents.wrapping import BROKEN_WORD
from entityrank.qa.index.passages import DocumentPassage
from entityrank.text.languages import english_stemmer

_WORD = re.compile(r"[^\W_]+")
_HAN = re.compile(f"([{HAN}])(?=([{HAN}])?)")
_ACCENTS_AND_SOFT_HYPHENS = re.compile("[\u0300-\u036f\xad]")
_STOP_WORDS = frozenset(
    """
    a an the this that these those all any both each few more most no other own same some such
    i me my myself we our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom when where why how
    am is are was were be been being have has had having do does did doing can should
    about above after against at before below between by down during for from in into of off on out over
    through to under until up with and as because but if nor or so than while
    again further here just not now once only then there too very
    d ll m o re s t ve y ain aren couldn didn doesn hadn hasn haven isn ma mightn mustn needn shan shouldn
    wasn weren wouldn
    """.split()  # noqa: SIM905
)


def terms_of(text: str) -> list[str]:
    """Stems, without case, accents or stop words.

    >>> terms_of("Who bought the Café's airlines?")
    ['buy', 'cafe', 'airlin']
    """
    return list(filter(None, (_term(word.lower()) for word in _words(text))))


def question_terms(question: str) -> list[str]:
    """With the stop words that a capital makes names of, and with all of them if there is nothing else.

    >>> question_terms("What does the WHO say?"), question_terms("what is it")
    (['who', 'say'], ['what', 'is', 'it'])
    """
    words = _words(question)
    cased = [word.lower() if question.isupper() or question.istitle() else word for word in words]
    cased[:1] = [word.lower() if word.istitle() else word for word in cased[:1]]
    return list(dict.fromkeys(filter(None, map(_term, cased)))) or [word.lower() for word in words]


def searched_text(passage: DocumentPassage) -> str:
    """With the headings above it, and with broken words both whole and in their parts."""
    headings = dict.fromkeys(heading for block in passage.blocks for heading in block.headings)
    is_broken = "-\n" in passage.text or "- \n" in passage.text
    whole = (first + second for first, _, second in BROKEN_WORD.findall(passage.text * is_broken))
    return " ".join([passage.text, *(each for each in headings if each not in passage.text), *whole])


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
    return _WORD.findall(text)


def _term(word: str) -> str:
    lower = word.lower()
    if lower in _STOP_WORDS:
        return lower if word != lower and len(word) > 1 else ""
    return english_stemmer()(lower)
