"""Which of a sentence's tokens are entities and nouns, by spaCy and after the manner of the Children's Book Test.

That test's recogniser kept one word of a name, the last. It also took for entities spans of time, ordinals, money,
and nouns that it did not know.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from entityrank.candidates.names import TokenSpan
from entityrank.errors import InputError
from entityrank.synthetic.tokens import PLAIN_FORMS
from entityrank.text.spacy_pipeline import load_pipeline, run_pipeline
from entityrank.text.word_lists import DAYS, FUNCTION_WORDS, MONTHS, TITLES, word_set

_COUNTED_WORDS = word_set("""
    second minute hour day night week fortnight month year decade morning afternoon evening
    dollar cent pound shilling franc
""")
LOWER_CASE_ENTITIES = (
    _COUNTED_WORDS
    | {f"{word}s" for word in _COUNTED_WORDS}
    | word_set("""
        noon midnight daytime daylight twilight daily weekly monthly yearly
        first third fourth fifth sixth seventh eighth ninth tenth
    """)
)
_NEVER_NAMES = (
    FUNCTION_WORDS
    | DAYS
    | MONTHS
    | TITLES - word_set("prince princess governor father")
    | word_set("aunt uncle cousin chapter christmas easter god illustration")
)
_DETERMINERS = word_set("the a an his her its my our their your thy every another 's")
_PAST_TENSES = word_set("""
    ate awoke became began bent blew bore broke brought built came caught crept cut drew drove fell felt flew found
    gave got grew heard held hid hung kept knew laid lay led lit lost made met put ran rang rode sang sank sat
    saw sent set shone shook slept spoke sprang stood struck swam swung thought threw told took went wept
    woke wore wrote
