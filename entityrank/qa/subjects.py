"""The names in a question, as a constraint on the documents that may answer it."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import reduce
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from entityrank.qa.index import Index
from entityrank.qa.index.terms import terms_of
from entityrank.text.answer_types import names_a_type
from entityrank.text.arrays import Ints
from entityrank.text.thesaurus import paraphrases, stems_of
from entityrank.text.word_lists import DAYS, MONTHS, NAME_ENDINGS, SAME_PLACE, TITLES

_WORD = re.compile(r"[^\W_]+(?:[-.*&][^\W_]+)*")
_TITLES = r"Mr|Mrs|Ms|Miss|Dr|Prof|Sir"
# No document need have these: it may give a date otherwise, or another name for the country or its people.
_COUNTRIES = [name for group in SAME_PLACE for name in group.split(", ")[len(group.partition(",")[0]) > 2 :]]
_NO_NAME = re.compile(
    rf"(?<![\w-])(?:{_TITLES}|(?:FY|Q|H)\d*|U\.[SK](?:\.A)?|Jan(?=\.? \d)|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec|"
    rf"(?:mid-)?(?:{'|'.join(sorted(DAYS | MONTHS))})|(?:{'|'.join(sorted(_COUNTRIES, reverse=True))})s?)(?![\w-])",
    re.IGNORECASE,
)
_OF_PEOPLE = re.compile(r"(?<=\w{4})(?:i?an|es|i)$")  # at the end of a stem: Italian, Chinese, Iraqi
_CODE = re.compile(r"(?=.*\d\d)(?=.*[A-Za-z]).*-.*\d")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_WHOLE, _APART, _IN_PART = 1.0, 0.7, 0.3  # how well a document has a name
_MOST_DOCUMENTS, _MOST_LISTED, _PASSAGES_SEEN = 30, 2000, 4
_FEW_PASSAGES = 2  # of other documents; a word in more, such as `Holdings`, tells no name from another
_OPENING_CHARACTERS = 500


class Subject(NamedTuple):
    """`documents` have the question's names, or are all that could be tried; without any, every document may answer.

    A name that is `missing` is in no document. One that is `doubtful` is in these only in part, or only in others.
    """

    documents: tuple[range, ...] = ()
    missing: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # those that pick these documents out from others

    @property
    def chance(self) -> float:
        """That the documents are about what was asked: too low for a guess, too low to be sure, or 1."""
        return 0.01 if self.missing else 0.6 if self.doubtful else 1.0


def find_subject(index: Index, question: str) -> Subject:
    if not (names := _names(index, question)):
        return Subject()
    scores = index._scores(question)
    documents = _documents_to_try(index, names, scores)
    shares = np.array([[name.share_in(index, each) for name in names] for each in documents]).reshape(
        -1, len(names)
    )
    # The needed names count first, and then those that few documents have.
    totals = shares @ (np.array([name.is_needed for name in names]) + 1 / (1 + shares.sum(axis=0)))
    best = np.flatnonzero((totals == totals.max(initial=0)) & (totals > 0))
    needed = [(name, column) for name, column in zip(names, shares.T, strict=True) if name.is_needed]
    return Subject(
        tuple(documents[number] for number in best),
        tuple(name.text for name, column in needed if not column.any()),
        tuple(name.text for name, column in needed if column.any() and column[best].max() < _APART),
        tuple(name.text for name in names) if len(best) < index.documents else (),
    )


def subject_words(index: Index, document: range, question: str, subject: Subject) -> list[str]:
    """The question's words that only say which document is meant: they are in its file's name, or open it."""
    opening = index._data.passage(document.start, with_blocks=False)
    names = [word for word in _LETTERS.findall(opening.text[:_OPENING_CHARACTERS]) if not word.islower()]
    first = opening.text.lower()
    names += (word for name in subject.names for word in _LETTERS.findall(name) if word.lower() in first)
    known = {word.lower() for word in (*names, *_LETTERS.findall(PurePath(opening.file).stem))}
    words = _LETTERS.findall(question)[question[0].isupper() :]
    is_typed_small = question[1:].islower()
    return [w for w in words if w.lower() in known and (terms_of(w) if is_typed_small else not w.islower())]


class _Name(NamedTuple):
    """`holders` has, for each word, its passages. A document without a name that `is_needed` cannot answer."""

    text: str
    words: list[str]
    holders: list[Ints]
    is_needed: bool

    @classmethod
    def of(cls, index: Index, text: str, words: list[str], may_be_no_name: bool = False) -> "_Name":
        is_needed = not may_be_no_name and not all(map(_has_other_spellings, words))
        return cls(text, words, [_holders(index, word) for word in words], is_needed)

    def share_in(self, index: Index, document: range) -> float:
        file = index._documents.name_terms(document)
        own = [each[slice(*each.searchsorted([document.start, document.stop]))] for each in self.holders]
        in_file = [set(terms_of(word)) <= file for word in self.words]
        found = [len(each) > 0 or named for each, named in zip(own, in_file, strict=True)]
        if all(in_file) or len(self.words) == 1 or not any(found):
            return _WHOLE * all(found)
        together = reduce(np.intersect1d, own)
        numbers = (
            together if len(together) else np.unique(np.concatenate([each[:_PASSAGES_SEEN] for each in own]))
        )
        text = "\n".join(index._texts(numbers[: 3 * _PASSAGES_SEEN]))
        one, last = (re.escape(self.words[at][:5]) for at in (0, -1))
        gap = rf"\w*(?:\W+\w+){{0,{len(self.words) - 1}}}\W+"
        if all(found) and re.search(rf"\b{one}{gap}{last}|\b{last}\w*, {one}", text, re.IGNORECASE):
            return _WHOLE
        # `Ann Roe` is not in a text of `Ann Lee` and `Bob Roe`, but may be in one of `Ms Roe`.
        is_own = [
            is_found and (not len(numbers) or not word.istitle() or _stands_alone(word, text))
            for word, is_found, numbers in zip(self.words, found, own, strict=True)
        ]
        lacked = (word for word, is_found in zip(self.words, found, strict=True) if not is_found)
        enough = all(word.isupper() or word.lower() in TITLES for word in lacked)
        elsewhere = [len(everywhere) - len(here) for everywhere, here in zip(self.holders, own, strict=True)]
        is_telling = any(
            is_its and count <= max(_FEW_PASSAGES, len(index) // 20) and not _has_other_spellings(word)
            for word, is_its, count in zip(self.words, is_own, elsewhere, strict=True)
        )
        return _APART if (all(found) and any(is_own)) or (enough and is_telling) else _IN_PART * is_telling


def _names(index: Index, question: str) -> list[_Name]:
    words = _WORD.finditer(_NO_NAME.sub(lambda found: "_" * len(found[0]), question))
    has_case = not (question[1:].islower() or question.isupper() or question.istitle())
    runs: list[list[re.Match[str]]] = []
    for word in words:
        if len(word[0]) == 1 or not terms_of(word[0]) or word[0].lower() in NAME_ENDINGS:
            continue
        opens_sentence = re.search(r"(?:^|\w\w\w[.?!:] )\W*$", question[: word.start()])
        if has_case and (not opens_sentence or question.startswith(("'s", "’s"), word.end())):
            is_name = word[0] != word[0].lower() and not word[0][0].isdigit()
        else:
            is_name = _is_written_as_name(index, word[0])
        if is_name or _CODE.fullmatch(word[0]):
            between = question[runs[-1][-1].end() : word.start()] if runs else ""
            if not re.fullmatch(r" (?:[A-Z]\.? )?", between):
                runs.append([])
            runs[-1].append(word)
    return [
        _Name.of(index, question[run[0].start() : run[-1].end()], [word[0] for word in run], not has_case)
        for run in runs
    ]


def _is_written_as_name(index: Index, word: str) -> bool:
    """For a word whose own case says nothing: whether the documents always give it a capital."""
    if word[0].isdigit() or _has_other_spellings(word.lower()):
        return False
    holders = reduce(np.intersect1d, map(index._holders, terms_of(word)))[:_PASSAGES_SEEN]
    uses = re.findall(rf"(?i)\b{re.escape(word)}\b(?!:)", "\n".join(index._texts(holders)))
    return bool(uses) and not any(map(str.islower, uses))


def _has_other_spellings(word: str) -> bool:
    """A document may mean it without writing it: initials, or a common word with a capital."""
    is_initials = (
        word.rstrip("s").isupper() and sum(map(str.isalpha, word)) <= 5 and not _CODE.fullmatch(word)
    )
    is_common = word.lower() in TITLES or names_a_type(word.lower()) or any(paraphrases(stems_of([word])))
    return is_initials or is_common


def _holders(index: Index, word: str) -> Ints:
    """The passages that hold the word. Failing that, those with the word that it is a slip for, or with its country."""
    terms = terms_of(word)
    holders = reduce(np.intersect1d, map(index._holders, terms))
    if len(holders) or len(terms) > 1 or len(term := terms[0]) <= 5 or not term.isalpha():
        return holders
    alike, base = (
        [other for other in index._data.terms if other.startswith(term[:2])],
        _OF_PEOPLE.sub("", term),
    )
    countries = [
        other for other in alike if base != term and other in (base, *(base + end for end in "aeio"))
    ]
    return next(map(index._holders, countries or get_close_matches(term, alike, 1, 0.87)), holders)


def _stands_alone(word: str, text: str) -> bool:
    """Whether the text ever has the word other than as part of a longer name."""
    return any(
        not re.search(
            r"\b[A-Z][a-z]+ (?:[A-Z]\. )?$",
            text[max(found.start() - 30, 0) : found.start()].replace("The ", ""),
        )
        or re.search(rf"\b(?:{_TITLES}) $", text[max(found.start() - 6, 0) : found.start()])
        for found in re.finditer(
            rf"\b(?i:{re.escape(word)})\b(?! (?!Inc|Ltd|Corp|Co\b)[A-Z](?:[A-Za-z]|\. [A-Z]))", text
        )
    )


def _documents_to_try(index: Index, names: Sequence[_Name], scores: np.ndarray) -> list[range]:
    """For each name: the documents that may have it, with the best passages first; and the files named after it."""
    documents: dict[range, None] = {}
    for name in names:
        numbers, counts = np.unique(np.concatenate(name.holders), return_counts=True)
        own: list[range] = []
        for number in numbers[np.lexsort((-scores[numbers], -counts))].tolist():
            if not any(number in each for each in own):
                own.append(index._documents.holding(number))
            if len(own) == _MOST_DOCUMENTS:
                break
        documents |= dict.fromkeys(own)
    if index.documents <= _MOST_LISTED:
        wanted = {term for name in names for word in name.words for term in terms_of(word)}
        documents |= dict.fromkeys(each for each, terms in index._documents.with_name_terms if wanted & terms)
    return list(documents)
