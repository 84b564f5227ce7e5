"""`phrases.v3`: as `phrases.v2`, for a question in other words than its document's."""

import re
from functools import cache, cached_property

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.everyday import DocumentText, finder_of
from entityrank.candidates.phrases import Found
from entityrank.candidates.word_matches import MatchedQuestion, WordMatches
from entityrank.data.example import Example, Span
from entityrank.text import thesaurus
from entityrank.text.answer_types import ANY, wanted_type
from entityrank.text.arrays import PUNCTUATION, Floats, Ints, Tokens, is_content, spellings

_PARAPHRASE = 0.8  # its likeness
_FOR_TYPE, _FOR_MEANING = (
    0.2,
    0.35,
)  # added to a sentence's relevance: if it may hold the type wanted; times a cosine
_FRAGMENT = re.compile(
    r"(?i:inc|ltd|llc|llp|l\.p|n\.a|corp|co|co\., inc|plc|gmbh|jr|sr|mrs?|ms|dr|esq)\.?|/s/"
)
_MONTH = r"(?:(?:early|mid|late)[- ])?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*"
_PERIOD = r"(?:hour|day|week|fortnight|month|quarter|year)s?"
_VALUES = [
    (kind, re.compile(rf"\b(?:{rule})(?!\w)"))
    for kind, rule in (
        (
            "DATE",
            "|".join(rf"{each}(?: (?:to|through|until) | ?[-–] ?){each}" for each in (_MONTH, _WEEKDAY)),
        ),
        ("DURATION", rf"(?i:(?:every|each) (?:\w+ )?{_PERIOD}|(?:once|twice|\w+ times) (?:a|per) {_PERIOD})"),
        ("CODE", r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}"),
    )
]
_stem_hash = cache(word_hash)  # of the thesaurus's stems alone


class ParaphrasedText(DocumentText):
    most_tokens = 440

    def matched(self, example: Example) -> MatchedQuestion:
        """The thesaurus's paraphrases count as alike, and its opposites do not, however near their vectors."""
        question = super().matched(example)
        words, asked = question.words, question.tokens
        for own, others in opposed_stems(asked):
            is_own = np.isin(asked["stem"][words.places], own)
            words.alike[np.ix_(is_own, np.isin(words.passage.tokens["stem"], others))] = 0
        spoken = np.flatnonzero(asked["traits"] & PUNCTUATION == 0)
        for run, ways in thesaurus.paraphrases(thesaurus.stems_of(spellings(question.text, asked[spoken]))):
            rows = np.flatnonzero(np.isin(words.places, spoken[run]))[:, None]
            places = [place for way in ways for place in self._places_of(way)]
            words.alike[rows, places] = words.alike[rows, places].clip(_PARAPHRASE)
        return question

    def revised(self, number: int, parsed: dict[Span, Found]) -> dict[Span, Found]:
        """With seasons, frequencies and postcodes, and without what only ends or opens a name."""
        first, stop = self.bounds[number : number + 2]
        start, end = int(self.tokens["start"][first]), int(self.tokens["end"][stop - 1])
        values = {
            found.span(): Found(kind, True)
            for kind, rule in _VALUES
            for found in rule.finditer(self.text, start, end)
        }
        revised = super().revised(number, parsed | values)
        return {span: each for span, each in revised.items() if not _FRAGMENT.fullmatch(self.text, *span)}

    def _promise(self, words: WordMatches, question: str) -> np.ndarray:
        best = words.alike.argmax(axis=1)  # a word's vector, or that of its paraphrase here
        gist = (words.weights * words.alike.max(axis=1, initial=0)) @ words.passage.vectors[best]
        promise = _FOR_MEANING * self._meanings @ (gist / max(np.linalg.norm(gist), np.float32(1e-6)))
        if (wanted := wanted_type(question)) is not ANY:
            signs = [found.start() for found in re.finditer(wanted.sign, self.text)]
            places = self.tokens["end"].searchsorted(signs, "right").clip(max=len(self.tokens) - 1)
            news = places[~words.same[:, places].any(axis=0)]
            promise[np.unique(self.tokens["sentence"][news])] += _FOR_TYPE
        return promise

    def _places_of(self, phrase: thesaurus.Stems) -> list[int]:
        stems, places, starts = self._spoken
        wanted = list(map(_stem_hash, phrase))
        return [
            place
            for start in starts.get(wanted[0], ())
            if stems[start : start + len(wanted)] == wanted
            for place in places[start : start + len(wanted)]
        ]

    @cached_property
    def _spoken(self) -> tuple[list[int], list[int], dict[int, list[int]]]:
        """Without punctuation: the stems, their token numbers, and where in these lists each stem stands."""
        places = np.flatnonzero(self.tokens["traits"] & PUNCTUATION == 0)
        stems, starts = self.tokens["stem"][places].tolist(), dict[int, list[int]]()
        for start, stem in enumerate(stems):
            starts.setdefault(stem, []).append(start)
        return stems, places.tolist(), starts

    @cached_property
    def _meanings(self) -> Floats:
        """A unit vector for each sentence."""
        weights = self._vocabulary.look_up(self.tokens)["idf"] * is_content(self.tokens)
        sums = np.add.reduceat(weights[:, None] * self._words.vectors[:-1], self.bounds[:-1])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)


def opposed_stems(asked: Tokens) -> list[tuple[Ints, Ints]]:
    """For each choice on which the question takes one side, the hashed stems of that side and of the others."""
    sides_of = _sides_of_stems()
    taken: dict[int, list[tuple[int, Ints, Ints]]] = {}
    for stem in asked["stem"].tolist():
        for choice, side, own, others in sides_of.get(stem, ()):
            taken.setdefault(choice, []).append((side, own, others))
    return [sides[0][1:] for sides in taken.values() if len({side for side, *_ in sides}) == 1]


@cache
def _sides_of_stems() -> dict[int, list[tuple[int, int, Ints, Ints]]]:
    found: dict[int, list[tuple[int, int, Ints, Ints]]] = {}
    for choice, sides in enumerate(thesaurus.opposites()):
        everything = [_stem_hash(stem) for side in sides for stem in side]
        for number, side in enumerate(sides):
            own = np.unique(list(map(_stem_hash, side)))
            for stem in own.tolist():
                found.setdefault(stem, []).append((choice, number, own, np.setdiff1d(everything, own)))
    return found


PARAPHRASED_PHRASES = finder_of(ParaphrasedText)