""")
_NOT_NOUNS = (
    FUNCTION_WORDS
    | _PAST_TENSES
    | word_set("n't us away themselves own same little old good great poor whole new long young")
)
_NOUN_FOLLOWERS = (FUNCTION_WORDS | _PAST_TENSES) - word_set("one two three other")
_BEFORE_DATE = word_set("next following last previous")
_AFTER_DATE = word_set("ago later earlier before old")
_BEFORE_VERBS = word_set(
    "to i he she we they will would shall should could can may might must did do not n't"
)
_CLAUSE_OPENERS = word_set("`` ` '' ' : . -LRB- -LSB- -RRB- -RSB-")
_ROMAN_NUMERAL = re.compile(r"[IVXLC]+\.?")
_COMMON_NAMES_PERCENT = 40
_RARE_SHARE = 3e-6
_LEAST_CORPUS = 1_000_000  # with fewer words, being unseen does not make a word rare


class Classes(NamedTuple):
    """A sentence's words by class, each with its position.

    `openers` have a capital that grammar may have forced. They can be blanked, but are not candidates
    unless the passage uses them as names elsewhere.
    """

    entities: dict[int, str]
    nouns: dict[int, str]
    openers: dict[int, str]


class WordRules:
    """Classes one sentence at a time, knowing only how often words occur in other books."""

    def __init__(self, elsewhere: Counter[str], salt: str) -> None:
        self._salt = salt
        self._elsewhere = elsewhere
        total = elsewhere.total()
        self._rare_below = _RARE_SHARE * total if total >= _LEAST_CORPUS else 0

    def classify(self, words: Sequence[str]) -> Classes:
        found = Classes({}, {}, {})
        for at, word in enumerate(words):
            if word in LOWER_CASE_ENTITIES:
                if not is_date(words, at):
                    found.entities[at] = word
            elif word[0].islower():
                if _is_noun(words, at):
                    (found.entities if self.is_rare(word) else found.nouns)[at] = word
            elif _ends_name(words, at) and self._is_recognised(word):
                (found.entities if self._keeps_capital(words, at) else found.openers)[at] = word
        return found

    def is_rare(self, noun: str) -> bool:
        return "-" in noun or self._elsewhere[noun] < self._rare_below

    def _is_recognised(self, name: str) -> bool:
        """The official recogniser missed most names that are also common words, the same ones all through
        a book, and with no pattern."""
        small = self._elsewhere[name.lower()]
        if small <= max(self._elsewhere[name.title()], self._rare_below) or not self._rare_below:
            return True
        return crc32(f"{self._salt} {name}".encode()) % 100 < _COMMON_NAMES_PERCENT

    def _keeps_capital(self, words: Sequence[str], at: int) -> bool:
        word = words[at]
        if at and words[at - 1] not in _CLAUSE_OPENERS and not word.isupper():
            return True
        small = self._elsewhere[word.lower()]
        return small < self._rare_below and not word.lower().endswith(("ly", "ing", "ed"))


def is_date(words: Sequence[str], at: int) -> bool:
    """Spans of time were entities, but not dates and ages: "next day", "years ago"."""
    follows = at > 0 and words[at - 1].lower() in _BEFORE_DATE
    return follows or (at + 1 < len(words) and words[at + 1] in _AFTER_DATE)


def could_be_noun(words: Sequence[str], at: int) -> bool:
    """Whether a word that is a noun elsewhere in the passage may be one here."""
    return words[at] not in LOWER_CASE_ENTITIES and (not at or words[at - 1].lower() not in _BEFORE_VERBS)


def _ends_name(words: Sequence[str], at: int) -> bool:
    word = words[at]
    if not _is_name_word(word) or word.lower().rstrip(".") in _NEVER_NAMES or _ROMAN_NUMERAL.fullmatch(word):
        return False
    following = words[at + 1] if at + 1 < len(words) else "."
    return not _is_name_word(following) or (following.lower() in FUNCTION_WORDS and not word.isupper())


def _is_name_word(word: str) -> bool:
    return word[0].isupper() and len(word.rstrip(".")) > 1


def _is_noun(words: Sequence[str], at: int) -> bool:
    """Whether a word closes a short phrase that a determiner opens: "the big [dog] was"."""
    word = words[at]
    if word in _NOT_NOUNS or word.endswith(("ly", "ed", "est", "ous", "ful")):
        return False
    following = words[at + 1] if at + 1 < len(words) else "."
    if following[0].isalpha() and following not in _NOUN_FOLLOWERS and not following.endswith("ed"):
        return False
    for before in reversed(words[max(at - 3, 0) : at]):
        if before.lower() in _DETERMINERS:
            return before == words[at - 1] or not word.endswith("ing")
        if not before[0].islower() or before in _NOUN_FOLLOWERS:
            break
    return bool(at) and words[at - 1] in ("of", "with", "in", "for") and not word.endswith("ing")


if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_UNUSED = ("parser", "senter", "lemmatizer", "attribute_ruler")
_BATCH = 256
_NUMERIC_LABELS = frozenset(("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"))


def recognise_names(pipeline: str, words: Sequence[str], sentence_starts: Sequence[int]) -> list[TokenSpan]:
    """The spans of names, without dates and numbers, leading articles or possessive endings."""
    nlp = _load(pipeline, "ner")
    spans = []
    (document,) = run_pipeline(nlp, [_document(nlp, words, sentence_starts)], (*_UNUSED, "tagger"), 1)
    for found in document.ents:
        start = found.start + (words[found.start] == "the")
        end = found.end - (words[found.end - 1] in ("'s", "'"))
        if found.label_ not in _NUMERIC_LABELS and start < end:
            spans.append((start, end))
    return spans


def tag_classes(pipeline: str, sentences: Sequence[Sequence[str]], rules: WordRules) -> Iterator[Classes]:
    """Each sentence's entities and common nouns. Tagged one by one, no sentence can sway another."""
    nlp = _load(pipeline, "ner", "tagger")
    documents = run_pipeline(nlp, (_document(nlp, words, ()) for words in sentences), _UNUSED, _BATCH)
    for words, document in zip(sentences, documents, strict=True):
        found = Classes({}, {}, {})
        name_ends = {name.end - 1 for name in document.ents if name.label_ not in _NUMERIC_LABELS}
        for at, (word, token) in enumerate(zip(words, document, strict=True)):
            if word in LOWER_CASE_ENTITIES:
                if not is_date(words, at):
                    found.entities[at] = word
            elif at in name_ends and word[0].isupper():
                found.entities[at] = word
            elif token.tag_ in ("NN", "NNS") and word[0].isalpha():
                (found.entities if rules.is_rare(word) and word.islower() else found.nouns)[at] = word
        yield found


def tag_nouns(pipeline: str, sentences: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """The places of each sentence's common and proper nouns, by the Penn treebanks' tags."""
    nlp = _load(pipeline, "tagger")
    documents = (_document(nlp, words, ()) for words in sentences)
    for document in run_pipeline(nlp, documents, (*_UNUSED, "ner"), _BATCH):
        yield [token.i for token in document if token.tag_.startswith(("NN", "NR"))]


def _load(pipeline: str, *components: str) -> "Language":
    nlp = load_pipeline(pipeline)
    if missing := [name for name in components if name not in nlp.pipe_names]:
        raise InputError(f"the spaCy pipeline {pipeline} has no {missing[0]}; choose another with --pipeline")
    return nlp


def _document(nlp: "Language", words: Sequence[str], sentence_starts: Sequence[int]) -> "Doc":
    from spacy.tokens import Doc

    starts = {0, *sentence_starts}
    plain = [PLAIN_FORMS.get(word, word) for word in words]
    return Doc(nlp.vocab, plain, sent_starts=[at in starts for at in range(len(words))])
