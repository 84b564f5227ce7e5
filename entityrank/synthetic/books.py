"""Books as tokenised sentences, grouped by work."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from tempfile import TemporaryFile
from typing import NamedTuple

from entityrank._runtime.hashes import text_hash
from entityrank.data.example import Document
from entityrank.synthetic.repeats import PhraseIndex, sample_phrases
from entityrank.synthetic.tokens import is_tokenised, split_sentences, tokenise
from entityrank.text.normalization import typewritten

_TITLE_LINE = re.compile(r"^_BOOK_TITLE_.*$", re.MULTILINE)
_GUTENBERG_START = re.compile(r"^\*\*\* ?START OF .*PROJECT GUTENBERG.*$", re.MULTILINE)
_GUTENBERG_END = re.compile(r"^\*\*\* ?END OF .*PROJECT GUTENBERG", re.MULTILINE)
_SENTENCE_LINE_END = re.compile(r" [.?!]+(?: (?:''|'|-R[RSC]B-))*[^\S\n]*$", re.MULTILINE)
_MOST_WORDS = 2000  # of a passage with its question
_SAME_WORK_SHARE = 0.25
_SAME_WORK_PHRASES = 20  # sampled, so about 1,300 words


class Book(NamedTuple):
    """`elsewhere` counts the words of all the other books, so nothing in this one can sway it."""

    id: str
    group: str
    sentences: Sequence[Sequence[str]]
    elsewhere: Counter[str]

    def can_ask(self, start: int, number: int) -> bool:
        """Whether the sentences from `start` make a passage for sentence `number`.

        Every blank repeats the passage, so an index or other text with few sentence ends would fill the disk.
        """
        return start >= 0 and sum(map(len, self.sentences[start : number + 1])) <= _MOST_WORDS


def read_books(documents: Iterable[Document]) -> Iterator[Book]:
    """The books, each held in memory alone.

    They wait in a temporary file, because a late collection can join two earlier stories in one group.
    """
    index, counts = PhraseIndex(), Counter[str]()
    ids: list[str] = []
    parents: list[int] = []
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for sentences in chain.from_iterable(map(_split_books, documents)):
            words = list(chain.from_iterable(sentences))
            counts.update(words)
            ids.append(text_hash(" ".join(words)))
            _join_works(parents, index, sample_phrases(words))
            print(json.dumps(sentences), file=waiting)
        waiting.seek(0)
        for number, line in enumerate(waiting):
            sentences = json.loads(line)
            own = Counter(chain.from_iterable(sentences))
            counts.subtract(own)
            yield Book(ids[number], ids[_root(parents, number)], sentences, counts)
            counts.update(own)


def _split_books(document: Document) -> Iterator[list[Sequence[str]]]:
    for text in _TITLE_LINE.split(typewritten(document.text)):
        text = _GUTENBERG_END.split(_GUTENBERG_START.split(text)[-1])[0]
        if sentences := _sentences(text.replace("_", " " if is_tokenised(text) else "")):
            yield sentences


def _sentences(text: str) -> list[Sequence[str]]:
    """Paragraph ends do not end sentences, so a heading opens the next one, as in the official books."""
    if not is_tokenised(text):
        return list(split_sentences(tokenise(text)))
    lines: list[Sequence[str]] = [words for line in text.split("\n") if (words := line.split())]
    has_sentence_lines = len(_SENTENCE_LINE_END.findall(text)) > 0.8 * len(lines)
    return lines if has_sentence_lines else list(split_sentences(text.split()))


def _join_works(parents: list[int], index: PhraseIndex, phrases: list[int]) -> None:
    """Add a book to the forest of works, joined to every earlier book that it has much in common with."""
    number = len(parents)
    parents.append(number)
    for other, shared in index.add(phrases).items():
        if shared >= min(_SAME_WORK_PHRASES, _SAME_WORK_SHARE * min(len(phrases), index.sample_sizes[other])):
            first, second = sorted((_root(parents, other), _root(parents, number)))
            parents[second] = first


def _root(parents: list[int], number: int) -> int:
    while parents[number] != number:
        number = parents[number]
    return number
