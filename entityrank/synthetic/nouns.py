"""Questions that blank a noun which the passage also has. A spaCy tagger finds the nouns, so any language will do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from entityrank._runtime.hashes import text_hash
from entityrank.data.example import BLANK, PLACEHOLDER, Candidate, Document, Example, guess_language
from entityrank.synthetic.tagger import tag_nouns
from entityrank.text.arrays import is_content, spellings
from entityrank.text.languages import get_language
from entityrank.text.tokens import tokenize_passage

_SENTENCES = 20
_LEAST_SENTENCES = 3  # of a passage
_MOST_PER_NOUN = 12  # in one passage. Fewer would teach that its hero is seldom the answer
# Each question repeats its passage. In a text with few sentence ends, that would fill the disk.
_MOST_WORDS_WRITTEN = 100_000  # for every `_SENTENCES` sentences asked


class _Sentence(NamedTuple):
    words: list[str]
    nouns: list[int]

    def text(self, blank: int = -1) -> str:
        return " ".join(PLACEHOLDER if place == blank else word for place, word in enumerate(self.words))


# A passage's sentences, the sentence to ask, and the number of that one among the first, or None.
_Setting = tuple[Sequence[_Sentence], _Sentence, int | None]


def noun_questions(
    documents: Iterable[Document], style: str, pipeline: str | None, seed: int
) -> Iterator[Example]:
    """The questions are tokenised. Only in-place ones in a language with capitals list their candidates."""
    seen: set[str] = set()
    for document in documents:
        if (group := text_hash("".join(document.text.split()))) in seen or not document.text.strip():
            continue
        seen.add(group)
        language = guess_language(document.text)
        tagger = pipeline or get_language(language).pipeline
        sentences = _sentences(document.text, language, tagger)
        if style == "highlights":
            asked = [each for line in document.highlights for each in _sentences(line, language, tagger)]
            settings: Iterable[_Setting] = [(sentences, each, None) for each in asked]
        else:
            settings = _in_place(sentences) if style == "in-place" else _following(sentences)
        for number, (passage, question, answer) in enumerate(_blanked(settings, Random(f"{seed} {group}"))):
            candidates = (
                None
                if style != "in-place" or not get_language(language).has_capitals
                else _words(passage, language)
            )
            yield Example(
                passage, question, f"{group}-{number}", group, (answer,), candidates, True, language
            )


def _words(passage: str, language: str) -> tuple[Candidate, ...]:
    tokens = tokenize_passage(passage, True, language)
    return tuple(map(Candidate, sorted(set(spellings(passage, tokens[is_content(tokens)])) - {PLACEHOLDER})))


def _sentences(text: str, language: str, tagger: str) -> list[_Sentence]:
    is_segmented = not get_language(language).has_spaces and text.count(" ") > len(text) / 5
    tokens = tokenize_passage(text, is_segmented, language)
    words = spellings(text, tokens)
    bounds = np.flatnonzero(np.diff(tokens["sentence"], prepend=-1, append=-1)).tolist()
    spans = [span for span in pairwise(bounds) if not BLANK.search(" ".join(words[slice(*span)]))]
    content = is_content(tokens).tolist()
    return [
        _Sentence(words[start:end], [place for place in nouns if content[start + place]])
        for (start, end), nouns in zip(
            spans, tag_nouns(tagger, [words[slice(*span)] for span in spans]), strict=True
        )
    ]


def _in_place(sentences: Sequence[_Sentence]) -> Iterator[_Setting]:
    passages = max(round(len(sentences) / _SENTENCES), 1)
    for start, end in pairwise(len(sentences) * number // passages for number in range(passages + 1)):
        if end - start > _LEAST_SENTENCES:
            yield from ((sentences[start:end], sentences[at], at - start) for at in range(start, end))


def _following(sentences: Sequence[_Sentence]) -> Iterator[_Setting]:
    for at in range(_LEAST_SENTENCES, len(sentences)):
        yield sentences[max(at - _SENTENCES, 0) : at], sentences[at], None


def _blanked(settings: Iterable[_Setting], random: Random) -> Iterator[tuple[str, str, str]]:
    """Passage, question and answer."""
    uses: Counter[tuple[int, str]] = Counter()
    written: Counter[int] = Counter()
    numbered = list(enumerate(settings))
    chosen = []
    for number, (passage, asked, own) in random.sample(numbered, len(numbered)):
        counts = Counter(word for sentence in passage for word in sentence.words)
        stretch, size = number // _SENTENCES, counts.total()
        for place in asked.nouns:
            if counts[noun := asked.words[place]] > (own is not None):
                uses[stretch, noun] += 1
                if uses[stretch, noun] <= _MOST_PER_NOUN and written[stretch] < _MOST_WORDS_WRITTEN:
                    written[stretch] += size
                    chosen.append((number, place))
    for number, place in sorted(chosen):
        passage, asked, own = numbered[number][1]
        lines = (sentence.text(place if at == own else -1) for at, sentence in enumerate(passage))
        yield "\n".join(lines), asked.text(place), asked.words[place]
